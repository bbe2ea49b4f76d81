//! Reads one file into its tests.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::TagError;
use super::actions::Script;
use super::comments::{Block, Scan, Syntax, Tag};
use super::options::{Jars, Options};
use super::suite::{Folder, Properties, Suite};
use super::{framework, java_source, read_text};
use crate::catalog::jtreg::{Contents, Layout, Location, Runner};
use crate::catalog::requires::Expression;
use crate::catalog::{Loaded, ModuleUse, Test};
use crate::error::{Result, did_you_mean};
use crate::process::text;

const ACTION_TAGS: [&str; 5] = ["run", "build", "compile", "clean", "ignore"];
const OTHER_TAGS: [&str; 10] =
    ["test", "summary", "bug", "key", "library", "modules", "requires", "enablePreview", "author", "comment"];

const LIBRARY_FILE: &str = "LIBRARY.properties";

pub struct Reader<'a> {
    pub suite: &'a Suite,
    pub options: &'a Options,
    pub jars: &'a Jars,
}

/// A test that is being read.
struct Draft<'a> {
    test: Test,
    script: Script<'a>,
    folder: &'a Folder,
    /// The file's text.
    code: &'a str,
    conditions: Vec<String>,
    /// The first mistake, and its line.
    fault: Option<(usize, TagError)>,
}

/// A package root in which every class is a test, and what runs them.
type FrameworkRoot = (PathBuf, Runner);

impl Reader<'_> {
    pub fn read(&self, file: &Path) -> Result<Loaded> {
        let Some(syntax) = Syntax::of(file) else { return Ok(Loaded::default()) };
        let folder = self.suite.folder(file.parent().unwrap_or(file))?;
        let content = read_text(file)?;
        let framework = folder.framework_of(file);
        let scan = match framework {
            None => syntax.scan(&content),
            Some(_) if framework::is_test(file) => {
                Scan { blocks: vec![Block { id: None, tags: syntax.leading_tags(&content) }], ..Scan::default() }
            }
            Some(_) => Scan::default(),
        };
        let hidden = |first: &Tag| {
            let (file, Tag { line, name, .. }) = (file.display(), first);
            format!("{file}:{line}: `@{name}` comes before `@test`, so this comment describes no test")
        };
        let mut tests: Vec<Test> = Vec::new();
        for block in &scan.blocks {
            let mut draft = self.draft(file, &content, &folder, block, framework);
            if tests.iter().any(|earlier| earlier.id == draft.test.id) {
                draft.check(draft.script.layout.line, Err(TagError::SameId));
                draft.test.id += &format!("-{}", tests.len());
            }
            draft.read_tags(&block.tags, framework);
            tests.push(draft.finish(self));
        }
        let unclosed = |line| format!("{}:{line}: this comment is not closed, so it describes no test", file.display());
        Ok(Loaded { tests, warnings: scan.hiding.iter().map(hidden).chain(scan.unclosed.map(unclosed)).collect() })
    }

    fn draft<'a>(
        &'a self,
        file: &'a Path,
        code: &'a str,
        folder: &'a Folder,
        block: &Block,
        framework: Option<&FrameworkRoot>,
    ) -> Draft<'a> {
        let suffix = |mark: char| block.id.as_ref().map(|id| format!("{mark}{id}")).unwrap_or_default();
        let (sources, classes) = match framework {
            Some((root, _)) => (root.clone(), self.suite.relative(root)),
            None => (
                file.parent().unwrap_or(file).into(),
                self.suite.relative(&file.with_extension("")) + &suffix('_') + ".d",
            ),
        };
        let is_under = |marked: &[PathBuf]| marked.iter().any(|marked| file.starts_with(marked));
        let on_boot_path = is_under(&folder.on_boot_path);
        let layout = Layout {
            root: self.suite.root.clone(),
            line: block.tags.first().map_or(1, |tag| tag.line),
            own: Location { sources, classes: classes.into(), holds: Contents::Packages, on_boot_path },
            native_path: self.options.native_path.clone(),
            preview: folder.preview,
            main_class: java_source::main_class(file, code),
            output_limit: folder.output_limit,
            uses_temp_dir: java_source::uses_temp_dir(code),
            thread_factory: self.options.thread_factory,
            compiler_options: self.options.compiler_options.clone(),
            java_options: self.options.java_options.clone(),
            declarations: folder.declarations.clone(),
            ..Layout::default()
        };
        let mut test = Test { id: self.suite.relative(file) + &suffix('#'), file: file.to_owned(), ..Test::default() };
        test.resources.exclusive = is_under(&folder.exclusive);
        let script = Script::new(self.jars, folder, file, layout);
        Draft { test, script, folder, code, conditions: Vec::new(), fault: None }
    }
}

/// `compile` for `@compile/fail`.
fn kind(tag: &Tag) -> &str {
    tag.name.split('/').next().unwrap_or_default()
}

impl Draft<'_> {
    /// A mistake does not stop the reading, since the other tags still decide whether the test is selected.
    fn check(&mut self, line: usize, result: Result<(), TagError>) {
        self.fault = self.fault.take().or(result.err().map(|cause| (line, cause)));
    }

    fn read_tags(&mut self, tags: &[Tag], framework: Option<&FrameworkRoot>) {
        let (actions, others): (Vec<&Tag>, Vec<&Tag>) = tags.iter().partition(|tag| ACTION_TAGS.contains(&kind(tag)));
        let first_line = self.script.layout.line;
        for tag in &others {
            let result = self.describe(tag);
            self.check(tag.line, result);
        }
        if others.iter().all(|tag| tag.name != "modules") {
            let result = self.add_modules(&self.folder.modules);
            self.check(first_line, result);
        }
        // A later `@library` is searched before an earlier one.
        for tag in others.iter().rev().filter(|tag| tag.name == "library") {
            let is_late = actions.first().is_some_and(|action| action.line < tag.line);
            let result = if is_late {
                Err(TagError::LateLibrary)
            } else {
                tag.words.iter().try_for_each(|name| self.script.add_library(name))
            };
            self.check(tag.line, result);
        }
        match framework {
            Some((_, runner)) => self.run_in_framework(*runner, &actions),
            None if actions.is_empty() => {
                let result = self.run_by_default();
                self.check(first_line, result);
            }
            None => self.read_actions(&actions),
        }
        if others.iter().all(|tag| tag.name != "enablePreview") {
            let result = self.inherit_preview();
            self.check(first_line, result);
        }
    }

    /// Classes that were compiled with preview features can only be used with them.
    fn inherit_preview(&mut self) -> Result<(), TagError> {
        let Layout { libraries, preview, .. } = &mut self.script.layout;
        for file in libraries.iter().map(|library| library.sources.join(LIBRARY_FILE)).filter(|file| file.is_file()) {
            let properties = Properties::read(&file).map_err(TagError::LibraryProperties)?;
            *preview |= properties.switch("enablePreview") == Some(true);
        }
        Ok(())
    }

    fn describe(&mut self, Tag { name, words, .. }: &Tag) -> Result<(), TagError> {
        let (test, value) = (&mut self.test, words.join(" "));
        match name.as_str() {
            "bug" | "key" | "library" | "modules" | "requires" if words.is_empty() => {
                return Err(TagError::EmptyTag(name.clone()));
            }
            "summary" => test.summary = Some(test.summary.take().map_or(value.clone(), |first| first + " " + &value)),
            "bug" => {
                return words.iter().flat_map(|word| word.split_terminator(',')).try_for_each(|bug| self.add_bug(bug));
            }
            "key" => return words.iter().try_for_each(|key| self.add_key(key)),
            "modules" => return self.add_modules(words),
            "requires" => {
                Expression::parse(&value).map_err(TagError::Requires)?;
                self.conditions.push(value);
            }
            "enablePreview" if value.is_empty() => self.script.layout.preview = true,
            "enablePreview" => self.script.layout.preview = value.parse().map_err(|_| TagError::Preview)?,
            known if OTHER_TAGS.contains(&known) => {}
            _ => {
                let advice = did_you_mean(name, ACTION_TAGS.into_iter().chain(OTHER_TAGS));
                return Err(TagError::UnknownTag { name: name.clone(), advice });
            }
        }
        Ok(())
    }

    fn add_bug(&mut self, bug: &str) -> Result<(), TagError> {
        static BUG: LazyLock<Regex> =
            LazyLock::new(|| Regex::new("^(([A-Z]+-)?[0-9]{7}|14[0-9]{6})$").expect("a valid pattern"));
        if self.folder.checks_bugs && !BUG.is_match(bug) {
            return Err(TagError::BugId(bug.to_owned()));
        }
        self.test.bugs.push(bug.to_owned());
        self.test.tags.push(format!("bug{}", bug.replace('-', "_")));
        Ok(())
    }

    /// A dash equals an underscore, so the test is tagged with both spellings.
    fn add_key(&mut self, key: &str) -> Result<(), TagError> {
        let (plain, declared) = (key.replace('-', "_"), &self.folder.declarations.keys);
        if !declared.contains(&plain) {
            let advice = did_you_mean(key, declared.iter().map(String::as_str));
            return Err(TagError::UndeclaredKey { key: key.to_owned(), advice });
        }
        self.test.tags.extend([key.replace('_', "-"), plain]);
        Ok(())
    }

    fn add_modules(&mut self, words: &[String]) -> Result<(), TagError> {
        for word in words {
            self.test.classes.modules.push(ModuleUse::parse(word)?);
            self.script.layout.modules.push(word.clone());
        }
        Ok(())
    }

    fn read_actions(&mut self, tags: &[&Tag]) {
        for (number, tag) in (1..).zip(tags) {
            self.script.line = tag.line;
            let action = if tag.name == "run" { tag.words.split_first() } else { Some((&tag.name, &tag.words[..])) };
            let result = match action {
                None => Err(TagError::EmptyRun),
                Some((name, _)) if name == "build" && number == tags.len() => Err(TagError::BuildIsLast),
                Some((name, words)) => self.script.add(name, words),
            };
            self.check(tag.line, result);
        }
        // With --run-ignored, a test whose only action is `@ignore` has to run something.
        if self.script.steps.is_empty() && self.script.ignore.is_some() && self.run_by_default().is_err() {
            self.script.unsupported = Some("it has no action but `@ignore`");
        }
    }

    fn run_by_default(&mut self) -> Result<(), TagError> {
        let file = &self.test.file;
        let (action, name) = match Syntax::of(file) {
            Some(Syntax::Shell) => ("shell", file.file_name()),
            Some(Syntax::Html) => ("applet", file.file_name()),
            _ => ("main", file.file_stem()),
        };
        self.script.add(action, &[text(name.unwrap_or_default())])
    }

    fn run_in_framework(&mut self, runner: Runner, actions: &[&Tag]) {
        for tag in actions {
            let result = match tag.name.as_str() {
                "ignore" => self.script.add("ignore", &tag.words),
                name => Err(TagError::ActionInFramework(name.to_owned())),
            };
            self.check(tag.line, result);
        }
        let result = framework::add_actions(&mut self.script, self.folder, runner, &self.test.file, self.code);
        self.check(self.script.layout.line, result);
    }

    fn finish(self, reader: &Reader) -> Test {
        let Draft { mut test, script, mut conditions, fault, .. } = self;
        test.name = format!("{}/{}", reader.suite.name, test.id);
        test.tags.extend(script.keywords.into_iter().map(str::to_owned));
        test.tags.sort();
        test.tags.dedup();
        if conditions.len() > 1 {
            conditions.iter_mut().for_each(|condition| *condition = format!("({condition})"));
        }
        test.requires = Some(conditions.join(" & ")).filter(|all| !all.is_empty());
        let ignore = if !reader.options.run_ignored && fault.is_none() { script.ignore } else { None };
        test.ignore = script.unsupported.map(str::to_owned).or(ignore);
        test.fault = fault.map(|(line, cause)| format!("{}:{line}: {cause}", test.file.display()));
        Test { steps: script.steps, jtreg: Some(Box::new(script.layout)), ..test }
    }
}
