//! The commands that a report gives for running a case again.

use std::path::Path;

use crate::plan::Settings;
use crate::process::shell_word;
use crate::store::CaseResult;

pub fn repro_command(folder: &Path, case: &str) -> String {
    format!("stressctl repro {} {}", shell_word(&folder.to_string_lossy()), shell_word(case))
}

/// `repro` needs the sources and the VM where they were. This needs only a checkout, so it serves for a run from CI.
pub fn rerun_command(result: &CaseResult, file: &Path, settings: &Settings) -> String {
    let (test, cell) = (&result.case.test, &result.case.cell);
    let seed = result.telling_attempt().map_or(settings.seed, |attempt| attempt.seed);
    let is_known_by_name = [crate::vm::VM_WORKER, crate::vm::HOTSPOT].contains(&cell.vm.kind.as_str());
    let vm = if is_known_by_name { cell.vm.kind.as_str().into() } else { cell.vm.launcher.to_string_lossy() };
    let chosen = [("--filter", test.name.clone()), ("--vm", vm.into_owned()), ("--seed", seed.to_string())];
    let flags = cell.flags.iter().map(|flag| ("--vm-flag", flag.clone()));
    let scales = [
        ("--stress-time", settings.stress_time_ms.map(|millis| format!("{millis}ms"))),
        ("--timeout-factor", (settings.timeout_factor != 1.0).then(|| settings.timeout_factor.to_string())),
        ("--iteration-factor", settings.iteration_factor.map(|factor| factor.to_string())),
        ("--thread-factor", settings.thread_factor.map(|factor| factor.to_string())),
    ];
    let options =
        chosen.into_iter().chain(flags).chain(scales.into_iter().filter_map(|(key, value)| Some((key, value?))));
    let baselines = test.bench.iter().flat_map(|bench| &bench.bounds).map(|bound| ("--filter", bound.baseline.clone()));
    let of_bench = baselines.chain(settings.selection.bench.options().filter(|_| test.bench.is_some()));
    let options: String =
        options.chain(of_bench).map(|(key, value)| format!(" {key} {}", shell_word(&value))).collect();
    let record = if settings.record { " --record" } else { "" };
    format!("stressctl run {}{options}{record}", shell_word(&file.to_string_lossy()))
}
