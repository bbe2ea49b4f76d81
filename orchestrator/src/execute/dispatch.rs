//! The run's main loop: starts what fits, records what ends, and decides when to stop.

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::admission::{Admission, HOST_POLL, Next};
use super::reserve::Reserve;
use super::stop::StopSignals;
use super::work::{self, Work};
use crate::attempt::slot_handle::{self, SlotHandle};
use crate::attempt::{Context, Order, disk};
use crate::error::{IoContext, Result};
use crate::report::progress::Progress;
use crate::report::text::printable;
use crate::schedule::{Machine, Reservation};
use crate::store::{Attempt, Entry, Journal, Stop, Turn};
use crate::units;

struct Job {
    work: usize,
    turn: Turn,
    /// A case's next round is queued when this one starts, so rounds run in parallel and the queue stays short.
    leads_to_next_round: bool,
}

struct Ended {
    job: Job,
    /// If it started on an idle runner, how many jobs had started by then.
    alone_since: Option<u64>,
    reservation: Reservation,
    slot: SlotHandle,
    /// None if it was stopped.
    attempt: Result<Option<Attempt>>,
}

pub struct Dispatcher<'a> {
    context: Arc<Context>,
    works: Vec<Work>,
    admission: Admission<Job>,
    has_waited_for_host: bool,
    journal: &'a mut Journal,
    reserve: Reserve,
    progress: Progress,
    starts: u64,
    running: JoinSet<Ended>,
    idle_slots: Vec<SlotHandle>,
    stopping: watch::Sender<bool>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(
        context: Arc<Context>,
        works: Vec<Work>,
        machine: Machine,
        journal: &'a mut Journal,
        progress: Progress,
    ) -> Result<Self> {
        slot_handle::adopt_orphans()?;
        if context.settings.conduct.live {
            progress.hide_bar();
        }
        Ok(Dispatcher {
            reserve: Reserve::open(&context.folder)?,
            starts: 0,
            context,
            works,
            admission: Admission::new(machine)?,
            has_waited_for_host: false,
            journal,
            progress,
            running: JoinSet::new(),
            idle_slots: Vec::new(),
            stopping: watch::Sender::new(false),
        })
    }

    /// No test's process is left when this returns.
    pub async fn run(mut self, signals: &mut StopSignals) -> Result<Stop> {
        let mut stop = self.dispatch(signals).await;
        self.stopping.send_replace(true);
        while let Some(ended) = self.running.join_next().await {
            let recorded = ended.cannot_do("run a test").and_then(|ended| self.take_back(ended));
            stop = stop.and_then(|stop| recorded.map(|_| stop));
        }
        join_all(self.idle_slots.iter_mut().map(SlotHandle::close)).await;
        stop
    }

    async fn dispatch(&mut self, signals: &mut StopSignals) -> Result<Stop> {
        self.progress.begin(work::rounds_left(&self.works, &self.context.settings));
        for work in 0..self.works.len() {
            if let Some(stop) = self.enter(work)? {
                return Ok(stop);
            }
        }
        while self.admission.scheduler.has_waiting() || !self.running.is_empty() {
            let held_up_by_host = self.start_what_fits()?;
            tokio::select! {
                biased;
                stop = signals.next() => return Ok(stop),
                Some(ended) = self.running.join_next() => {
                    if let Some(stop) = self.take_back(ended.cannot_do("run a test")?)? {
                        return Ok(stop);
                    }
                }
                () = tokio::time::sleep(HOST_POLL), if held_up_by_host => {}
            }
        }
        Ok(Stop::Done)
    }

    /// Queues a case's next round. One that did not build gets its verdict at once.
    fn enter(&mut self, index: usize) -> Result<Option<Stop>> {
        let work = &mut self.works[index];
        let Some(turn) = work.next_round(&self.context.settings) else { return Ok(None) };
        if let Err(messages) = &work.build {
            let attempt = self.context.unbuilt(&work.case, turn, work.fingerprint.clone(), messages)?;
            return self.record(index, attempt);
        }
        self.admission.scheduler.push(Job { work: index, turn, leads_to_next_round: true }, work.demand.clone());
        Ok(None)
    }

    /// Says whether another runner may be what keeps the next job waiting.
    fn start_what_fits(&mut self) -> Result<bool> {
        loop {
            match self.admission.admit()? {
                Next::Start(job, reservation) => self.start(job, reservation)?,
                Next::Nothing => return Ok(false),
                Next::HeldUpByHost => break,
            }
        }
        if self.admission.scheduler.is_idle() && !std::mem::replace(&mut self.has_waited_for_host, true) {
            self.progress.say("Waiting for another stressctl on this host to free its CPUs");
        }
        Ok(true)
    }

    fn start(&mut self, job: Job, reservation: Reservation) -> Result<()> {
        self.reserve.top_up();
        self.journal.append([Entry::Started { turn: job.turn.clone(), at_ms: units::now_ms() }])?;
        self.progress.started(&job.turn);
        let work = &self.works[job.work];
        let order = Order {
            context: self.context.clone(),
            case: work.case.clone(),
            built: work.build.clone().expect("only what was built is queued"),
            fingerprint: work.fingerprint.clone(),
            turn: job.turn.clone(),
            placement: reservation.placement.clone(),
        };
        let mut slot = self.idle_slots.pop().unwrap_or_else(|| SlotHandle::new(self.stopping.subscribe()));
        self.starts += 1;
        let alone_since = self.running.is_empty().then_some(self.starts);
        if job.leads_to_next_round {
            self.enter(job.work)?;
        }
        self.running.spawn(async move {
            let attempt = crate::execute::carry_out(order, &mut slot).await;
            Ended { job, alone_since, reservation, slot, attempt }
        });
        Ok(())
    }

    fn take_back(&mut self, ended: Ended) -> Result<Option<Stop>> {
        self.idle_slots.push(ended.slot);
        self.admission.release(&ended.reservation)?;
        let had_company = ended.alone_since != Some(self.starts);
        if had_company && disk::ran_out_of_space(&self.context.folder, &ended.attempt) {
            self.try_alone(ended.job);
            return Ok(None);
        }
        ended.attempt?.map_or(Ok(None), |attempt| self.record(ended.job.work, attempt))
    }

    /// Of the tests that met a full disk together, the one that filled it is the one that does so again by itself.
    fn try_alone(&mut self, job: Job) {
        self.progress.say(&format!("The disk is full; {} will run again, alone", printable(&job.turn.case)));
        let mut demand = self.works[job.work].demand.clone();
        demand.resources.exclusive = true;
        self.admission.scheduler.push_front(Job { leads_to_next_round: false, ..job }, demand);
    }

    fn record(&mut self, index: usize, attempt: Attempt) -> Result<Option<Stop>> {
        let work = &mut self.works[index];
        let (retry, stop) = work.record(attempt, &self.context, self.journal, &mut self.progress)?;
        if let Some(turn) = retry {
            self.admission.scheduler.push(Job { work: index, turn, leads_to_next_round: false }, work.demand.clone());
        }
        Ok(stop)
    }
}
