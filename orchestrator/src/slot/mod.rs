//! A slot: a small process between the runner and the programs that it runs, one at a time.
//!
//! The slot is a subreaper in a session of its own, so every process that a test starts stays its descendant. It enforces
//! the limits, writes the logs, and replies only when none of the test's processes is left. When its pipe from the
//! runner closes, however the runner ended, it kills them all and exits. A test's output passes through the runner
//! only if it is shown live.

mod attach;
mod capture;
mod dump;
mod examine;
mod family;
mod launch;
mod patterns;
pub mod protocol;
mod supervise;
mod surroundings;
mod templates;
mod terminal;
pub mod tree;

use std::ffi::CString;
use std::io::BufRead;
use std::os::fd::AsFd;

use nix::sys::prctl;
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};

pub use self::capture::Log;
use self::protocol::{Message, SlotFault};
pub use self::templates::LONGEST_DELAY;
use self::templates::Templates;
use crate::error::{Exit, IoContext, Result};

/// The hidden subcommand that makes this program a slot.
pub const SUBCOMMAND: &str = "internal-slot";

/// Not the runner's name, so that killing the runner by name leaves the slots to clean up.
pub const PROCESS_NAME: &str = "stress-slot";

pub fn serve() -> Result<Exit> {
    let child_exits = become_supervisor().cannot_do("set up a slot")?;
    let requests = std::io::stdin();
    let mut templates = Templates::default();
    for line in requests.lock().lines() {
        // A line that is cut short means that the runner died while writing it.
        let Ok((launch, observation)) = serde_json::from_str(&line.cannot_do("read from the runner")?) else { break };
        let outcome = supervise::run(&launch, &observation, requests.as_fd(), &child_exits, &mut templates);
        let Some(outcome) = outcome.transpose() else { break };
        if Message::Reply(Box::new(outcome.map_err(|error| SlotFault(error.to_string())))).send(&[]).is_err() {
            break;
        }
    }
    Ok(Exit::Success)
}

fn become_supervisor() -> nix::Result<SignalFd> {
    // Only the runner decides when a slot ends.
    SigSet::all().thread_block()?;
    prctl::set_name(&CString::new(PROCESS_NAME).expect("the name holds no NUL"))?;
    nix::unistd::setsid()?;
    prctl::set_child_subreaper(true)?;
    SignalFd::with_flags(&SigSet::from(Signal::SIGCHLD), SfdFlags::SFD_CLOEXEC | SfdFlags::SFD_NONBLOCK)
}
