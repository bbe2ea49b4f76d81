//! Finds the source files that a Java file needs, by the names in its text.
//!
//! It may find a file too many, where a name only looks like a neighbour's. It never reads a folder as a whole, so a
//! test depends on, and a fleet receives, nothing that merely lies nearby.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use indexmap::IndexMap;
use regex::Regex;

use crate::error::{Error, Result};

/// Comments, text blocks, strings and characters, which are passed over, or else a name with its qualifiers.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let skipped = r#"//[^\r\n]*|/\*(?s:.*?)\*/|"""(?s:\\.|.)*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
    Regex::new(&format!(r"{skipped}|[\w$]+(?:\.(?:[\w$]+|\*))*")).expect("a valid pattern")
});

pub struct Source {
    package: Option<String>,
    /// The folder that its package's folders are in, or its own if it lies in none such.
    pub root: PathBuf,
    names: BTreeSet<String>,
    /// What follows `extends`.
    superclasses: BTreeSet<String>,
    /// The simple names of its classes, nested ones too.
    declared: BTreeSet<String>,
}

/// Reads each file once.
#[derive(Default)]
pub struct Sources(Mutex<HashMap<PathBuf, Arc<Source>>>);

/// Some files, and those that they name.
pub struct Closure(IndexMap<PathBuf, Arc<Source>>);

impl Source {
    fn parse(file: &Path, text: &str) -> Source {
        let folder = file.parent().unwrap_or(file);
        let (names, superclasses, declared) = Default::default();
        let mut source = Source { package: None, root: folder.to_owned(), names, superclasses, declared };
        let mut previous = "";
        for token in TOKEN.find_iter(text).map(|token| token.as_str()).filter(|token| !token.starts_with(['/', '\''])) {
            // A string may name a class that is loaded by reflection, also as the value of a property.
            let name = token.trim_matches('"').rsplit('=').next().unwrap_or_default();
            if token.starts_with('"') && !(name.contains('.') && crate::catalog::is_dotted_name(name)) {
                continue;
            }
            match previous {
                "package" => source.package = Some(name.to_owned()),
                "extends" => _ = source.superclasses.insert(name.to_owned()),
                "class" | "enum" | "interface" | "record" => _ = source.declared.insert(name.to_owned()),
                _ => {}
            }
            if previous != "package" {
                source.names.insert(name.to_owned());
            }
            previous = token;
        }
        let folders: Vec<_> = source.package.iter().flat_map(|package| package.split('.')).collect();
        if folder.ends_with(PathBuf::from_iter(&folders)) {
            source.root = folder.ancestors().nth(folders.len()).unwrap_or(folder).to_owned();
        }
        source
    }

    pub fn mentions(&self, package: &str) -> bool {
        self.names.iter().any(|name| name.strip_prefix(package).is_some_and(|rest| rest.starts_with('.')))
    }

    /// The files that a name in this source may stand for.
    fn resolve(&self, file: &Path, name: &str, libraries: &[PathBuf]) -> Vec<PathBuf> {
        let parts: Vec<_> = name.split('.').collect();
        let mut candidates = Vec::new();
        // A package's name may have capitals too, so any later part may be the class.
        for (index, class) in parts.iter().enumerate() {
            let file_name = format!("{}.java", class.split('$').next().unwrap_or_default());
            let mut packages = Vec::new();
            if index > 0 {
                packages.push(parts[..index].join("."));
            } else if class.starts_with(char::is_uppercase) {
                packages.push(self.package.clone().unwrap_or_default());
                packages.extend(self.names.iter().filter_map(|import| Some(import.strip_suffix(".*")?.to_owned())));
                // Files that were copied out of their tree lie side by side, whatever their packages.
                candidates.push(file.with_file_name(&file_name));
            }
            for package in packages {
                let roots = libraries.iter().chain([&self.root]);
                candidates.extend(roots.map(|root| root.join(package.replace('.', "/")).join(&file_name)));
            }
        }
        candidates.retain(|candidate| candidate.is_file());
        candidates
    }
}

impl Sources {
    pub fn get(&self, file: &Path) -> Result<Arc<Source>> {
        if let Some(known) = self.0.lock().expect("no reader panics").get(file) {
            return Ok(known.clone());
        }
        let bytes = std::fs::read(file).map_err(|error| Error::unreadable(file, error))?;
        let source = Arc::new(Source::parse(file, &String::from_utf8_lossy(&bytes)));
        self.0.lock().expect("no reader panics").insert(file.to_owned(), source.clone());
        Ok(source)
    }

    pub fn closure<'a>(&self, files: impl IntoIterator<Item = &'a Path>, libraries: &[PathBuf]) -> Result<Closure> {
        self.follow(files, libraries, |source| source.names.iter().collect())
    }

    /// The file, and those of its classes' superclasses.
    pub fn ancestry(&self, file: &Path, libraries: &[PathBuf]) -> Result<Closure> {
        self.follow([file], libraries, |source| {
            let is_superclass = |name: &str| {
                let class = name.rsplit('.').next();
                source.superclasses.iter().any(|it| it == name || it.split('.').next() == class)
            };
            source.names.iter().filter(|name| is_superclass(name)).collect()
        })
    }

    fn follow<'a>(
        &self,
        files: impl IntoIterator<Item = &'a Path>,
        libraries: &[PathBuf],
        names: impl Fn(&Source) -> Vec<&String>,
    ) -> Result<Closure> {
        let (mut found, mut waiting) = (IndexMap::new(), Vec::from_iter(files.into_iter().map(Path::to_owned)));
        while let Some(file) = waiting.pop() {
            if !found.contains_key(&file) {
                let source = self.get(&file)?;
                waiting.extend(names(&source).into_iter().flat_map(|name| source.resolve(&file, name, libraries)));
                found.insert(file, source);
            }
        }
        Ok(Closure(found))
    }
}

impl Closure {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn mentions(&self, package: &str) -> bool {
        self.0.values().any(|source| source.mentions(package))
    }

    /// Each part of each name.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.values().flat_map(|source| &source.names).flat_map(|name| name.split('.'))
    }

    pub fn loads_resources(&self) -> bool {
        self.words().any(|word| word.starts_with("getResource") || word.starts_with("getSystemResource"))
    }

    /// The packages that may be the JDK's, and closed or in a module that is not resolved by default.
    pub fn jdk_packages(&self) -> Vec<String> {
        let names = self.0.values().flat_map(|source| &source.names);
        let internal = names.filter(|name| ["jdk.", "sun.", "com.sun."].iter().any(|start| name.starts_with(start)));
        let package = |name: &String| {
            Vec::from_iter(name.split('.').take_while(|part| part.starts_with(char::is_lowercase))).join(".")
        };
        Vec::from_iter(BTreeSet::from_iter(internal.map(package)))
    }

    /// The binary names that a top-level class of the file may have. The first is that of the file's own name.
    pub fn top_level_classes(&self, file: &Path) -> Vec<String> {
        let source = &self.0[file];
        let stem = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let others =
            source.declared.iter().filter(|name| !self.0.contains_key(&file.with_file_name(format!("{name}.java"))));
        let package = source.package.as_ref().map(|package| format!("{package}.")).unwrap_or_default();
        [&stem].into_iter().chain(others).map(|name| format!("{package}{name}")).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closure_has_what_the_code_names_and_not_what_comments_or_text_do() {
        let root = tempfile::tempdir().unwrap();
        let main = r#"package a.b; import c.Imported; import d.*; import static e.Constants.X;
            import jdk.internal.misc.Unsafe;
            /* Commented */ class Main extends Base { // Commented
                char quote = '"'; Beside beside; Starred.Inner inner;
                String text = "Quoted \" Quoted", loaded = "-Dx=f.Loaded$Inner";
            }"#;
        let files = [("a/b/Main", main), ("a/b/Base", "package a.b; class Base { g.Capital.Far far; }")];
        let empty = "a/b/Beside a/b/Commented a/b/Quoted c/Imported c/Other d/Starred d/Unused \
            e/Constants f/Loaded g/Capital/Far";
        for (name, text) in files.into_iter().chain(empty.split(' ').map(|name| (name, ""))) {
            let file = root.path().join(name).with_extension("java");
            std::fs::create_dir_all(file.parent().unwrap()).and_then(|()| std::fs::write(&file, text)).unwrap();
        }
        let stems = |closure: &Closure| {
            let stems = closure.files().map(|file| file.file_stem().unwrap().to_str().unwrap());
            Vec::from_iter(BTreeSet::from_iter(stems)).join(" ")
        };
        let (sources, main) = (Sources::default(), root.path().join("a/b/Main.java"));
        let closure = sources.closure([main.as_path()], &[]).unwrap();
        assert_eq!(stems(&closure), "Base Beside Constants Far Imported Loaded Main Starred");
        assert_eq!(closure.jdk_packages(), ["jdk.internal.misc"]);
        assert_eq!(stems(&sources.ancestry(&main, &[]).unwrap()), "Base Main");
    }
}
