//! Decides which test starts next, and where.
//!
//! The [`Scheduler`] is a pure function of the topology, the reservations and the order of the queue: it does no I/O and
//! reads no clock. It never reserves more than the machine has, and a waiting job is overtaken a bounded number of times.

mod affinity;
mod ledger;
mod machine;
pub mod numa;
#[cfg(test)]
mod simulation;
mod topology;

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

pub use self::affinity::CpuMask;
use self::ledger::Ledger;
pub use self::ledger::Reservation;
pub use self::machine::*;
pub use self::topology::{Node, Topology, show_list};

/// How far down the queue to look for a job that fits while the first one waits.
const LOOKAHEAD: usize = 64;

pub struct Scheduler<J> {
    ledger: Ledger,
    queue: VecDeque<(J, Demand)>,
    /// How often the job at the head of the queue has been overtaken.
    overtaken: usize,
}

/// A job that fits now. It starts only if it is passed to [`Scheduler::accept`] before anything else changes.
pub struct Offer {
    position: usize,
    pub reservation: Reservation,
}

/// The key that sorts jobs into the order in which they should be queued.
///
/// Exclusive jobs come first, while the machine is empty anyway. They keep the plan's order, which puts a benchmark's
/// cells side by side: a ratio of scores taken minutes apart measures the machine's drift. Then come the longest, so
/// that the run does not end on one straggler; a job that has never run may be the longest of all.
pub fn priority(demand: &Demand, expected_ms: Option<f64>) -> impl Ord + use<> {
    let exclusive = demand.resources.exclusive;
    let length = if exclusive { 0 } else { expected_ms.map_or(u64::MAX, |millis| millis as u64) };
    Reverse((exclusive, length))
}

impl<J> Scheduler<J> {
    pub fn new(machine: Machine) -> Self {
        Scheduler { ledger: Ledger::new(machine), queue: VecDeque::new(), overtaken: 0 }
    }

    pub fn push(&mut self, job: J, demand: Demand) {
        self.queue.push_back((job, demand));
    }

    /// Ahead of all that wait.
    pub fn push_front(&mut self, job: J, demand: Demand) {
        self.queue.push_front((job, demand));
    }

    pub fn has_waiting(&self) -> bool {
        !self.queue.is_empty()
    }

    pub fn is_idle(&self) -> bool {
        self.ledger.is_idle()
    }

    pub fn is_full(&self) -> bool {
        self.ledger.is_full()
    }

    pub fn fits(&self, demand: &Demand, foreign: &BTreeSet<usize>) -> bool {
        self.ledger.fit(demand, foreign).is_some()
    }

    /// The first job that fits, among those that may go ahead of the head of the queue. `foreign` are the CPUs that
    /// other runners own.
    pub fn offer(&self, foreign: &BTreeSet<usize>) -> Option<Offer> {
        let (_, head) = self.queue.front()?;
        let may_overtake = !head.resources.exclusive && self.overtaken < self.ledger.capacity();
        let mut candidates = self.queue.iter().take(if may_overtake { LOOKAHEAD } else { 1 }).enumerate();
        candidates.find_map(|(position, (_, demand))| {
            Some(Offer { position, reservation: self.ledger.fit(demand, foreign)? })
        })
    }

    pub fn accept(&mut self, offer: Offer) -> (J, Reservation) {
        self.overtaken = if offer.position == 0 { 0 } else { self.overtaken + 1 };
        self.ledger.take(&offer.reservation);
        let (job, _) = self.queue.remove(offer.position).expect("an offer is of a job in the queue");
        (job, offer.reservation)
    }

    pub fn release(&mut self, reservation: &Reservation) {
        self.ledger.give_back(reservation);
    }
}
