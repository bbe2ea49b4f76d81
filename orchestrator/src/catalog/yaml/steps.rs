//! Reads what a test runs: its `main`, or its `steps`. Classes that live in a source library are added to its sources.

use std::path::Path;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::bytes::Regex;

use super::document::{Fault, Node, Value};
use super::fields::Fields;
use super::keys;
use super::scope::Scope;
use crate::catalog::ValueError;
use crate::catalog::{Action, Classes, Expect, Step, is_dotted_name};

const ACTIONS: [&str; 4] = ["main", "driver", "compile", "shell"];

pub fn read(node: &Node, test: &Fields, scope: &Scope, classes: &mut Classes) -> Result<Vec<Step>, Fault> {
    let mut reader = Reader { scope, classes, may_generate_classes: false };
    let Some(steps) = test.one("steps") else { return Ok(vec![reader.only_step(node, test)?]) };
    for key in ["main", "args", "expect"] {
        if let Some(misplaced) = test.own(key) {
            return Err(misplaced.fault(format!("in a test with `steps`, `{key}` belongs in a step")));
        }
    }
    if steps.items().is_empty() {
        return Err(steps.fault("`steps` is empty"));
    }
    steps.items().iter().map(|step| reader.step(step, test)).collect()
}

struct Reader<'a> {
    scope: &'a Scope<'a>,
    classes: &'a mut Classes,
    /// An earlier step may have written the class that a later one runs.
    may_generate_classes: bool,
}

impl Reader<'_> {
    fn only_step(&mut self, node: &Node, test: &Fields) -> Result<Step, Fault> {
        let class = match (test.one("main"), self.classes.sources.last()) {
            (Some(main), _) => self.class(main)?,
            (None, Some(source)) if self.classes.sources.len() == 1 => class_in(source),
            (None, _) => return Err(node.fault("the test needs a `main` or `steps`")),
        };
        self.with_options(Action::Main(class), &[test], &[test])
    }

    /// The test's `env` reaches every step; its `flags`, and the defaults' `args` and `expect`, only the `main` steps.
    fn step(&mut self, node: &Node, test: &Fields) -> Result<Step, Fault> {
        let fields = Fields::new([node], keys::STEP)?;
        let named: Vec<_> = ACTIONS.iter().filter_map(|&kind| Some((kind, fields.one(kind)?))).collect();
        let action = match named[..] {
            [("main", class)] => Action::Main(self.class(class)?),
            [("driver", class)] => Action::Driver(self.class(class)?),
            [("compile", files)] => self.compile(files)?,
            [("shell", command)] => self.shell(command, &fields)?,
            _ => return Err(node.fault("a step has exactly one of `main`, `driver`, `compile` and `shell`")),
        };
        self.may_generate_classes = true;
        let both = [test, &fields];
        let own = if matches!(action, Action::Main(_)) { &both[..] } else { &both[1..] };
        Ok(Step { timeout_ms: self.scope.timeout(fields.one("timeout"))?, ..self.with_options(action, own, &both)? })
    }

    fn with_options(&self, action: Action, layers: &[&Fields], env_layers: &[&Fields]) -> Result<Step, Fault> {
        let mut step = Step {
            action,
            flags: Vec::new(),
            args: Vec::new(),
            env: self.env(env_layers)?,
            timeout_ms: None,
            expect: self.expect(&Fields::new(layers.iter().flat_map(|layer| layer.each("expect")), keys::EXPECT)?)?,
        };
        for layer in layers {
            for flags in layer.each("flags") {
                step.flags.extend(self.flags(flags)?);
            }
            for arg in layer.all("args") {
                step.args.push(self.scope.launch_text(arg)?);
            }
        }
        Ok(step)
    }

    fn class(&mut self, node: &Node) -> Result<String, Fault> {
        let class = self.scope.text(node)?;
        if !is_dotted_name(&class) || class.ends_with(".java") {
            return Err(node.fault(format!("`{class}` is not a class name such as mlvm.Relink")));
        }
        let outermost = class.split('$').next().unwrap_or(&class).replace('.', "/");
        let in_library = |extension: &str| {
            let mut files = self.classes.libraries.iter().map(|root| root.join(format!("{outermost}.{extension}")));
            files.find(|file| file.is_file())
        };
        let has_own_source =
            self.classes.sources.iter().any(|source| source.file_stem() == Path::new(&outermost).file_name());
        if has_own_source {
            return Ok(class);
        }
        if let Some(source) = in_library("java") {
            self.classes.sources.push(source);
        } else if self.classes.sources.is_empty()
            && !self.may_generate_classes
            && in_library("class").is_none()
            && self.classes.libraries.iter().all(|library| library.is_dir())
        {
            return Err(
                node.fault(format!("the class `{class}` has no `source`, and no `library` holds {outermost}.java"))
            );
        }
        Ok(class)
    }

    /// A file that is named through a `${test.…}` variable may be written by an earlier step, and is not checked.
    fn compile(&self, files: &Node) -> Result<Action, Fault> {
        let file = |node: &Node| match self.scope.launch_text(node)? {
            later if later.starts_with("${test.") => Ok(later),
            _ => Ok(self.scope.path(node, "source")?.to_string_lossy().into_owned()),
        };
        Ok(Action::Compile(files.items().iter().map(file).collect::<Result<_, _>>()?))
    }

    fn shell(&self, node: &Node, fields: &Fields) -> Result<Action, Fault> {
        if let Some(flags) = fields.one("flags") {
            return Err(flags.fault("a shell step takes no `flags`"));
        }
        let command = self.scope.shell_text(node)?;
        let one_relative_word = !command.contains([' ', '\n', '$']) && !command.starts_with(['/', '.']);
        if command.ends_with(".sh") && (one_relative_word || self.scope.folder.join(&command).is_file()) {
            return Ok(Action::Script(self.scope.path(node, "script")?));
        }
        Ok(Action::Shell(command))
    }

    fn flags(&self, node: &Node) -> Result<Vec<String>, Fault> {
        let mut flags: Vec<String> = match node.value {
            Value::Scalar(_) => node.split_flags(&self.scope.launch_text(node)?)?,
            _ => node.items().iter().map(|flag| self.scope.launch_text(flag)).collect::<Result<_, _>>()?,
        };
        // So that an axis can have "no flag" among its values.
        flags.retain(|flag| !flag.is_empty());
        let sets_class_path =
            |flag: &&String| matches!(flag.split('=').next(), Some("-cp" | "-classpath" | "--class-path"));
        match flags.iter().find(sets_class_path) {
            Some(flag) => {
                Err(node.fault(format!("`{flag}` would hide the test's classes; list its entries under `library`")))
            }
            None => Ok(flags),
        }
    }

    fn env(&self, layers: &[&Fields]) -> Result<IndexMap<String, String>, Fault> {
        let mut env = IndexMap::new();
        for layer in layers {
            for (name, (key, value)) in layer.entries("env")? {
                if name.is_empty() || name.contains('=') {
                    return Err(key.fault(format!("`{name}` cannot name an environment variable")));
                }
                env.insert(name.to_owned(), self.scope.launch_text(value)?);
            }
        }
        Ok(env)
    }

    fn expect(&self, fields: &Fields) -> Result<Expect, Fault> {
        let status =
            |text: &str| text.parse::<u8>().map(i32::from).map_err(|_| ValueError::ExitStatus(text.to_owned()));
        let patterns = |key| fields.all(key).map(|node| self.scope.pattern(node)).collect::<Result<_, _>>();
        Ok(Expect {
            exit: self.scope.optional(fields.one("exit"), status)?,
            stdout: patterns("stdout")?,
            stderr: patterns("stderr")?,
        })
    }
}

/// The class that a source file is named after.
pub fn class_in(source: &Path) -> String {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^\u{feff}?\s*package\s+([\w.]+)\s*;").expect("a valid pattern"));
    let stem = source.file_stem().unwrap_or_default().to_string_lossy();
    // A source that cannot be read fails to compile, which says so better than we could here.
    let text = std::fs::read(source).unwrap_or_default();
    match PACKAGE.captures(&text) {
        Some(package) => format!("{}.{stem}", String::from_utf8_lossy(&package[1])),
        None => stem.into_owned(),
    }
}
