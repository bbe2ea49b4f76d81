//! The counts at which a method or a loop is hot enough for a compiler.

use vm_compiler::level::CompilerKind;

use crate::flags;
use crate::metadata::counters::Counts;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trigger {
    Calls,
    Loop,
}

pub(super) struct Thresholds {
    invocations: i64,
    /// With this many invocations, `total` is enough.
    min_invocations: i64,
    /// Invocations and back edges together.
    total: i64,
    back_edges: i64,
    /// The waiting tasks for each compiler thread that add the thresholds once more.
    load_feedback: i64,
}

impl Thresholds {
    pub fn of(compiler: CompilerKind) -> Thresholds {
        match compiler {
            CompilerKind::Baseline => Thresholds {
                invocations: flags::TIER3_INVOCATION_THRESHOLD.get(),
                min_invocations: flags::TIER3_MIN_INVOCATION_THRESHOLD.get(),
                total: flags::TIER3_COMPILE_THRESHOLD.get(),
                back_edges: flags::TIER3_BACK_EDGE_THRESHOLD.get(),
                load_feedback: flags::TIER3_LOAD_FEEDBACK.get(),
            },
            CompilerKind::Optimizing => Thresholds {
                invocations: flags::TIER4_INVOCATION_THRESHOLD.get(),
                min_invocations: flags::TIER4_MIN_INVOCATION_THRESHOLD.get(),
                total: flags::TIER4_COMPILE_THRESHOLD.get(),
                back_edges: flags::TIER4_BACK_EDGE_THRESHOLD.get(),
                load_feedback: flags::TIER4_LOAD_FEEDBACK.get(),
            },
        }
    }

    /// They rise with the compiler's load.
    pub fn are_reached(&self, counts: Counts, trigger: Trigger, load: f64) -> bool {
        let scale = 1.0 + load / self.load_feedback.max(1) as f64;
        let reaches = |count: u64, threshold: i64| count as f64 >= threshold as f64 * scale;
        let calls = counts.invocations.into();
        match trigger {
            Trigger::Loop => reaches(counts.back_edges.into(), self.back_edges),
            Trigger::Calls => {
                reaches(calls, self.invocations)
                    || (reaches(calls, self.min_invocations) && reaches(counts.total(), self.total))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Trigger::{Calls, Loop};
    use super::*;

    fn is_hot(invocations: u32, back_edges: u32, trigger: Trigger, load: f64) -> bool {
        let thresholds =
            Thresholds { invocations: 200, min_invocations: 100, total: 2000, back_edges: 60_000, load_feedback: 5 };
        thresholds.are_reached(Counts { invocations, back_edges }, trigger, load)
    }

    #[test]
    fn back_edges_help_only_a_method_that_is_called_often_enough() {
        assert!(is_hot(200, 0, Calls, 0.0) && !is_hot(199, 0, Calls, 0.0));
        assert!(is_hot(100, 1900, Calls, 0.0) && !is_hot(100, 1899, Calls, 0.0) && !is_hot(99, 1 << 20, Calls, 0.0));
    }

    #[test]
    fn a_loop_goes_by_back_edges_alone_and_waits_longer_under_load() {
        assert!(is_hot(0, 60_000, Loop, 0.0) && !is_hot(1 << 20, 59_999, Loop, 0.0));
        assert!(is_hot(0, 120_000, Loop, 5.0) && !is_hot(0, 119_999, Loop, 5.0));
    }
}
