//! The names that a suite adds to `@requires`: the VM's system properties, and what the suite's own classes compute.
//!
//! Both come from running `Probe` on the VM under test: once for each suite and cell, and only if a test asks.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use super::error::{SuiteError, TagError};
use super::properties;
use super::suite::Properties;
use crate::build::{self, Built, Toolchain, files_under};
use crate::catalog::jtreg::{Declarations, Layout};
use crate::catalog::requires::Lookup;
use crate::catalog::{Classes, ConditionError, Test, variables};
use crate::error::{Error, IoContext, Result};
use crate::files::temporary_folder;
use crate::process::{helper_vm, search_path, text};
use crate::vm::jdk::MODULAR;
use crate::vm::{Cell, test_jdk};

const PROBE: &str = "stressctl.jtreg.Probe";
pub(super) const PROBE_LIMIT: Duration = Duration::from_secs(120);
const LINES_QUOTED: usize = 4;

/// How the value begins that a definition gives when it could not find the real one.
const FAILED_VALUE: &str = "__ERROR__";

/// The suite's root and the cell's name.
type SuiteInCell = (PathBuf, String);

#[derive(Default)]
pub struct Conditions {
    probed: RefCell<HashMap<SuiteInCell, Result<Properties, Arc<Error>>>>,
}

impl Conditions {
    /// The suite's definitions outrank `built_in`, but for what only the runner knows: the host, the VM's kind, and
    /// the run's options.
    pub fn get(&self, layout: &Layout, cell: &Cell, name: &str, built_in: Lookup) -> Result<String, ConditionError> {
        let (own, declarations) = (built_in(name), &layout.declarations);
        if name == "jdk.version" && cell.vm.jdk.release() < MODULAR {
            return own.map(|release| format!("1.{release}"));
        }
        let is_ours = ["os.", "jdk.version", "vm.name", "test."].iter().any(|start| name.starts_with(start));
        if own.is_ok() && (is_ours || declarations.definitions.is_empty()) {
            return own;
        }
        let mut probed = self.probed.borrow_mut();
        let values = probed
            .entry((layout.root.clone(), cell.name.clone()))
            .or_insert_with(|| probe(layout, cell).map_err(Arc::new));
        match values.as_ref().map_err(|cause| ConditionError::ProbeFailed(cause.clone()))?.get(name) {
            Some(value) => value.strip_prefix(FAILED_VALUE).map_or(Ok(value.to_owned()), |cause| {
                Err(ConditionError::NotComputed { name: name.to_owned(), cause: cause.to_owned() })
            }),
            None if own.is_err() && declarations.names.iter().any(|declared| declared == name) => Ok("null".to_owned()),
            None => own,
        }
    }

    /// The test with the `${…}` replaced that name conditions, or None if it has none.
    pub fn expand(test: &Test, lookup: Lookup) -> Result<Option<Test>, TagError> {
        let words = test.steps.iter().flat_map(|step| step.flags.iter().chain(&step.args));
        let mut values = HashMap::new();
        for name in words.flat_map(|word| variables::names(word)).filter(|name| properties().all(|own| own != *name)) {
            let value = Some(lookup(name)?).filter(|value| value != "null");
            values
                .insert(name, value.ok_or_else(|| TagError::NoValue { name: name.to_owned(), advice: String::new() })?);
        }
        Ok((!values.is_empty()).then(|| {
            let mut test = test.clone();
            for word in test.steps.iter_mut().flat_map(|step| step.flags.iter_mut().chain(&mut step.args)) {
                *word = variables::substitute(word, |name| values.get(name).map(String::as_str));
            }
            test
        }))
    }
}

fn probe(layout: &Layout, cell: &Cell) -> Result<Properties> {
    cell.vm.check()?;
    let (declarations, jdk) = (&layout.declarations, cell.vm.compiler());
    let (toolchain, folder) = (Toolchain::survey(jdk)?, temporary_folder("probe")?);
    let result = folder.path().join("properties");
    crate::process::runtime()?.block_on(async {
        let boot = compile(declarations, &[&declarations.boot_libraries], None, &toolchain).await?;
        let sources = [&declarations.libraries, &declarations.definitions];
        let own = compile(declarations, &sources, boot.classes.clone(), &toolchain).await?;

        let mut command = helper_vm(&cell.vm.launcher);
        command.env("JAVA_HOME", &cell.vm.jdk.home);
        command.args(boot.classes.iter().map(|classes| format!("-Xbootclasspath/a:{}", text(classes))));
        command.args(&declarations.vm_options).args(&cell.flags);
        command.arg(format!("-Dtest.vm.opts={}", cell.flags.join(" "))).arg("-Dtest.java.opts=");
        command.arg(format!("-Dtest.jdk={}", text(test_jdk::make(&cell.vm)?)));
        command.arg(format!("-Dcompile.jdk={}", text(&jdk.home))).arg(format!("-Dtest.root={}", text(&layout.root)));
        command.arg("-cp").arg(search_path(own.classes.iter().chain([&own.support]))).arg(PROBE).arg(&result);
        command.args(declarations.definitions.iter().filter_map(|source| class_of(source, own.classes.as_ref()?)));
        run(command, folder.path(), &result).await
    })?;
    Properties::read(&result)
}

/// The name of the class that a source was compiled to, in whichever package it declares.
fn class_of(source: &Path, classes: &Path) -> Option<String> {
    let file = files_under(classes, &["class"]).into_iter().find(|file| file.file_stem() == source.file_stem())?;
    Some(text(file.strip_prefix(classes).ok()?.with_extension("")).replace('/', "."))
}

async fn compile(
    declarations: &Declarations,
    paths: &[&Vec<PathBuf>],
    library: Option<PathBuf>,
    toolchain: &Toolchain<'_>,
) -> Result<Arc<Built>> {
    let sources_at = |path: &PathBuf| if path.is_dir() { files_under(path, &["java"]) } else { vec![path.clone()] };
    let classes = Classes {
        sources: paths.iter().copied().flatten().flat_map(sources_at).collect(),
        libraries: library.into_iter().collect(),
        options: declarations.javac_options.clone(),
        ..Classes::default()
    };
    let build = build::build(&[&classes], toolchain, 1, |_, _| ()).await?.swap_remove(0);
    build.map_err(|messages| SuiteError::DefinitionsDoNotCompile(quote(&messages)).into())
}

/// Its output goes to a file, so a process that it leaves behind holds nothing up.
async fn run(mut command: tokio::process::Command, folder: &Path, result: &Path) -> Result<()> {
    let log = folder.join("output");
    let output = std::fs::File::create(&log).cannot("write", &log)?;
    command.current_dir(folder).stdin(Stdio::null()).stdout(output.try_clone().cannot("write", &log)?).stderr(output);
    let Ok(status) = tokio::time::timeout(PROBE_LIMIT, command.status()).await else {
        return Err(SuiteError::ProbeHangs.into());
    };
    match status.cannot_do("start the VM")? {
        status if status.success() && result.is_file() => Ok(()),
        status => Err(SuiteError::ProbeFails { status, output: quote(&super::read_text(&log)?) }.into()),
    }
}

/// HotSpot warns of each WhiteBox method that the suite's binding lacks, which explains nothing.
fn quote(output: &str) -> String {
    let lines = output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("Warning: "));
    lines.take(LINES_QUOTED).collect::<Vec<_>>().join(" | ")
}
