//! Finds VM flags that contradict each other: a cell's and a test's own, or those of two axes.

use indexmap::IndexMap;

use super::{Case, Plan};
use crate::catalog::Action;
use crate::catalog::properties::COLLECTORS;
use crate::secrets::concealed_line;

/// Each use of these adds to the others.
const REPEATABLE: [&str; 4] = ["CompileCommand", "CompileOnly", "DisableIntrinsic", "StartFlightRecording"];

/// What a flag decides.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject<'a> {
    Mode,
    Collector,
    Option(&'a str),
    Size(&'a str),
    Property(&'a str),
}

pub struct Conflict<'a> {
    subject: Subject<'a>,
    pub earlier: &'a str,
    pub later: &'a str,
}

impl Conflict<'_> {
    /// A test with its own heap size or property is still a test of the cell. With its own mode or collector it is not.
    fn rules_out_the_cell(&self) -> bool {
        !matches!(self.subject, Subject::Size(_) | Subject::Property(_))
    }
}

/// Where the last word of `later` on some subject is not the last word of `earlier`.
pub fn between<'a>(earlier: &'a [String], later: &'a [String]) -> impl Iterator<Item = Conflict<'a>> {
    let later = decisions(later);
    decisions(earlier).into_iter().filter_map(move |(subject, earlier)| {
        later.get(&subject).filter(|&&later| later != earlier).map(|&later| Conflict { subject, earlier, later })
    })
}

/// Why a cell of a matrix cannot run the test.
pub fn objection(case: &Case) -> Option<String> {
    let Conflict { earlier, later, .. } = of_case(case).find(Conflict::rules_out_the_cell)?;
    Some(format!("the cell's {earlier} conflicts with the test's own {later}"))
}

/// A line for each pair of flags that conflict in a plan, saying what comes of it.
pub fn explain(plan: &Plan) -> Vec<String> {
    let mut affected = IndexMap::<String, Vec<&str>>::new();
    for (case, disposition) in &plan.cases {
        let remarks = match disposition.skip() {
            Some(reason) => {
                Vec::from_iter(objection(case).filter(|it| it == reason).map(|it| it + ", so it is skipped"))
            }
            None => of_case(case)
                .map(|it| format!("the cell's {} yields to the test's own {}", it.earlier, it.later))
                .map(|remark| concealed_line(&remark))
                .collect(),
        };
        for remark in remarks {
            let names = affected.entry(remark).or_default();
            names.extend((names.last() != Some(&case.name.as_str())).then_some(case.name.as_str()));
        }
    }
    let line = |(remark, names): (String, Vec<&str>)| match names.len() - 1 {
        0 => format!("{}: {remark}", names[0]),
        more => format!("{} and {more} more: {remark}", names[0]),
    };
    affected.into_iter().map(line).collect()
}

/// Outside a matrix the user's flags simply come first, as in jtreg.
fn of_case(Case { test, cell, .. }: &Case) -> impl Iterator<Item = Conflict<'_>> {
    let steps = test.steps.iter().filter(|step| !cell.axes.is_empty() && matches!(step.action, Action::Main(_)));
    steps.flat_map(|step| between(&cell.flags, &step.flags))
}

fn decisions(flags: &[String]) -> IndexMap<Subject<'_>, &str> {
    flags.iter().flat_map(|flag| subjects(flag).into_iter().flatten().map(|subject| (subject, flag.as_str()))).collect()
}

fn subjects(flag: &str) -> [Option<Subject<'_>>; 2] {
    let name = |text| str::split(text, '=').next().unwrap_or_default();
    let Some(option) = flag.strip_prefix("-XX:") else {
        let mode = ["-Xint", "-Xcomp", "-Xmixed"].contains(&flag).then_some(Subject::Mode);
        let size = ["-Xmx", "-Xms", "-Xmn", "-Xss"].into_iter().find(|size| flag.starts_with(size)).map(Subject::Size);
        return [mode.or(size), flag.strip_prefix("-D").map(|property| Subject::Property(name(property)))];
    };
    let chosen = option.strip_prefix("+Use").and_then(|rest| rest.strip_suffix("GC"));
    let is_collector = name(option) == "Collector" || chosen.is_some_and(|chosen| COLLECTORS.contains(&chosen));
    let option = name(option.trim_start_matches(['+', '-']));
    [is_collector.then_some(Subject::Collector), (!REPEATABLE.contains(&option)).then_some(Subject::Option(option))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_flags_that_conflict_from_those_that_yield_or_agree() {
        let table = [
            ("-Xint", "-Xmixed", Some(true)),
            ("-XX:+UseG1GC", "-XX:+UseSerialGC", Some(true)),
            ("-XX:+UseG1GC", "-XX:-UseG1GC", Some(true)),
            ("-XX:Collector=Immix", "-XX:+UseZGC", Some(true)),
            ("-XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=3", Some(true)),
            ("-Xmx1g", "-Xmx64m", Some(false)),
            ("-Da=1", "-Da=2", Some(false)),
            ("-Xint -Da=1 -Xms8m", "-Xcomp -Xint -Dab=2 -Xmx9m", None),
            ("-XX:+UseG1GC", "-XX:-UseSerialGC -XX:+UseG1GC -XX:+UseMaximumCompactionOnSystemGC", None),
            ("-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,A::b", None),
        ];
        for (cell, test, expected) in table {
            let [earlier, later] = [cell, test].map(|line| shlex::split(line).unwrap());
            assert_eq!(between(&earlier, &later).next().map(|it| it.rules_out_the_cell()), expected, "{cell} {test}");
        }
    }
}
