//! The agent: offers a host to every run on the server, and runs their jobs as a local run would.
//!
//! One loop holds all state. Whatever waits for the server or for a test is a task, which ends in an [`Event`], so
//! nothing keeps the loop from renewing leases.

mod depot;
mod installation;
mod job;
mod lease;
mod prepare;
mod pull;
mod report;
mod served;
mod survey;

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use stressctl_cluster::{Access, Call, Link};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, timeout};

use self::depot::Depot;
use self::job::{Key, Ran};
use self::lease::Lease;
use self::prepare::Prepared;
use self::pull::Answered;
use self::served::Served;
use super::Offer;
use super::wire::{Notice, Presence, Readiness, VERSION};
use crate::attempt::slot_handle::{self, SlotHandle};
use crate::error::{Error, Exit, IoContext, Result};
use crate::execute::Termination;
use crate::execute::admission::{Admission, Next};
use crate::report::text::printable;
use crate::units;

const TICK: Duration = Duration::from_millis(200);

/// How long a server that is connected may fail a request.
const PATIENCE: Duration = Duration::from_secs(60);

/// How long an agent that is stopping waits for the server to take its jobs back.
const FAREWELL: Duration = Duration::from_secs(5);

enum Event {
    /// The runs on the server, and those of them that are new to us. None if the server did not answer.
    Surveyed(Option<(Vec<String>, Vec<Served>)>),
    /// None if the run has ended.
    Prepared(String, Option<Result<Prepared>>),
    Answered(Box<Answered>),
    Ran(Box<Ran>),
    Settled(Option<Key>),
}

struct Agent {
    id: String,
    link: Link,
    offer: Arc<Offer>,
    depot: Arc<Depot>,
    admission: Admission<Arc<Lease>>,
    idle_slots: Vec<SlotHandle>,
    tasks: JoinSet<Event>,
    runs: HashMap<String, Served>,
    run_names: watch::Sender<Vec<String>>,
    /// The jobs that wait, run or are being reported.
    held: HashMap<Key, Arc<Lease>>,
    /// The tasks that a drain must wait for: requests to queues, and last words on jobs.
    unanswered: usize,
    unsettled: usize,
    /// Whether we wait for an answer that decides whose turn it is.
    is_choosing: bool,
    accounted: Instant,
    least_usage: f64,
    is_surveying: bool,
    next_survey: Instant,
    was_up: bool,
    is_draining: bool,
    stopped_at: Option<Instant>,
    /// Why this host can do no more work.
    fault: Option<Error>,
}

/// Works until SIGTERM or SIGHUP has drained it, or SIGINT has stopped it.
pub async fn serve(access: &Access, offer: Offer) -> Result<Exit> {
    slot_handle::adopt_orphans()?;
    let mut agent = Agent {
        id: format!("{:016x}", fastrand::u64(..)),
        link: Link::open(access, PATIENCE).await?.speaking(log),
        depot: Arc::new(Depot::open()?),
        admission: Admission::new(offer.machine.clone())?,
        offer: Arc::new(offer),
        idle_slots: Vec::new(),
        tasks: JoinSet::new(),
        runs: HashMap::new(),
        run_names: watch::Sender::default(),
        held: HashMap::new(),
        unanswered: 0,
        unsettled: 0,
        is_choosing: false,
        accounted: Instant::now(),
        least_usage: 0.0,
        is_surveying: false,
        next_survey: Instant::now(),
        was_up: true,
        is_draining: false,
        stopped_at: None,
        fault: None,
    };
    agent.work(access).await?;
    agent.leave().await
}

fn log(line: &str) {
    let line = format!("{} {}\n", units::show_instant(units::now_ms()), printable(line));
    let _ = std::io::stderr().write_all(line.as_bytes());
}

impl Agent {
    async fn work(&mut self, access: &Access) -> Result<()> {
        let mut terminate = Termination::listen()?;
        let mut interrupt = signal(SignalKind::interrupt()).cannot_do("handle signals")?;
        let mut changes = self.link.changes_of_runs().await?;
        let mut roll_calls = self.link.roll_calls().await?;
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut connections = self.link.connections();
        access.check_servers_need_a_login().await?;
        if let Some(warning) = access.warning(&self.link) {
            log(&format!("Warning: {warning}"));
        }
        log(&format!("{} is ready, with {}", self.offer.name, units::count(self.offer.machine.jobs, "CPU")));
        while !self.has_left() {
            tokio::select! {
                () = terminate.recv() => if self.is_draining { self.stop() } else { self.drain() },
                _ = interrupt.recv() => self.stop(),
                Some(_) = changes.next() => self.next_survey = Instant::now(),
                Some(call) = roll_calls.next() => self.answer_roll_call(call).await,
                Some(event) = self.tasks.join_next() => self.handle(event.cannot_do("run a job")?)?,
                _ = ticks.tick() => self.account(),
            }
            // A server may come back with another configuration.
            if std::mem::replace(&mut connections, self.link.connections()) != connections {
                access.check_servers_need_a_login().await?;
            }
            self.survey();
            self.prepare();
            self.beat().await;
            while let Next::Start(lease, reservation) = self.admission.admit()? {
                self.start(lease, reservation)?;
            }
            self.pull()?;
        }
        Ok(())
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        self.account();
        match event {
            Event::Surveyed(found) => {
                self.is_surveying = false;
                if let Some((names, new)) = found {
                    self.update_runs(names, new);
                }
            }
            Event::Prepared(run, prepared) => self.note_prepared(&run, prepared),
            Event::Answered(answer) => self.note_answer(*answer)?,
            Event::Ran(ran) => self.finish(*ran)?,
            Event::Settled(held) => {
                self.unsettled -= 1;
                held.and_then(|key| self.held.remove(&key));
            }
        }
        Ok(())
    }

    /// Renews the leases that are due, and tells each submitter that we are here.
    async fn beat(&mut self) {
        let (now, is_up, is_leaving) = (Instant::now(), self.link.is_up(), self.is_leaving());
        if std::mem::replace(&mut self.was_up, is_up) != is_up {
            log(if is_up { "The server is back" } else { "The server is out of reach; running tests go on" });
        }
        for (name, run) in self.runs.iter_mut().filter(|(_, run)| is_up && run.next_beat <= now) {
            run.next_beat = now + run.beat;
            for lease in self.held.values().filter(|lease| lease.channel.name == *name) {
                lease.renew().await;
            }
            let has_jobs = self.held.keys().any(|(held, _)| held == name);
            let presence = Presence {
                id: self.id.clone(),
                name: self.offer.name.clone(),
                version: VERSION.to_owned(),
                jobs: self.offer.machine.jobs,
                readiness: if is_leaving && !has_jobs { Readiness::Leaving } else { run.readiness() },
            };
            run.channel.tell_submitter(&Notice::Present(presence)).await;
        }
    }

    async fn answer_roll_call(&self, call: Call) {
        let running = self.held.values().map(|lease| lease.job.turn.case.clone()).collect();
        self.link.answer(&call, &self.offer.member(self.is_leaving(), running)).await;
    }

    fn drain(&mut self) {
        log(&format!("Draining: {} to finish; a second signal hands them back", units::count(self.held.len(), "test")));
        self.is_draining = true;
    }

    fn stop(&mut self) {
        self.stopped_at.get_or_insert_with(Instant::now);
        self.runs.values().for_each(|run| _ = run.stopping.send_replace(true));
    }

    fn is_leaving(&self) -> bool {
        self.is_draining || self.stopped_at.is_some() || self.fault.is_some()
    }

    fn has_left(&self) -> bool {
        let owes_nothing = self.held.is_empty() && self.unanswered + self.unsettled == 0;
        self.is_leaving() && owes_nothing || self.stopped_at.is_some_and(|at| at.elapsed() > FAREWELL)
    }

    async fn leave(mut self) -> Result<Exit> {
        self.runs.values_mut().for_each(|run| run.next_beat = Instant::now());
        self.beat().await;
        let _ = timeout(FAREWELL, self.link.flush()).await;
        join_all(self.idle_slots.iter_mut().map(SlotHandle::close)).await;
        log(&format!("{} has left", self.offer.name));
        self.fault.map_or(Ok(if self.stopped_at.is_some() { Exit::Interrupted } else { Exit::Success }), Err)
    }
}
