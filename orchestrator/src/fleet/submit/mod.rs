//! The submitter: keeps a run's queues filled, and records the first report of each attempt.
//!
//! A report is acknowledged only once it is in the journal. The run is done when each attempt has one, whatever the
//! stream still holds.

mod backlog;
mod needs;
mod record;
mod roots;
mod roster;
mod setup;
mod supply;
mod upload;

use std::collections::{BTreeMap, HashMap};
use std::io::BufReader;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use stressctl_cluster::{Access, Call, Channel, Delivery, Parcel, REPORTS, RunStream, queue_name};
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use self::backlog::Backlog;
pub use self::needs::defer_to_agents;
use self::record::Recorder;
use self::roster::{Outlook, Roster};
use self::setup::Setup;
use self::supply::Supplier;
use self::upload::Uploaded;
use super::error::FleetError;
use super::wire::{Answer, MOST_DELIVERIES, Notice, Presence, Readiness, Report, Suite, VERSION};
use crate::attempt::Context;
use crate::error::{Error, IoContext, Result};
use crate::execute::work::{self, Work};
use crate::report::progress::Progress;
use crate::store::{Journal, Stop};
use crate::units::count;

const TICK: Duration = Duration::from_millis(250);
const MOST_POSTS_IN_FLIGHT: usize = 256;

/// How a run uses a cluster.
pub struct Fleet {
    pub access: Access,
    pub labels: Vec<String>,
    pub lease: Duration,
    /// How long to wait for the server, or for an agent that can run a test.
    pub patience: Duration,
    pub replicas: usize,
}

/// One sitting's work for a fleet.
pub struct Submission<'a> {
    pub fleet: &'a Fleet,
    pub context: Arc<Context>,
    pub works: Vec<Work>,
    pub journal: &'a mut Journal,
    pub progress: Progress,
}

struct Submitter<'a> {
    channel: Arc<Channel>,
    backlog: Backlog,
    /// The queue of each need.
    queues: Vec<usize>,
    roster: Roster,
    /// The agents' answers, by their hashes.
    answers: HashMap<String, Arc<[Answer]>>,
    supplier: Supplier,
    recorder: Recorder<'a>,
    posts: JoinSet<Result<()>>,
}

impl Submission<'_> {
    /// However it ends, the run is taken off the server if that can be reached, which cancels its work on every agent.
    pub async fn run(self, stopped: impl Future<Output = Stop>) -> Result<Stop> {
        let setup = Setup::new(self.fleet, &self.context, &self.works, &self.progress).await?;
        let stop = tokio::select! {
            stop = stopped => Ok(stop),
            stop = self.submit(&setup) => stop,
            lost = setup.link.lost() => Err(lost.into()),
        };
        setup.withdraw().await;
        stop
    }

    async fn submit(self, setup: &Setup<'_>) -> Result<Stop> {
        let Submission { fleet, context, works, journal, progress } = self;
        let settings = &context.settings;
        progress.begin(work::rounds_left(&works, settings));
        let (channel, stream) = setup.create().await?;
        let queues = setup.create_queues(&channel, &stream).await?;
        let Uploaded { inputs, suites } =
            upload::upload(&channel, &works, &setup.needs.suites, settings, &fleet.access).await?;
        let stored = stream.jobs().await?;
        let backlog = Backlog::new(settings.clone(), works, &setup.needs.of_works, inputs, &stored);
        let channel = Arc::new(channel);
        let mut submitter = Submitter {
            supplier: Supplier::new(channel.clone(), setup.builds.clone()),
            channel,
            queues,
            answers: HashMap::new(),
            backlog,
            roster: Roster::new(fleet.lease, fleet.patience),
            recorder: Recorder { context, journal, progress, stop: None },
            posts: JoinSet::new(),
        };
        submitter.recorder.unbuilt(&mut submitter.backlog, &submitter.roster)?;
        submitter.drive(setup, &stream, suites).await
    }
}

impl Submitter<'_> {
    async fn drive(&mut self, setup: &Setup<'_>, stream: &RunStream, suites: Vec<Suite>) -> Result<Stop> {
        let channel = self.channel.clone();
        let mut notices = channel.notices().await?;
        let mut reports = channel.queue(REPORTS).await?.deliveries();
        setup.announce(&channel, suites, &self.queues).await?;
        let mut ticks = tokio::time::interval(TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while self.recorder.stop.is_none() && !self.backlog.is_done() {
            self.post();
            // An agent's notice of a start must be heard before the report that follows it.
            tokio::select! {
                biased;
                Some(posted) = self.posts.join_next() => posted.cannot_do("post a job")??,
                Some(notice) = notices.next() => self.hear(notice).await?,
                _ = ticks.tick() => self.review(stream).await?,
                Some(report) = reports.next() => self.take(report?).await?,
            }
        }
        Ok(self.recorder.stop.take().unwrap_or(Stop::Done))
    }

    /// A queue holds enough to keep its agents busy and no more, since rounds may have no end.
    fn post(&mut self) {
        while self.posts.len() < MOST_POSTS_IN_FLIGHT
            && let Some((id, job)) = self.backlog.next_to_post(|need| 4 * self.roster.capacity(need))
        {
            let (channel, queue) = (self.channel.clone(), queue_name(self.queues[job.need]));
            self.posts.spawn(async move { Ok(channel.send(&queue, &id, Parcel::of(&job)?).await?) });
        }
    }

    async fn hear(&mut self, notice: Call) -> Result<()> {
        match notice.content() {
            Some(Notice::Present(presence)) => {
                let answers = self.answers_of(&presence).await?;
                if let Some(news) = self.roster.hear(presence, answers) {
                    self.recorder.say(&news);
                }
            }
            Some(Notice::Wanted(hash)) => {
                let supply = self.supplier.answer(&hash, |news| self.recorder.say(news));
                self.channel.link.answer(&notice, &supply).await;
            }
            Some(Notice::Started { job, agent, delivery }) => {
                let Some(ticket) = self.backlog.posted(&job) else { return Ok(()) };
                if ticket.holder.replace((agent, delivery)).is_none() {
                    self.recorder.started(&ticket.turn)?;
                }
            }
            Some(Notice::Reported { job, report }) => {
                self.recorder.report(&mut self.backlog, &self.roster, &job, report, None)?;
                self.channel.link.answer(&notice, &()).await;
            }
            None => {}
        }
        Ok(())
    }

    async fn answers_of(&mut self, presence: &Presence) -> Result<Arc<[Answer]>> {
        let hash = match &presence.readiness {
            Readiness::Ready { answers } if presence.version == VERSION => answers,
            _ => return Ok(Arc::default()),
        };
        if !self.answers.contains_key(hash) {
            let file = self.channel.fetch(hash).await?.map_err(Error::fault)?;
            let answers = serde_json::from_reader(BufReader::new(file)).cannot_do("read an agent's answers")?;
            self.answers.insert(hash.clone(), answers);
        }
        Ok(self.answers[hash].clone())
    }

    async fn take(&mut self, message: Delivery) -> Result<()> {
        if let Some(id) = message.id().filter(|id| self.backlog.posted(id).is_some()) {
            let (report, files) = match self.channel.receive(&message).await? {
                Ok((report, files)) => (report, Some(files)),
                Err(refusal) => (Report::NotRun { host: None, reason: refusal.to_string() }, None),
            };
            self.recorder.report(&mut self.backlog, &self.roster, &id, report, files)?;
        }
        // If this is lost, the report comes again and is dropped.
        message.acknowledge().await;
        self.channel.discard(&message).await;
        Ok(())
    }

    /// Deals with what no message will tell us. Time passes for the roster only while the server answers.
    async fn review(&mut self, stream: &RunStream) -> Result<()> {
        if stream.is_empty().await? && self.posts.is_empty() {
            // The server has lost whatever is still unanswered, as it may in a power cut.
            self.backlog.post_again();
        }
        self.roster.pass(TICK).iter().for_each(|news| self.recorder.say(news));
        // The next agent would say so too, but there may be none left.
        let is_lost = |agent: &str, delivery| delivery >= MOST_DELIVERIES && self.roster.is_long_gone(agent);
        for (id, agent) in self.backlog.held_by(is_lost) {
            self.recorder.report(&mut self.backlog, &self.roster, &id, Report::lost(self.roster.name(&agent)), None)?;
        }
        self.recorder.unbuilt(&mut self.backlog, &self.roster)?;
        self.settle_unserved()
    }

    /// While any test can run, there is still time for an agent to come for the others.
    fn settle_unserved(&mut self) -> Result<()> {
        if self.backlog.open_needs().any(|need| self.roster.capacity(need) > 0) {
            self.roster.note_progress();
            return Ok(());
        }
        let mut stranded = BTreeMap::<String, Vec<String>>::new();
        for need in Vec::from_iter(self.backlog.open_needs()) {
            match self.roster.outlook(need) {
                Outlook::Skipped(reason) => self.recorder.skip(&mut self.backlog, need, &reason)?,
                Outlook::Unserved(why) => stranded.entry(why).or_default().extend(self.backlog.cases_of(need)),
                Outlook::Served | Outlook::Unsettled => return Ok(()),
            }
        }
        let describe = |(why, cases): (&String, &Vec<String>)| {
            format!("no agent can run {}, such as {} ({why})", count(cases.len(), "test"), cases[0])
        };
        let account = stranded.iter().map(describe).collect::<Vec<_>>().join("\n");
        if stranded.is_empty() {
            return Ok(());
        } else if self.roster.is_out_of_patience() {
            return Err(FleetError::Unserved(account).into());
        } else if self.roster.begins_to_wait() {
            self.recorder.say(&format!("Waiting, since {account}"));
        }
        Ok(())
    }
}
