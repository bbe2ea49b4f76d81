//! The arguments of `Builder`, which compiles and cleans, and the module options that running shares with compiling.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::catalog::jtreg::{Action, BuiltModule, Compilation, Contents, Layout};
use crate::catalog::{ModuleUse, Test};
use crate::process::{search_path, text};
use crate::vm::jdk::{MODULAR, major};

/// A test's classes under one folder.
pub struct Tree<'a> {
    pub test: &'a Test,
    pub layout: &'a Layout,
    pub root: &'a Path,
}

impl Tree<'_> {
    pub fn clean(&self, files: &[PathBuf]) -> Vec<String> {
        ["clean".to_owned()].into_iter().chain(files.iter().map(|file| text(self.root.join(file)))).collect()
    }

    /// `flags` are those of `@compile`, and `release` the JDK's major version.
    pub fn compile(&self, action: &Action, compilation: &Compilation, flags: &[String], release: u32) -> Vec<String> {
        let destination = text(self.root.join(compilation.destination()));
        let mut options = vec!["-d".to_owned(), destination.clone()];
        if !targets_java_8(flags) {
            options.extend(self.module_options(action, false));
        }
        if self.layout.preview {
            options.extend(preview_options(flags, release));
        }
        // JDK 8 hides its internal classes unless asked, and jtreg asks for whatever it builds on demand.
        if release < MODULAR && compilation.sources.iter().any(|source| source.unless.is_some()) {
            options.push("-XDignore.symbol.file=true".to_owned());
        }
        options.extend_from_slice(&self.layout.compiler_options);
        options.extend(compilation.patch.iter().map(|module| format!("--add-reads={module}=ALL-UNNAMED")));
        options.extend(self.search_options(compilation));
        options.extend_from_slice(flags);

        let mut arguments = vec!["compile".to_owned(), destination, search_path(&self.layout.assembler)];
        arguments.push(compilation.sources.len().to_string());
        for source in &compilation.sources {
            let unless = source.unless.as_ref().map(|class| text(self.root.join(class)));
            arguments.extend([text(&source.file), unless.unwrap_or_default()]);
        }
        arguments.extend(merge_paths(options));
        arguments
    }

    /// A library is compiled without sight of the test.
    fn search_options(&self, Compilation { location, patch, .. }: &Compilation) -> [String; 2] {
        let Layout { own, jars, frameworks, .. } = self.layout;
        let visible = || self.layout.packages().skip(usize::from(location != own));
        let sources = match patch {
            Some(module) => format!("--patch-module={module}={}", text(location.sources.join(module))),
            None if location.holds == Contents::Modules => format!("--module-source-path={}", text(&location.sources)),
            None => format!("--source-path={}", search_path(visible().map(|place| &place.sources))),
        };
        let mut classes: Vec<_> = visible().map(|place| self.root.join(&place.classes)).collect();
        if location == own {
            classes.insert(1, own.sources.clone());
        }
        let frameworks_as_modules = location.holds == Contents::Modules && !frameworks.is_empty();
        let classes = search_path(classes.iter().chain(jars).chain(frameworks));
        [
            sources,
            if frameworks_as_modules {
                format!("--module-path={}", search_path(frameworks))
            } else {
                format!("--class-path={classes}")
            },
        ]
    }

    /// For `@modules`, and for the modules and patches that the test has built so far.
    pub fn module_options(&self, action: &Action, at_run_time: bool) -> Vec<String> {
        let (patches, modules): (Vec<&BuiltModule>, Vec<_>) = action.modules.iter().partition(|module| module.is_patch);
        let classes = &self.test.classes;
        let mut options = if at_run_time { classes.run_options() } else { classes.compile_options() };
        for BuiltModule { name, parent, .. } in patches {
            options.push(format!("--patch-module={name}={}", text(self.root.join(parent).join(name))));
            options.push(format!("--add-reads={name}=ALL-UNNAMED"));
        }
        for BuiltModule { name, parent, .. } in modules {
            options
                .extend([format!("--module-path={}", text(self.root.join(parent))), format!("--add-modules={name}")]);
            let export =
                |used: &ModuleUse| Some(format!("--add-exports={}/{}={name}", used.module, used.package.as_ref()?));
            options.extend(classes.modules.iter().filter(|used| used.export).filter_map(export));
        }
        options
    }
}

/// The release that these options of the compiler name last, if any does.
fn release_in(flags: &[String], options: &[&str]) -> Option<u32> {
    let words: Vec<_> = flags.iter().flat_map(|flag| flag.split('=')).collect();
    let names_it = |word: &str| word.starts_with('-') && options.contains(&word.trim_start_matches('-'));
    words.windows(2).rfind(|pair| names_it(pair[0])).map(|pair| major(pair[1]))
}

/// The compiler refuses module options for such a target.
fn targets_java_8(flags: &[String]) -> bool {
    release_in(flags, &["release", "source", "target"]).is_some_and(|release| release < MODULAR)
}

/// Only the compiler's own release has preview features, so a compilation for an older one goes without.
fn preview_options(flags: &[String], release: u32) -> Vec<String> {
    let enable = "--enable-preview".to_owned();
    match release_in(flags, &["release", "source"]) {
        _ if flags.contains(&enable) => Vec::new(),
        None => vec![enable, "-source".to_owned(), release.to_string()],
        Some(named) if named == release => vec![enable],
        Some(_) => Vec::new(),
    }
}

/// Joins the values of each option that takes a search path. Given twice, it would be refused or the first one lost.
/// They come first, each as two words and by a name that JDK 8 knows.
pub fn merge_paths(options: Vec<String>) -> Vec<String> {
    let mut paths = IndexMap::<(String, String), Vec<String>>::new();
    let (mut others, mut options) = (Vec::new(), options.into_iter());
    while let Some(option) = options.next() {
        let (name, attached) = option.split_once('=').map_or((&option[..], None), |(name, value)| (name, Some(value)));
        let name = match name {
            "-cp" | "-classpath" | "--class-path" => "-classpath",
            "-sourcepath" | "--source-path" => "-sourcepath",
            "-p" | "--module-path" => "--module-path",
            "--patch-module" | "--module-source-path" => name,
            _ => {
                others.push(option);
                continue;
            }
        };
        let value = attached.map(str::to_owned).or_else(|| options.next()).unwrap_or_default();
        let (module, path) = match value.find('=').filter(|_| name == "--patch-module") {
            Some(at) => value.split_at(at + 1),
            None => ("", &value[..]),
        };
        let entries = paths.entry((name.to_owned(), module.to_owned())).or_default();
        if !entries.iter().any(|entry| entry == path) {
            entries.push(path.to_owned());
        }
    }
    paths.into_iter().flat_map(|((name, module), entries)| [name, module + &entries.join(":")]).chain(others).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn search_paths_are_joined_in_either_spelling() {
        let given = "--patch-module=m=a -Dx=y -cp c --patch-module m=b --patch-module=n=a --class-path=d -p e -p e";
        let merged = merge_paths(given.split(' ').map(str::to_owned).collect()).join(" ");
        assert_eq!(merged, "--patch-module m=a:b -classpath c:d --patch-module n=a --module-path e -Dx=y");
    }
}
