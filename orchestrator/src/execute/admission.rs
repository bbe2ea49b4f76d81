//! Lets jobs start: when the scheduler has room for them, and no other runner on the host is in the way.

use std::time::Duration;

use super::HostLock;
use crate::error::Result;
use crate::schedule::{Demand, Machine, Pin, Reservation, Scheduler};

/// How often to look again while another runner on the host is in the way, since no event tells when it is done.
pub const HOST_POLL: Duration = Duration::from_millis(25);

pub struct Admission<J> {
    pub scheduler: Scheduler<J>,
    /// The CPUs that another runner's tests could own, if that matters to ours.
    contested_cpus: Vec<usize>,
    host: HostLock,
}

pub enum Next<J> {
    Start(J, Reservation),
    /// No job waits, or one of ours must end first.
    Nothing,
    HeldUpByHost,
}

impl<J> Admission<J> {
    pub fn new(machine: Machine) -> Result<Self> {
        let cpus = machine.topology.nodes.iter().flat_map(|node| node.cpus());
        let contested_cpus = cpus.filter(|_| machine.pin == Pin::Core).collect();
        Ok(Admission { scheduler: Scheduler::new(machine), contested_cpus, host: HostLock::open()? })
    }

    pub fn admit(&mut self) -> Result<Next<J>> {
        if !self.scheduler.has_waiting() || self.scheduler.is_full() {
            return Ok(Next::Nothing);
        }
        let foreign = self.host.foreign_cpus(&self.contested_cpus)?;
        match self.scheduler.offer(&foreign) {
            Some(offer) if self.host.try_admit(&offer.reservation)? => {
                let (job, reservation) = self.scheduler.accept(offer);
                Ok(Next::Start(job, reservation))
            }
            None if foreign.is_empty() => Ok(Next::Nothing),
            _ if self.scheduler.is_idle() => self.host.take_turn().map(|_| Next::HeldUpByHost),
            _ => Ok(Next::HeldUpByHost),
        }
    }

    /// Whether a job would fit now, with none waiting ahead of it.
    pub fn has_room_for(&self, demand: &Demand) -> Result<bool> {
        let foreign = self.host.foreign_cpus(&self.contested_cpus)?;
        Ok(!self.scheduler.has_waiting() && self.scheduler.fits(demand, &foreign))
    }

    pub fn release(&mut self, reservation: &Reservation) -> Result<()> {
        self.scheduler.release(reservation);
        self.host.release(reservation, self.scheduler.is_idle())
    }
}
