//! Writes a case out as a catalog entry and as a jtreg test.
//!
//! A generated program is self-contained. Any other test's entry names its sources where they are, and its jtreg suite
//! has copies of them and links to the libraries.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Candidate;
use crate::bench::{Benchmark, Phase};
use crate::build;
use crate::catalog::jtreg::{EXIT_PASSED, Runner, Work};
use crate::catalog::{Action, DEFAULT_TIMEOUT_MS, ModuleUse, Step, Test, variables, yaml};
use crate::error::{IoContext, Result};
use crate::process::text;
use crate::secrets::{Holder, concealed_line};
use crate::vm::Cell;

const CATALOG: &str = "catalog.yaml";
const SUITE: &str = "jtreg";
const SOURCES: &str = "src";

pub struct Written {
    pub catalog: PathBuf,
    pub tagged: PathBuf,
    /// The program with its tags if it was generated, and otherwise the catalog.
    pub minimal_case: String,
}

/// A test in the terms that both formats have.
struct Plain {
    sources: Vec<PathBuf>,
    libraries: Vec<PathBuf>,
    modules: Vec<String>,
    /// Without [`Action::Jtreg`], and with the cell's flags.
    steps: Vec<Step>,
}

/// `notes` become comments.
pub fn write(case: &Candidate, summary: &str, notes: &[String], folder: &Path) -> Result<Written> {
    // The reduction of a hang shortens the limit, which a mended VM should have again.
    let timeout_ms = case.test.origin.as_ref().map_or(case.test.timeout_ms, |origin| origin.test().timeout_ms);
    let (test, suite) = (&Test { timeout_ms, ..case.test.clone() }, folder.join(SUITE));
    let notes = &Vec::from_iter(notes.iter().map(|note| concealed_line(note)));
    let put = |file: &Path, text: &str| std::fs::write(file, text).cannot("write", file);
    std::fs::create_dir_all(&suite).cannot("create", &suite)?;
    put(&suite.join("TEST.ROOT"), "")?;
    let mut plain = Plain::of(case);
    let (tagged, code) = match &case.program {
        Some(program) => {
            plain.sources.clear();
            (suite.join(program.class() + ".java"), program.source())
        }
        None => (suite.join("ReducedTest.java"), String::new()),
    };
    let preparation = if case.program.is_some() { Vec::new() } else { plain.furnish(test, &suite)? };
    let java = plain.tags(test, summary, notes, preparation) + &code;
    put(&tagged, &java)?;
    if let Some(program) = &case.program {
        plain.sources.push(format!("{SUITE}/{}.java", program.class()).into());
    }
    let (catalog, yaml) = (folder.join(CATALOG), plain.entry(test, summary, notes));
    put(&catalog, &yaml)?;
    Ok(Written { catalog, tagged, minimal_case: if case.program.is_some() { java } else { yaml } })
}

impl Plain {
    fn of(Candidate { test, cell, .. }: &Candidate) -> Plain {
        let mut plain = Plain {
            sources: test.classes.sources.clone(),
            libraries: test.classes.libraries.clone(),
            modules: test.classes.modules.iter().map(spell).collect(),
            steps: Vec::new(),
        };
        if let Some(layout) = &test.jtreg {
            let packages = layout.packages().map(|place| &place.sources);
            plain.libraries = packages.chain(&layout.jars).chain(&layout.frameworks).cloned().collect();
            plain.modules.clone_from(&layout.modules);
        }
        for original in &test.steps {
            let mut step = standing_alone(original, test, cell);
            match original.action.jtreg().map(|action| &action.work) {
                None => {}
                Some(Work::Run(program)) if program.runner == Runner::Driver => {
                    step.action = Action::Driver(program.class.clone())
                }
                Some(Work::Run(program)) => step.action = Action::Main(program.class.clone()),
                Some(Work::Shell(script)) => step.action = Action::Script(script.clone()),
                Some(Work::Compile(compilation)) => {
                    let new = compilation
                        .sources
                        .iter()
                        .map(|source| &source.file)
                        .filter(|file| !plain.sources.contains(file));
                    plain.sources.extend(Vec::from_iter(new.cloned()));
                    continue;
                }
                Some(Work::Clean(_)) => continue,
            }
            if original.action.jtreg().is_some() {
                // `/fail` asks for an exception or a failing script, which a catalog knows as exit status 1.
                step.expect.exit = step.expect.exit.filter(|status| ![0, EXIT_PASSED].contains(status)).map(|_| 1);
                step.timeout_ms = step.timeout_ms.filter(|&millis| millis != DEFAULT_TIMEOUT_MS);
            }
            plain.steps.push(step.concealed());
        }
        plain
    }

    /// Values are written as JSON, which YAML reads.
    fn entry(&self, test: &Test, summary: &str, notes: &[String]) -> String {
        let resources = &test.resources;
        let mut keys = vec![
            ("id", json!("reduced")),
            ("summary", json!(variables::escape(summary))),
            ("source", json!(self.sources)),
            ("library", json!(self.libraries)),
            ("modules", json!(self.modules)),
            ("whitebox", json!(test.classes.whitebox.then_some(true))),
            ("timeout", json!(test.timeout_ms.map(|millis| format!("{millis}ms")))),
            (
                "resources",
                object([
                    ("cpus", json!(Some(resources.cpus).filter(|&cpus| cpus > 1))),
                    ("memory", json!(resources.memory)),
                    ("exclusive", json!(resources.exclusive.then_some(true))),
                ]),
            ),
            ("bench", json!(test.bench.as_deref().map(bench_keys))),
        ];
        match &self.steps[..] {
            [only @ Step { action: Action::Main(_), .. }] if only.timeout_ms.is_none() => keys.extend(step_keys(only)),
            steps => keys.push(("steps", steps.iter().map(|step| object(step_keys(step))).collect())),
        }
        let mut text: String = notes.iter().flat_map(|note| note.lines()).flat_map(|line| ["# ", line, "\n"]).collect();
        text += "tests:\n";
        for (at, (key, value)) in keys.into_iter().filter(|(_, value)| is_set(value)).enumerate() {
            let _ = match value.as_array().filter(|_| key == "steps") {
                Some(steps) => writeln!(
                    text,
                    "    steps:{}",
                    String::from_iter(steps.iter().map(|step| format!("\n      - {step}")))
                ),
                None => writeln!(text, "  {} {key}: {value}", if at == 0 { '-' } else { ' ' }),
            };
        }
        text
    }

    /// Puts the sources, libraries and scripts into the suite, and returns the tags that build them.
    fn furnish(&self, test: &Test, suite: &Path) -> Result<Vec<String>> {
        let own = ["support"].into_iter().chain(test.classes.whitebox.then_some("whitebox"));
        let own = own.map(build::sources_of).collect::<Result<Vec<_>>>()?;
        let (mut libraries, mut sources) = (Vec::new(), Vec::new());
        for (number, library) in (1..).zip(self.libraries.iter().chain(&own)) {
            libraries.push(format!("lib{number}{}", if library.is_file() { ".jar" } else { "" }));
            let link = suite.join(&libraries[number - 1]);
            std::os::unix::fs::symlink(library, &link).cannot("write", &link)?;
        }
        for (number, step) in self.steps.iter().enumerate() {
            let script = suite.join(format!("step{number}.sh"));
            match &step.action {
                Action::Shell(line) => std::fs::write(&script, line).cannot("write", &script)?,
                Action::Script(file) => _ = std::fs::copy(file, &script).cannot("copy", file)?,
                _ => {}
            }
        }
        // `@run` builds its class again, and for that the sources must lie under their packages in a library.
        for source in &self.sources {
            let name = yaml::class_in(source).replace('.', "/");
            let copy = Path::new(SOURCES).join(name).with_extension(source.extension().unwrap_or_default());
            let folder = suite.join(copy.parent().unwrap_or(&copy));
            std::fs::create_dir_all(folder)
                .and_then(|()| std::fs::copy(source, suite.join(&copy)))
                .cannot("copy", source)?;
            sources.push(copy.to_string_lossy().into_owned());
        }
        libraries.extend((!sources.is_empty()).then(|| SOURCES.to_owned()));
        let mut tags = vec![format!("@library {}", libraries.join(" "))];
        tags.extend(test.classes.whitebox.then(|| "@build jdk.test.whitebox.WhiteBox".to_owned()));
        tags.extend((!sources.is_empty()).then(|| format!("@compile {}", sources.join(" "))));
        Ok(tags)
    }

    fn tags(&self, test: &Test, summary: &str, notes: &[String], preparation: Vec<String>) -> String {
        // A word that starts with @ would be a tag.
        let prose =
            |text: &str| text.split_whitespace().map(|word| word.trim_start_matches('@')).collect::<Vec<_>>().join(" ");
        let mut tags = vec![format!("@summary {}", prose(summary))];
        tags.extend(notes.iter().map(|note| format!("@comment {}", prose(note))));
        tags.extend((!self.modules.is_empty()).then(|| format!("@modules {}", self.modules.join(" "))));
        tags.extend(preparation);
        for (number, step) in self.steps.iter().enumerate() {
            let words = |list: &[String]| String::from_iter(list.iter().map(|word| format!(" {word}")));
            let (flags, args) = (words(&step.flags), words(&step.args));
            let limit = step.timeout_ms.or(test.timeout_ms).map(|millis| format!("/timeout={}", millis.div_ceil(1000)));
            let limit = limit.unwrap_or_default() + if step.expect.exit == Some(1) { "/fail" } else { "" };
            let whitebox = "/bootclasspath -XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI";
            let whitebox = if test.classes.whitebox { whitebox } else { "" };
            tags.push(match &step.action {
                Action::Main(class) => format!("@run main/othervm{limit}{whitebox}{flags} {class}{args}"),
                Action::Driver(class) => format!("@run driver{limit} {class}{args}"),
                Action::Compile(files) => format!("@compile{flags}{}", words(files)),
                _ => format!("@run shell{limit} step{number}.sh{args}"),
            });
        }
        let lines: String =
            tags.iter().map(|tag| format!(" * {}\n", tag.replace("*/", "* /").replace("\\u", "\\ u"))).collect();
        format!("/* @test\n{lines} */\n")
    }
}

/// With the cell's flags, and with the folder that `${test.src}` stood for.
fn standing_alone(original: &Step, test: &Test, cell: &Cell) -> Step {
    let home = text(test.folder());
    let mut step = original.clone();
    let cell_flags = cell.flags.iter().filter(|flag| original.action.is_under_test() || flag.starts_with("-D"));
    step.flags.splice(..0, cell_flags.filter(|_| step.action.runs_a_class()).map(|flag| variables::escape(flag)));
    let own_text = match &mut step.action {
        Action::Shell(line) => std::slice::from_mut(line),
        Action::Compile(files) => files,
        _ => &mut [],
    };
    for word in step.flags.iter_mut().chain(&mut step.args).chain(step.env.values_mut()).chain(own_text) {
        *word = variables::substitute(word, |name| (name == "test.src").then_some(&home));
    }
    step
}

fn step_keys(step: &Step) -> Vec<(&'static str, Value)> {
    let action = match &step.action {
        Action::Main(class) => ("main", json!(class)),
        Action::Driver(class) => ("driver", json!(class)),
        Action::Compile(files) => ("compile", json!(files)),
        Action::Shell(line) => ("shell", json!(line)),
        Action::Script(file) => ("shell", json!(file)),
        Action::Jtreg(_) | Action::Hunt(_) => unreachable!("a plain test has neither"),
    };
    let expect = &step.expect;
    let [stdout, stderr] =
        [&expect.stdout, &expect.stderr].map(|all| all.iter().map(|it| variables::escape(it)).collect());
    vec![
        action,
        ("flags", json!(step.flags)),
        ("args", json!(step.args)),
        ("env", json!(step.env)),
        ("timeout", json!(step.timeout_ms.map(|millis| format!("{millis}ms")))),
        ("expect", object([("exit", json!(expect.exit)), ("stdout", stdout), ("stderr", stderr)])),
    ]
}

/// Without its bounds, whose baselines stay behind.
fn bench_keys(bench: &Benchmark) -> Value {
    let phase = |phase: Phase| json!({"iterations": phase.iterations, "time": format!("{}ms", phase.time_ms)});
    object([
        ("method", json!(bench.method)),
        ("mode", json!(bench.mode)),
        ("forks", json!(bench.forks)),
        ("warmup", phase(bench.warmup)),
        ("measurement", phase(bench.measurement)),
        ("threads", json!(bench.threads)),
        ("params", json!(bench.params)),
    ])
}

fn object(keys: impl IntoIterator<Item = (&'static str, Value)>) -> Value {
    keys.into_iter().filter(|(_, value)| is_set(value)).collect()
}

fn is_set(value: &Value) -> bool {
    ![Value::Null, json!([]), json!({})].contains(value)
}

fn spell(ModuleUse { module, package, export, open }: &ModuleUse) -> String {
    let access = match (export, open) {
        (_, false) => "",
        (false, true) => ":open",
        (true, true) => ":+open",
    };
    package.as_ref().map_or_else(|| module.clone(), |package| format!("{module}/{package}{access}"))
}
