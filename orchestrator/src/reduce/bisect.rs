//! Finds the first bad build in an ordered list.

use std::fmt;

use super::{Candidate, Reducer};
use crate::hunt::lab::Halt;
use crate::vm::{Cell, Vm};

/// A bad build that is taken for a good one gives a wrong answer, so each gets this many times a candidate's trials.
const CARE: u32 = 2;

/// Builds by their names.
pub struct Bisection {
    first_bad: Option<String>,
    last_good: Option<String>,
    /// Those between the two, which fail in another way.
    untestable: Vec<String>,
}

impl Reducer<'_> {
    pub(super) async fn bisect(&mut self, builds: &[Vm]) -> Result<Bisection, Halt> {
        // The builds that are still in doubt. The last is tried first, since it may be mended already.
        let mut open: Vec<usize> = (0..builds.len()).collect();
        let (mut good, mut bad) = (None, None);
        while !open.is_empty() {
            let at = if bad.is_none() { open.len() - 1 } else { open.len() / 2 };
            let verdict = self.is_bad(&builds[open[at]]).await?;
            let word = verdict.map_or("fails in another way", |is_bad| if is_bad { "is bad" } else { "is good" });
            (self.say)(&format!("The build {} {word}", builds[open[at]].name));
            match verdict {
                Some(true) => bad = open.drain(at..).next(),
                Some(false) => good = open.drain(..=at).next_back(),
                None => _ = open.remove(at),
            }
        }
        let name = |index: usize| builds[index].name.clone();
        let between = good.map_or(0, |good| good + 1)..bad.unwrap_or(builds.len());
        Ok(Bisection { first_bad: bad.map(name), last_good: good.map(name), untestable: between.map(name).collect() })
    }

    /// None if it only fails in other ways.
    pub(super) async fn is_bad(&mut self, build: &Vm) -> Result<Option<bool>, Halt> {
        let candidate = Candidate { cell: Cell { vm: build.clone(), ..self.best.cell.clone() }, ..self.best.clone() };
        let mut has_passed = false;
        for _ in 0..self.trials.unwrap_or(1) * CARE {
            let (signature, _) = self.observe(&candidate).await?;
            if signature.resembles(&self.signature) {
                return Ok(Some(true));
            }
            has_passed |= !signature.status.is_failure();
        }
        Ok(has_passed.then_some(false))
    }
}

impl fmt::Display for Bisection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.first_bad, &self.last_good) {
            (Some(bad), Some(good)) => write!(f, "The first bad build is {bad}, and the last good one {good}")?,
            (Some(bad), None) => write!(f, "The first bad build is {bad}, and none before it is good")?,
            (None, Some(good)) => write!(f, "There is no first bad build: {good} is good")?,
            (None, None) => write!(f, "There is no first bad build")?,
        }
        match &self.untestable[..] {
            [] => Ok(()),
            others => write!(f, "; these fail in another way: {}", others.join(", ")),
        }
    }
}
