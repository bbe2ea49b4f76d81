//! The commands that a report gives for running a case again.

use std::path::Path;

use crate::catalog::hunt::Search;
use crate::plan::Settings;
use crate::process::{shell_word, text};
use crate::store::CaseResult;
use crate::vm::HOTSPOT;

pub fn repro_command(folder: &Path, case: &str) -> String {
    format!("stressctl repro {} {}", shell_word(&folder.to_string_lossy()), shell_word(case))
}

/// `repro` needs the sources and the VM where they were. This needs only a checkout, so it serves for a run from CI.
/// None for a hunt's tests, which no checkout has.
pub fn rerun_command(result: &CaseResult, file: &Path, settings: &Settings) -> Option<String> {
    let (test, cell) = (&result.case.test, &result.case.cell);
    if test.origin.is_some() || Search::of_test(test).is_some() {
        return None;
    }
    let is_known_by_name = cell.vm.can_fork() || cell.vm.kind == HOTSPOT && cell.vm.launcher.ends_with("bin/java");
    let vm = if is_known_by_name { cell.vm.kind.clone() } else { text(&cell.vm.launcher) };
    let mut options = vec![("--filter", test.name.clone()), ("--vm", vm)];
    options.extend(is_known_by_name.then(|| ("--jdk", text(&cell.vm.jdk.home))));
    options.extend(cell.vm.compile_jdk.iter().map(|jdk| ("--compile-jdk", text(&jdk.home))));
    options.extend(cell.flags.iter().map(|flag| ("--vm-flag", flag.clone())));
    if let Some(bench) = &test.bench {
        options.extend(bench.bounds.iter().map(|bound| ("--filter", bound.baseline.clone())));
        options.extend(settings.selection.bench.options());
    }
    let mut words = match test.jtreg.as_ref().and_then(|layout| layout.query.as_ref()) {
        Some(method) => vec![format!("{}?{method}", text(file))],
        None => vec![text(file)],
    };
    words.extend(options.into_iter().flat_map(|(name, value)| [name.to_owned(), value]));
    words.extend(settings.selection.jtreg.to_run_again());
    let words: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
    let seed = result.telling_attempt().map_or(settings.seed, |attempt| attempt.seed);
    Some(format!("stressctl run {} {}", words.join(" "), settings.options(seed)))
}
