//! Finds options that none of a run's tests can take, so that none is ignored in silence.
//!
//! Only what was typed counts. A project's defaults and an earlier run's options may be meant for other tests.

use crate::catalog::Test;
use crate::cli::error::CommandError;
use crate::error::Result;
use crate::plan::Plan;

struct Scope {
    options: &'static [&'static str],
    /// The tests that they are for.
    audience: &'static str,
    covers: fn(&Test) -> bool,
    /// The others are documented as suiting any run, so a script may pass them with whatever paths it is given.
    is_mistake: bool,
}

const SCOPES: [Scope; 5] = [
    Scope {
        options: &["forks", "warmup", "warmup-time", "measurement", "measurement-time", "threads", "mode"],
        audience: "benchmarks",
        covers: |test| test.bench.is_some(),
        is_mistake: true,
    },
    Scope {
        options: &["native-path", "jtreg-lib", "jtreg-version", "javac-option"],
        audience: "jtreg suites",
        covers: |test| test.jtreg.is_some(),
        is_mistake: true,
    },
    Scope { options: &["thread-factory"], audience: "tests that run a class", covers: runs_a_class, is_mistake: true },
    Scope { options: &["record"], audience: "tests that run a class", covers: runs_a_class, is_mistake: false },
    Scope {
        options: &["iteration-factor", "thread-factor"],
        audience: "catalogs' stress tests",
        covers: |test| {
            test.jtreg.is_none() && test.bench.is_none() && test.steps.iter().any(|it| it.action.runs_a_class())
        },
        is_mistake: false,
    },
];

/// A test whose definition has a mistake might, and its verdict says more than we could.
fn runs_a_class(test: &Test) -> bool {
    test.fault.is_some() || test.steps.iter().any(|step| step.action.is_under_test())
}

/// Tests that the selection leaves out count too, so that the shards of a run all get the same answer.
pub fn check(plan: &Plan) -> Result<()> {
    let cases = || plan.cases.iter().map(|(case, _)| case).chain(plan.left_out.iter().map(|left| &left.case));
    for Scope { options, audience, covers, is_mistake } in SCOPES {
        let Some(option) = options.iter().find(|option| was_typed(option)) else { continue };
        if !cases().any(|case| covers(&case.test)) {
            let idle = CommandError::IdleOption { option, audience };
            if is_mistake {
                return Err(idle.into());
            }
            crate::cli::warn(&idle.to_string());
        }
    }
    Ok(())
}

fn was_typed(option: &str) -> bool {
    std::env::args_os().any(|word| word.to_string_lossy().split('=').next() == Some(&format!("--{option}")))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_scope_names_options_of_run() {
        let cli = crate::cli::Cli::command();
        let run = cli.find_subcommand("run").unwrap();
        for option in SCOPES.iter().flat_map(|scope| scope.options) {
            assert!(run.get_arguments().any(|argument| argument.get_long() == Some(option)), "{option}");
        }
    }
}
