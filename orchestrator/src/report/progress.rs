//! Live progress on standard error: a line for each attempt, above a bar when that is a terminal.

use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::summary::label;
use super::text::printable;
use crate::store::{Attempt, Turn};
use crate::units::{count, show_millis};

const NAMES_IN_BAR: usize = 4;

pub struct Progress {
    bar: ProgressBar,
    running: Vec<Turn>,
    failures: usize,
    has_rounds: bool,
}

impl Progress {
    pub fn new(has_rounds: bool) -> Progress {
        let style = ProgressStyle::with_template("{spinner} {elapsed_precise} {bar:24.cyan/blue} {prefix} {wide_msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("a valid template").progress_chars("=> "));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Progress { bar, running: Vec::new(), failures: 0, has_rounds }
    }

    /// A closed standard error does not stop a run.
    pub fn say(&self, line: &str) {
        self.voice()(line);
    }

    /// Says things from other tasks.
    pub fn voice(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let bar = self.bar.clone();
        move |line| bar.suspend(|| _ = std::io::stderr().write_all(format!("{line}\n").as_bytes()))
    }

    /// Leaves the terminal to the tests' own output.
    pub fn hide_bar(&self) {
        self.bar.finish_and_clear();
        self.bar.set_draw_target(ProgressDrawTarget::hidden());
    }

    pub fn compiled(&self, done: usize, total: usize) {
        if done == 0 && total > 0 {
            self.say(&format!("Compiling {}", count(total, "test program")));
        }
        self.bar.set_length(total.max(1) as u64);
        self.bar.set_position(done as u64);
        self.bar.set_prefix(format!("{done}/{total} compiled"));
    }

    /// `rounds` is None if they go on until one fails.
    pub fn begin(&self, rounds: Option<u64>) {
        self.bar.set_position(0);
        rounds.map_or_else(|| self.bar.unset_length(), |rounds| self.bar.set_length(rounds));
        self.redraw();
    }

    pub fn started(&mut self, turn: &Turn) {
        self.running.push(turn.clone());
        self.redraw();
    }

    pub fn finished(&mut self, attempt: &Attempt, settles_round: bool) {
        self.running.retain(|turn| *turn != attempt.turn);
        self.failures += usize::from(settles_round && attempt.status.is_failure());
        self.bar.inc(settles_round.into());
        self.show(attempt);
    }

    /// A failure that a hunt has come upon, beside its planned rounds.
    pub fn found(&mut self, attempt: &Attempt) {
        self.failures += 1;
        self.show(attempt);
    }

    fn show(&self, attempt: &Attempt) {
        let Turn { case, round, retry } = &attempt.turn;
        let mut text = case.clone();
        text.extend(self.has_rounds.then(|| format!(" (round {round})")));
        text.extend((*retry > 0).then(|| format!(" (retry {retry})")));
        text.extend(attempt.reason.iter().flat_map(|reason| reason.lines().take(1)).map(|line| format!(": {line}")));
        let (status, time) = (label(attempt.status).for_stderr(), show_millis(attempt.duration_ms));
        self.say(&format!("[{:>7}] {status:>7} {time:>8}  {}", self.position(), printable(&text)));
        self.redraw();
    }

    fn position(&self) -> String {
        let total = self.bar.length().map(|total| format!("/{total}"));
        format!("{}{}", self.bar.position(), total.unwrap_or_default())
    }

    fn redraw(&self) {
        let names: Vec<_> = self.running.iter().take(NAMES_IN_BAR).map(|turn| turn.case.as_str()).collect();
        self.bar.set_prefix(format!("{}, {} failed, {} running", self.position(), self.failures, self.running.len()));
        self.bar.set_message(printable(&names.join(", ")));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
