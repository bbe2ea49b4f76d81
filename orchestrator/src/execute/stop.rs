//! What ends a run from outside: a signal, or its time budget.

use std::time::Duration;

use nix::libc::{self, c_int};
use procfs::process::Process;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::Instant;

use crate::error::{IoContext, Result};
use crate::store::Stop;
use crate::units;

pub struct StopSignals {
    interrupt: Signal,
    terminate: Termination,
    deadline: Instant,
}

/// A request to end in good order: SIGTERM, or the SIGHUP of a terminal that has closed.
pub struct Termination {
    terminate: Signal,
    /// None under `nohup`, which asks us to outlive the terminal.
    hangup: Option<Signal>,
}

impl Termination {
    pub fn listen() -> Result<Termination> {
        let hangup = if is_ignored(libc::SIGHUP)? { None } else { Some(listen(libc::SIGHUP)?) };
        Ok(Termination { terminate: listen(libc::SIGTERM)?, hangup })
    }

    pub async fn recv(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            Some(()) = async { self.hangup.as_mut()?.recv().await } => {}
        }
    }
}

fn listen(number: c_int) -> Result<Signal> {
    signal(SignalKind::from_raw(number)).cannot_do("handle signals")
}

fn is_ignored(number: c_int) -> Result<bool> {
    let status = Process::myself().and_then(|us| us.status()).map_err(std::io::Error::other);
    Ok(status.cannot_do("read how signals are handled")?.sigign & (1 << (number - 1)) != 0)
}

impl StopSignals {
    pub fn listen(budget_ms: Option<u64>) -> Result<StopSignals> {
        // With a handler in place, a write past `ulimit -f` is an error that we can report.
        drop(listen(libc::SIGXFSZ)?);
        let deadline = Instant::now() + budget_ms.map_or(units::LONGEST, Duration::from_millis);
        Ok(StopSignals { interrupt: listen(libc::SIGINT)?, terminate: Termination::listen()?, deadline })
    }

    pub async fn next(&mut self) -> Stop {
        tokio::select! {
            _ = self.interrupt.recv() => Stop::Interrupted,
            () = self.terminate.recv() => Stop::Interrupted,
            () = tokio::time::sleep_until(self.deadline) => Stop::Budget,
        }
    }
}
