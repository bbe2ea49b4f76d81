//! What sets a benchmark's attempt apart: its step runs once for each fork, and each fork leaves its scores in a file.

use std::io::{BufReader, Read};
use std::path::Path;

use super::verdict::Verdict;
use crate::bench::Benchmark;
use crate::store::{Attempt, Fork, Status, open_inside};

/// In the attempt's folder.
pub const SCORES_FILE: &str = "scores.json";

/// Far more than the most iterations take.
const MOST_READ: u64 = 16 << 20;

/// Moves the scores of a fork that has passed into the attempt. Without them it has not passed after all.
pub fn collect(folder: &Path, bench: &Benchmark, index: usize, attempt: &mut Attempt) -> Verdict {
    let file = open_inside(folder, SCORES_FILE).map(|file| BufReader::new(file.take(MOST_READ)));
    let fork = file.ok().and_then(|file| serde_json::from_reader::<_, Fork>(file).ok());
    let _ = std::fs::remove_file(folder.join(SCORES_FILE));
    match fork.filter(|fork| fork.is_sound() && fork.measurement.len() == bench.measurement.iterations as usize) {
        Some(fork) => {
            if index >= bench.warmup_forks as usize {
                attempt.bench.get_or_insert_default().forks.push(fork);
            }
            Verdict::PASSED
        }
        None => Verdict::new(Status::Failed, "it ended without reporting its scores".into()),
    }
}
