//! Writes a run's reports again while it goes on, so that those of a live or killed run show its failures.
//!
//! Writing takes seconds for a large run, and the tests need the CPUs. So each pause is a multiple of what the last
//! write took, and only a failure is worth a short one.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::store::{Journal, Run, Status};

const BEFORE_FAILURE: Pause = Pause { least: Duration::from_millis(250), in_writes: 20 };
const BEFORE_PASS: Pause = Pause { least: Duration::from_secs(60), in_writes: 200 };

struct Pause {
    least: Duration,
    in_writes: u32,
}

enum Event {
    Attempt(Status),
    End,
}

/// Dropping it waits for a write that is under way, which could otherwise replace the final reports.
pub struct Refresher {
    events: Sender<Event>,
    thread: Option<JoinHandle<()>>,
}

impl Refresher {
    pub fn start(journal: &mut Journal, folder: &Path) -> Refresher {
        let (events, received) = mpsc::channel();
        let (attempts, folder) = (events.clone(), folder.to_owned());
        journal.on_attempt(move |status| _ = attempts.send(Event::Attempt(status)));
        Refresher { events, thread: Some(std::thread::spawn(move || refresh(folder, received))) }
    }
}

impl Drop for Refresher {
    fn drop(&mut self) {
        let _ = self.events.send(Event::End);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn refresh(folder: PathBuf, events: Receiver<Event>) {
    let (mut written, mut cost) = (Instant::now(), Duration::ZERO);
    let mut due: Option<Instant> = None;
    loop {
        let wait = due.map_or(Duration::MAX, |due| due.saturating_duration_since(Instant::now()));
        match events.recv_timeout(wait) {
            Ok(Event::Attempt(status)) => {
                let pause = if status.is_failure() { BEFORE_FAILURE } else { BEFORE_PASS };
                let wanted = written + pause.least.max(cost * pause.in_writes);
                due = Some(due.map_or(wanted, |due| due.min(wanted)));
            }
            Ok(Event::End) | Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                let start = Instant::now();
                // The write at the run's end reports an error that lasts.
                let _ = Run::load(&folder).and_then(|run| super::write_all(&run));
                (written, cost, due) = (Instant::now(), start.elapsed(), None);
            }
        }
    }
}
