//! Benchmarks in the reports: each one's figures for `results.json` and the page, and a table for the terminal.

pub mod compare;
pub mod jmh;

use std::io::{self, Write};

use console::style;
use indexmap::IndexMap;
use serde::Serialize;

use super::text::printable;
use crate::bench::Mode;
use crate::bench::statistics::{Ratio, Score, show};
use crate::plan::Case;
use crate::store::bounds::{self, Judgement};
use crate::store::{CaseResult, Fork, Measured, Run, Secondary};

#[derive(Serialize)]
pub struct Figures<'a> {
    #[serde(skip)]
    pub case: &'a Case,
    mode: Mode,
    pub unit: String,
    threads: u32,
    #[serde(flatten)]
    score: Score,
    secondary: Vec<Secondary<'a>>,
    /// Against the same test in the run's first cell.
    against_first_cell: Option<Ratio>,
    bounds: Vec<Judgement<'a>>,
    forks: Vec<&'a Fork>,
}

/// What the page needs to group the points of one entry into a plot.
#[derive(Serialize)]
pub struct Plotted<'a> {
    place: usize,
    parameters: &'a IndexMap<String, String>,
    #[serde(flatten)]
    figures: Figures<'a>,
}

impl<'a> Figures<'a> {
    pub fn of(run: &'a Run, result: &'a CaseResult) -> Option<Figures<'a>> {
        let (own, case) = (Measured::of(result)?, &result.case);
        let first_cell = run.header.cells.first().filter(|cell| cell.name != case.cell.name);
        let peer =
            first_cell.and_then(|cell| Measured::of(run.cases.get(&Case::name_of(&case.test.name, &cell.name))?));
        Some(Figures {
            case,
            mode: own.bench.mode,
            unit: own.bench.score_unit(),
            threads: own.threads(),
            score: own.score(),
            secondary: own.secondary(),
            against_first_cell: peer.and_then(|peer| compare::ratio(&peer, &own)),
            bounds: bounds::judge(run, &own),
            forks: own.forks,
        })
    }

    pub fn all(run: &'a Run) -> impl Iterator<Item = Figures<'a>> {
        run.cases.values().filter_map(|result| Figures::of(run, result))
    }

    /// The score, and half the width of its interval.
    pub fn shown(&self) -> [String; 2] {
        shown(&self.score)
    }

    /// What the terminal says under the score. Of the heap it speaks only where the benchmark works it.
    fn details(&self) -> Vec<String> {
        let mut details = Vec::new();
        if self.mode == Mode::Sample {
            let at = |name: &str| show(self.score.percentiles[name]);
            details.push(format!("median {}, 99% {}, longest {}", at("50.0"), at("99.0"), at("100.0")));
        }
        // The harness itself allocates a few kilobytes in an iteration.
        let is_allocating = self.secondary.iter().any(|it| it.name == "gc.alloc.rate" && it.score.score >= 1.0);
        let mut heap = Vec::new();
        for Secondary { name, unit, score, .. } in &self.secondary {
            match *name {
                "gc.alloc.rate.norm" if score.score >= 1.0 && is_allocating => {
                    heap.push(format!("allocates {} {unit}", show(score.score)))
                }
                "gc.time" if score.score > 0.0 => heap.push(format!("collections took {} {unit}", score.score)),
                _ if name.starts_with("gc.") => {}
                _ => details.push(format!("{name}: {} {unit}", shown(score).join(" ").trim_end())),
            }
        }
        details.extend((!heap.is_empty()).then(|| heap.join("; ")));
        details
    }
}

fn shown(score: &Score) -> [String; 2] {
    [show(score.score), score.error.map(|error| format!("± {}", show(error))).unwrap_or_default()]
}

pub fn plotted(run: &Run) -> Vec<Plotted<'_>> {
    let each = run.cases.values().enumerate().filter_map(|(place, result)| {
        Some(Plotted { place, parameters: &result.case.test.parameters, figures: Figures::of(run, result)? })
    });
    each.collect()
}

pub fn print(run: &Run, out: &mut dyn Write) -> io::Result<()> {
    for (number, figures) in Figures::all(run).enumerate() {
        if number == 0 {
            writeln!(out, "\n{}", style(format!("{:<10}{:>6} {:<14}", "Benchmarks", "score", "± 99.9%")).bold())?;
        }
        let [score, error] = figures.shown();
        writeln!(out, "{score:>16} {error:<14}{:<8}{}", figures.unit, printable(&figures.case.name))?;
        let against = figures
            .against_first_cell
            .map(|ratio| format!("against {}: {}, at {ratio}", run.header.cells[0].name, ratio.verdict.name()));
        for remark in
            figures.details().into_iter().chain(against).chain(figures.bounds.iter().map(Judgement::to_string))
        {
            writeln!(out, "{:41}{}", "", style(printable(&remark)).dim())?;
        }
    }
    Ok(())
}
