//! The tests under `TestNG.dirs` and `JUnit.dirs`: every class is one, and none has action tags.

use std::path::Path;

use super::TagError;
use super::actions::Script;
use super::locate;
use super::suite::Folder;
use crate::catalog::jtreg::{Contents, Runner};
use crate::process::text;

pub fn is_test(file: &Path) -> bool {
    let declares_no_class = file.ends_with("module-info.java") || file.ends_with("package-info.java");
    file.extension().is_some_and(|end| end == "java") && !declares_no_class
}

/// Builds all the classes of the package root and its libraries, then runs the one in `file`.
pub fn add_actions(
    script: &mut Script,
    folder: &Folder,
    runner: Runner,
    file: &Path,
    code: &str,
) -> Result<(), TagError> {
    for library in &folder.libraries {
        script.add_library(library)?;
    }
    script.use_framework(runner)?;
    let is_mixed = runner == Runner::TestNg && super::java_source::imports_junit(code);
    if is_mixed {
        script.use_framework(Runner::JUnit)?;
    }
    let layout = &script.layout;
    let path = text(file.strip_prefix(&layout.own.sources).unwrap_or(file).with_extension(""));
    let is_module = |first: &str| locate::module_kind(&layout.own.sources.join(first)) != Contents::Packages;
    let (location, class) = match path.split_once('/').filter(|(first, _)| is_module(first)) {
        Some((module, class)) => (locate::own_module(layout, module), format!("{module}/{}", class.replace('/', "."))),
        None => (Some(layout.own.clone()), path.replace('/', ".")),
    };
    let libraries = layout.libraries.iter().filter(|_| folder.library_classes.is_empty());
    let sources = libraries.chain(&location).flat_map(locate::all_sources).collect();
    script.build(&folder.library_classes)?;
    script.build_found(sources)?;
    script.add(runner.name(), &[class])?;
    if is_mixed && let Some(run) = script.steps.last_mut() {
        run.flags.push("-Dstressctl.testng.mixed=true".to_owned());
    }
    Ok(())
}
