//! Finds the smallest source of a generated program.

use hunt_program::{Grain, Program};

use super::{Candidate, Reducer};
use crate::files;
use crate::hunt::lab::{Halt, TIMEOUT_MS};
use crate::store::Status;
use crate::units::count;

/// While a hang is reduced, a run may take this many times as long as the reference does, and at least so long.
const HANG_FACTOR: f64 = 50.0;
const SHORTEST_HANG_MS: u64 = 2000;

impl Reducer<'_> {
    /// Goes over the program until no change at any place keeps the failure.
    pub(super) async fn shrink_source(&mut self) -> Result<(), Halt> {
        let mut tried = std::collections::HashSet::new();
        let mut has_shrunk = self.best.program.is_some();
        while std::mem::take(&mut has_shrunk) {
            for grain in Grain::ALL {
                let mut place = 0;
                while let Some(programs) = self.best.program.as_ref().and_then(|best| best.simpler(grain, place)) {
                    let mut is_adopted = false;
                    for program in programs {
                        is_adopted = is_adopted || tried.insert(program.source()) && self.try_program(program).await?;
                    }
                    has_shrunk |= is_adopted;
                    place += usize::from(!is_adopted);
                }
            }
        }
        Ok(())
    }

    /// It has a checksum of its own, which the reference must give twice.
    async fn try_program(&mut self, program: Program) -> Result<bool, Halt> {
        let built = match self.lab.compile(std::slice::from_ref(&program), &self.best.cell, &self.best.built).await {
            // javac has bugs too.
            Err(Halt::Unfit(_)) => return Ok(false),
            compiled => compiled?,
        };
        let lines = [&program, self.best.program.as_ref().unwrap_or(&program)].map(|it| it.source().lines().count());
        let mut candidate = Candidate { built: built.clone(), program: Some(program), ..self.best.clone() };
        let origin = candidate.test.origin.clone().filter(|origin| origin.expected.is_some());
        let mut expected = None;
        if let Some(origin) = &origin {
            let (checksum, duration_ms) =
                origin.consult_reference(&mut self.lab, &self.cell, &built, TIMEOUT_MS).await?;
            expected = checksum;
            candidate.test.steps[0].args = checksum.iter().map(i64::to_string).collect();
            if self.signature.status == Status::Timeout {
                let limit_ms = SHORTEST_HANG_MS.max((duration_ms * HANG_FACTOR) as u64);
                candidate.test.timeout_ms = candidate.test.timeout_ms.map(|old| old.min(limit_ms));
            }
        }
        let mut is_adopted = expected.is_some() == origin.is_some() && self.fails(&candidate).await?;
        if let Some(origin) = origin
            && is_adopted
        {
            is_adopted = origin.consult_reference(&mut self.lab, &self.cell, &built, TIMEOUT_MS).await?.0 == expected;
        }
        if !is_adopted {
            built.classes.iter().for_each(|folder| _ = files::remove_tree(folder));
            return Ok(false);
        }
        self.best = candidate;
        if lines[0] < lines[1] {
            (self.say)(&format!("Down to {}", count(lines[0], "line")));
        }
        Ok(true)
    }
}
