//! Benchmarks side by side: those of two runs, or of two cells.

use std::io::{self, Write};

use console::style;
use serde::Serialize;

use crate::bench::statistics::{Ratio, Shift, show};
use crate::error::{Result, did_you_mean};
use crate::plan::Case;
use crate::report::text::printable;
use crate::store::StoreError;
use crate::store::{Measured, Run};

#[derive(Default, Serialize)]
pub struct Pairs<'a> {
    pub benchmarks: Vec<Pair<'a>>,
}

#[derive(Serialize)]
pub struct Pair<'a> {
    name: &'a str,
    old: Side,
    new: Side,
    /// The new time over the old. It is null if the two differ in mode or threads.
    ratio: Option<f64>,
    interval: Option<[f64; 2]>,
    verdict: Shift,
    spans_hosts: bool,
}

#[derive(Serialize)]
struct Side {
    score: f64,
    error: Option<f64>,
    unit: String,
    forks: usize,
}

/// None if the two did not measure the same thing.
pub fn ratio(old: &Measured, new: &Measured) -> Option<Ratio> {
    ((old.bench.mode, old.threads()) == (new.bench.mode, new.threads())).then(|| new.against(old))
}

impl<'a> Pairs<'a> {
    /// The cases of one name.
    pub fn of_runs(old: &Run, new: &'a Run) -> Pairs<'a> {
        let pair = |new: Measured<'a>| Some(Pair::new(&Measured::of(old.cases.get(&new.result.case.name)?)?, &new));
        Pairs { benchmarks: new.cases.values().filter_map(Measured::of).filter_map(pair).collect() }
    }

    /// Each test in one cell of `old` and in one of `new`, which may be the same run.
    pub fn of_cells((old, old_cell): (&Run, &str), (new, new_cell): (&'a Run, &str)) -> Result<Pairs<'a>> {
        for (run, wanted) in [(old, old_cell), (new, new_cell)] {
            let names = || run.header.cells.iter().map(|cell| cell.name.as_str());
            if names().all(|name| name != wanted) {
                let advice = did_you_mean(wanted, names());
                return Err(
                    StoreError::UnknownCell { folder: run.folder.clone(), name: wanted.to_owned(), advice }.into()
                );
            }
        }
        let pair = |new: Measured<'a>| {
            let old = old.cases.get(&Case::name_of(&new.result.case.test.name, old_cell))?;
            Some(Pair::new(&Measured::of(old)?, &new))
        };
        let in_cell = new.cases.values().filter(|result| result.case.cell.name == new_cell);
        let benchmarks: Vec<_> = in_cell.filter_map(Measured::of).filter_map(pair).collect();
        match benchmarks.is_empty() {
            true => Err(StoreError::NoCommonScore { old: old_cell.to_owned(), new: new_cell.to_owned() }.into()),
            false => Ok(Pairs { benchmarks }),
        }
    }

    pub fn count(&self, verdict: Shift) -> usize {
        self.benchmarks.iter().filter(|pair| pair.verdict == verdict).count()
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.benchmarks.is_empty() {
            return Ok(());
        }
        let counts = [Shift::Slower, Shift::Faster, Shift::Same, Shift::Inconclusive]
            .map(|verdict| format!("{} {}", self.count(verdict), verdict.name()));
        writeln!(out, "{}", style(format!("Benchmarks ({})", counts.join(", "))).bold())?;
        self.benchmarks.iter().try_for_each(|pair| writeln!(out, "  {}", pair.describe()))?;
        writeln!(out)
    }
}

impl<'a> Pair<'a> {
    fn new(old: &Measured, new: &Measured<'a>) -> Pair<'a> {
        let side = |measured: &Measured| {
            let (score, unit) = (measured.score(), measured.bench.score_unit());
            Side { score: score.score, error: score.error, unit, forks: measured.forks.len() }
        };
        let ratio = ratio(old, new);
        Pair {
            name: &new.result.case.name,
            old: side(old),
            new: side(new),
            ratio: ratio.map(|it| it.ratio),
            interval: ratio.and_then(|it| it.interval),
            verdict: ratio.map_or(Shift::Inconclusive, |it| it.verdict),
            spans_hosts: new.spans_hosts(old),
        }
    }

    fn describe(&self) -> String {
        let Pair { interval, verdict, .. } = *self;
        let [old, new] = [&self.old, &self.new].map(|side| format!("{} {}", show(side.score), side.unit));
        let ground = match self.ratio {
            Some(ratio) => format!("at {}", Ratio { ratio, interval, verdict }),
            None => "since the mode or the threads differ".to_owned(),
        };
        let hosts = if self.spans_hosts { ", across hosts" } else { "" };
        printable(&format!("{}  {old} -> {new}: {}, {ground}{hosts}", self.name, verdict.name()))
    }
}
