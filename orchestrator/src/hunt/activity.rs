//! What a VM's optimizing compiler did to each method, from HotSpot's compilation log or vm-worker's list.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::flags::{DIAGNOSTIC, FlagList};
use crate::process::text;

/// Starts the event of an intrinsic, which goes on with its name in `-XX:DisableIntrinsic`.
const INTRINSIC: &str = "intrinsic:";

/// The elements of HotSpot's log that tell of a decision, and the attribute that says which.
const ELEMENTS: [(&str, &str); 14] = [
    ("intrinsic", "id"),
    ("uncommon_trap", "reason"),
    ("inline_fail", "reason"),
    ("inline_success", "reason"),
    ("dependency", "type"),
    ("phase", "name"),
    ("failure", "reason"),
    ("hot_throw", "reason"),
    ("eliminate_lock", "kind"),
    ("eliminate_allocation", ""),
    ("eliminate_boxing", ""),
    ("replace_string_concat", ""),
    ("late_inline", ""),
    ("predicted_call", ""),
];

/// Attributes of a `loop`, each of which is there or not.
const LOOP_MARKS: [&str; 5] = ["irreducible", "pre_loop", "main_loop", "post_loop", "inner_loop"];

/// The events of one compilation.
pub type Events = BTreeSet<String>;

/// The compilations of each top-level class.
#[derive(Debug, Default, PartialEq)]
pub struct Activity(pub HashMap<String, Vec<Events>>);

impl Activity {
    /// What makes the VM tell, if it can.
    pub fn flags(list: &FlagList, log: &Path) -> Vec<String> {
        if list.has("PrintOptimizations") {
            vec![DIAGNOSTIC.to_owned(), "-XX:+PrintOptimizations".to_owned()]
        } else if list.has("LogCompilation") {
            vec![DIAGNOSTIC.to_owned(), "-XX:+LogCompilation".to_owned(), format!("-XX:LogFile={}", text(log))]
        } else {
            Vec::new()
        }
    }

    /// Of a process that ran with those flags. The log is removed.
    pub fn take(stdout: &str, log: &Path) -> Activity {
        let mut activity = Activity::default();
        activity.read_list(stdout);
        activity.read_log(&String::from_utf8_lossy(&std::fs::read(log).unwrap_or_default()));
        let _ = std::fs::remove_file(log);
        activity
    }

    pub fn intrinsics(&self) -> BTreeSet<&str> {
        self.0.values().flatten().flatten().filter_map(|event| event.strip_prefix(INTRINSIC)).collect()
    }

    fn add(&mut self, method: &str, events: Events) {
        let class = method.split([' ', ':', '$']).next().unwrap_or_default();
        self.0.entry(class.to_owned()).or_default().push(events);
    }

    fn read_list(&mut self, stdout: &str) {
        for line in stdout.lines().filter_map(|line| line.strip_prefix("optimized ")) {
            self.add(line, line.split(' ').skip(1).map(str::to_owned).collect());
        }
    }

    /// The log has an element on each line, and a VM that dies leaves it unfinished.
    fn read_log(&mut self, log: &str) {
        for task in log.split("\n<task ").skip(1) {
            let head = task.lines().next().unwrap_or_default();
            // Only the lower tiers name their level.
            if let (Some(method), None | Some("4")) = (attribute(head, "method"), attribute(head, "level")) {
                self.add(method, task.lines().take_while(|&line| line != "</task>").filter_map(event_in).collect());
            }
        }
    }
}

fn event_in(line: &str) -> Option<String> {
    let (element, _) = line.strip_prefix('<')?.split_once(' ')?;
    if element == "loop" {
        let marks = LOOP_MARKS.into_iter().filter(|mark| attribute(line, mark).is_some());
        return Some(format!("loop:{}", Vec::from_iter(marks).join("+")));
    }
    let (_, which) = ELEMENTS.iter().find(|(name, _)| *name == element)?;
    Some(format!("{element}:{}", attribute(line, which).unwrap_or_default()))
}

fn attribute<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    line.split_once(&format!(" {name}='"))?.1.split('\'').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_vms_tell_of_the_top_tier_by_class() {
        let mut activity = Activity::default();
        activity.read_list("Hunt2 checksum 1\noptimized Hunt2::test3 pass:Unrolling intrinsic:_clone\n");
        activity.read_log(
            "<compilation_log>\n<task compile_id='1' method='Hunt1 leaf (II)I' level='3'>\n<phase name='parse'>\n\
             </task>\n<task compile_id='2' method='Hunt1$A apply (II)I'>\n<intrinsic id='_min' nodes='3'/>\n\
             <loop idx='7' inner_loop='1' main_loop='7' >\n<bc code='182' bci='1'/>\n<eliminate_allocation type='9'>",
        );
        let events = |names: &[&str]| vec![Events::from_iter(names.iter().map(|&name| name.to_owned()))];
        assert_eq!(
            activity.0["Hunt1"],
            events(&["intrinsic:_min", "loop:main_loop+inner_loop", "eliminate_allocation:"])
        );
        assert_eq!(activity.0["Hunt2"], events(&["pass:Unrolling", "intrinsic:_clone"]));
        assert_eq!(activity.intrinsics(), ["_clone", "_min"].into());
    }
}
