//! How long each case usually takes, going by its earlier passes under the same conditions.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::report::Report;
use crate::report::conditions::Aspect;
use crate::store::Status;

#[derive(Serialize)]
pub struct Timing<'a> {
    /// For each case, the median.
    usual_ms: Vec<Option<u32>>,
    left_out: Vec<LeftOut<'a>>,
}

/// An earlier run's passes that are not comparable.
#[derive(Serialize)]
struct LeftOut<'a> {
    run: &'a str,
    tests: usize,
    /// Empty if that run's conditions are not known.
    differences: BTreeSet<Aspect>,
}

impl<'a> Timing<'a> {
    pub fn of(report: &'a Report) -> Timing<'a> {
        let earlier = &report.history.runs;
        let mut left_out: Vec<_> =
            earlier.iter().map(|run| LeftOut { run: &run.name, tests: 0, differences: BTreeSet::new() }).collect();
        let usual_ms = (0..report.run.cases.len()).map(|place| {
            // A benchmark runs for as long as it is told to.
            if report.case(place).case.test.bench.is_some() {
                return None;
            }
            let (own, mut times) = (report.verdicts.conditions.get(place)?, Vec::new());
            for (run, left_out) in earlier.iter().zip(&mut left_out) {
                let Some(pass) = run.get(place).filter(|it| it.status == Status::Passed) else { continue };
                match run.conditions.get(place) {
                    Some(other) if other == own => times.push(pass.duration_ms),
                    other => {
                        left_out.tests += 1;
                        left_out.differences.extend(other.iter().flat_map(|other| own.differences(other)));
                    }
                }
            }
            times.sort_unstable();
            times.get(times.len() / 2).copied()
        });
        let usual_ms = usual_ms.collect();
        left_out.retain(|it| it.tests > 0);
        Timing { usual_ms, left_out }
    }
}
