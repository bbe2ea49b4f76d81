//! Reads what an action of TestNG or JUnit reported of its methods. `Methods.java` describes the lines.

use std::io::{BufRead, BufReader};
use std::path::Path;

use indexmap::IndexMap;

use super::verdict::Verdict;
use crate::store::{MethodResult, Status, open_inside};

/// In the attempt's folder.
pub const METHODS_FILE: &str = "methods";

/// A method, and how many of its invocations have started and not ended.
type Tally = (MethodResult, u64);

/// Moves the results of the action that has just ended with `verdict` into `results`.
pub fn collect(folder: &Path, verdict: &Verdict, results: &mut Vec<MethodResult>) {
    let Ok(file) = open_inside(folder, METHODS_FILE) else { return };
    let _ = std::fs::remove_file(folder.join(METHODS_FILE));
    add(BufReader::new(file).lines().map_while(Result::ok), verdict, results);
}

fn add(lines: impl Iterator<Item = String>, verdict: &Verdict, results: &mut Vec<MethodResult>) {
    let by_name = |result: MethodResult| ((result.class.clone(), result.name.clone()), (result, 0));
    let mut methods: IndexMap<_, Tally> = results.drain(..).map(by_name).collect();
    for line in lines {
        let [event, class, name, millis, reason] = line.split('\t').collect::<Vec<_>>()[..] else { continue };
        let (result, running) =
            methods.entry((class.to_owned(), name.to_owned())).or_insert_with(|| blank(class, name));
        let status = match event {
            "started" => {
                *running += 1;
                continue;
            }
            "passed" => Status::Passed,
            "skipped" => Status::Skipped,
            _ => Status::Failed,
        };
        *running = running.saturating_sub(1);
        result.duration_ms += f64::from(millis.parse::<u32>().unwrap_or(0));
        count(result, status, Some(reason).filter(|reason| !reason.is_empty()));
    }
    for (mut result, running) in methods.into_values() {
        // The VM ended inside this method, so the action's verdict is the method's.
        if running > 0 {
            count(&mut result, verdict.status, verdict.reason.as_deref());
        }
        results.push(result);
    }
}

fn blank(class: &str, name: &str) -> Tally {
    let (class, name, status) = (class.to_owned(), name.to_owned(), Status::Skipped);
    (MethodResult { class, name, status, invocations: 0, failures: 0, duration_ms: 0.0, reason: None }, 0)
}

fn count(result: &mut MethodResult, status: Status, reason: Option<&str>) {
    let decides = result.invocations == 0 || (result.failures == 0 && status != Status::Skipped);
    if decides {
        (result.status, result.reason) = (status, reason.map(str::to_owned));
    }
    result.invocations += 1;
    result.failures += u64::from(status.is_failure());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invocations_add_up_and_an_unfinished_one_gets_the_actions_verdict() {
        let events = [
            ("skipped", "sometimes", "no data"),
            ("passed", "sometimes", ""),
            ("failed", "twice", "first"),
            ("passed", "twice", ""),
            ("failed", "twice", "second"),
            ("started", "hangs", ""),
        ];
        let lines = events.iter().map(|(event, name, reason)| format!("{event}\tT\t{name}\t2\t{reason}"));
        let mut results = Vec::new();
        add(lines.chain(["passed\tT\ttorn".to_owned()]), &Verdict::new(Status::Timeout, "late".into()), &mut results);
        let seen: Vec<_> = results
            .iter()
            .map(|one| (one.name.as_str(), one.status, one.invocations, one.failures, one.reason.as_deref()))
            .collect();
        let expected = [
            ("sometimes", Status::Passed, 2, 0, None),
            ("twice", Status::Failed, 3, 2, Some("first")),
            ("hangs", Status::Timeout, 1, 1, Some("late")),
        ];
        assert_eq!(seen, expected);
    }
}
