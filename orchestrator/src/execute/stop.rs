//! What ends a run from outside: a signal, or its time budget.

use std::time::Duration;

use nix::libc;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::Instant;

use crate::error::{IoContext, Result};
use crate::store::Stop;
use crate::units;

pub struct StopSignals {
    interrupt: Signal,
    terminate: Signal,
    deadline: Instant,
}

impl StopSignals {
    pub fn listen(budget_ms: Option<u64>) -> Result<StopSignals> {
        let listen = |number| signal(SignalKind::from_raw(number)).cannot_do("handle signals");
        // With a handler in place, a write past `ulimit -f` is an error that we can report.
        drop(listen(libc::SIGXFSZ)?);
        let deadline = Instant::now() + budget_ms.map_or(units::LONGEST, Duration::from_millis);
        Ok(StopSignals { interrupt: listen(libc::SIGINT)?, terminate: listen(libc::SIGTERM)?, deadline })
    }

    pub async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.interrupt.recv() => Stop::Interrupted,
            _ = self.terminate.recv() => Stop::Interrupted,
            () = tokio::time::sleep_until(self.deadline) => Stop::Budget,
        }
    }
}
