//! The submitter: keeps a run's queues filled, and records the first report of each attempt.
//!
//! A report is acknowledged only once it is in the journal. The run is done when each attempt has one, whatever the
//! stream still holds.

mod backlog;
mod record;
mod reports;
mod roster;
mod setup;
mod upload;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::{self, stream};
use futures_util::StreamExt;
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use self::backlog::Backlog;
use self::record::Recorder;
use self::roster::{Outlook, Roster};
use self::setup::Setup;
use super::channel::{self, Channel};
use super::wire::{MOST_DELIVERIES, Notice, Report};
use super::{Access, Link};
use crate::attempt::Context;
use crate::error::{Error, IoContext, Result};
use crate::execute::work::{self, Work};
use crate::plan::{Disposition, Plan, conflicts};
use crate::report::progress::Progress;
use crate::schedule::{Demand, Machine};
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
    roster: Roster,
    recorder: Recorder<'a>,
    posts: JoinSet<Result<()>>,
}

/// Takes back the skips that this host is the cause of, since agents judge for themselves. A jtreg test stays as it was
/// planned: its conditions come from its suite's own code, which has run here.
pub fn defer_to_agents(plan: &mut Plan, machine: &Machine) {
    for (case, disposition) in plan.cases.iter_mut().filter(|(case, _)| case.test.jtreg.is_none()) {
        let test = &case.test;
        let asks_about_host = test.requires.as_ref().is_some_and(|condition| condition.contains("os."));
        let is_ruled_out = test.ignore.is_some() || conflicts::objection(case).is_some();
        if !is_ruled_out && (asks_about_host || machine.domains(&test.resources).is_err()) {
            *disposition = Disposition::Run(Demand { resources: test.resources, domains: Vec::new() });
        }
    }
}

impl Submission<'_> {
    /// However it ends, the run is taken off the server if that can be reached, which cancels its work on every agent.
    pub async fn run(self, stopped: impl Future<Output = Stop>) -> Result<Stop> {
        let link = Link::open(&self.fleet.access, self.fleet.patience).await?.speaking(self.progress.voice());
        let setup = Setup::new(link.clone(), self.fleet, &self.context, &self.works)?;
        let stop = tokio::select! {
            stop = stopped => Ok(stop),
            stop = self.submit(&setup) => stop,
            lost = link.lost() => Err(lost),
        };
        setup.withdraw().await;
        stop
    }

    async fn submit(self, setup: &Setup<'_>) -> Result<Stop> {
        let Submission { fleet, context, works, journal, progress } = self;
        let settings = &context.settings;
        progress.begin(work::rounds_left(&works, settings));
        let (channel, stream) = setup.create().await?;
        let inputs = upload::upload(&channel, &works, settings, &fleet.access).await?;
        let stored = setup.stored_jobs(&stream).await?;
        let backlog = Backlog::new(settings.clone(), works, &setup.queues, inputs, &stored);
        let mut submitter = Submitter {
            channel: Arc::new(channel),
            backlog,
            roster: Roster::new(fleet.lease, fleet.patience),
            recorder: Recorder { context, journal, progress, stop: None },
            posts: JoinSet::new(),
        };
        submitter.recorder.unbuilt(&mut submitter.backlog)?;
        submitter.drive(setup, &stream).await
    }
}

impl Submitter<'_> {
    async fn drive(&mut self, setup: &Setup<'_>, stream: &stream::Stream) -> Result<Stop> {
        let channel = self.channel.clone();
        let mut notices = channel.link.listen(channel::notice_subject(&channel.name)).await?;
        let mut reports = reports::read(channel.link.clone(), channel.consumer(channel::REPORTS).await?);
        setup.announce(&channel).await?;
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
            && let Some((queue, id, job)) = self.backlog.next_to_post(|queue| 4 * self.roster.capacity(queue))
        {
            let channel = self.channel.clone();
            self.posts.spawn(async move { Ok(channel.send(&queue, &id, channel::wrap(&job)?).await?) });
        }
    }

    async fn hear(&mut self, notice: async_nats::Message) -> Result<()> {
        match serde_json::from_slice(&notice.payload) {
            Ok(Notice::Present(presence)) => self.roster.hear(presence).iter().for_each(|news| self.recorder.say(news)),
            Ok(Notice::Started { job, agent, delivery }) => {
                let Some(ticket) = self.backlog.posted(&job) else { return Ok(()) };
                if ticket.holder.replace((agent, delivery)).is_none() {
                    self.recorder.started(&ticket.turn)?;
                }
            }
            Ok(Notice::Reported { job, report }) => {
                self.recorder.report(&mut self.backlog, &self.roster, &job, report, None)?;
                if let Some(agent) = notice.reply {
                    self.channel.link.tell(agent.as_str(), &()).await;
                }
            }
            Err(_) => {}
        }
        Ok(())
    }

    async fn take(&mut self, message: jetstream::Message) -> Result<()> {
        if let Some(id) = channel::job_id(message.headers.as_ref()).filter(|id| self.backlog.posted(id).is_some()) {
            let (report, files) = match self.channel.receive(&message).await? {
                Ok((report, files)) => (report, Some(files)),
                Err(reason) => (Report::NotRun { host: None, reason }, None),
            };
            self.recorder.report(&mut self.backlog, &self.roster, &id, report, files)?;
        }
        // If this is lost, the report comes again and is dropped.
        let _ = message.ack().await;
        self.channel.discard(&message).await;
        Ok(())
    }

    /// Deals with what no message will tell us. Time passes for the roster only while the server answers.
    async fn review(&mut self, stream: &stream::Stream) -> Result<()> {
        let stored = self.channel.link.persist("find the run", || stream.get_info()).await?.state.messages;
        if stored == 0 && self.posts.is_empty() {
            // The server has lost whatever is still unanswered, as it may in a power cut.
            self.backlog.post_again();
        }
        self.roster.pass(TICK).iter().for_each(|news| self.recorder.say(news));
        // The next agent would say so too, but there may be none left.
        let is_lost = |agent: &str, delivery| delivery >= MOST_DELIVERIES && self.roster.is_long_gone(agent);
        for (id, agent) in self.backlog.held_by(is_lost) {
            self.recorder.report(&mut self.backlog, &self.roster, &id, Report::lost(self.roster.name(&agent)), None)?;
        }
        self.settle_unserved()
    }

    /// While any test can run, there is still time for an agent to come for the others.
    fn settle_unserved(&mut self) -> Result<()> {
        let outlooks: Vec<_> = self.backlog.open_queues().map(|queue| (self.roster.outlook(&queue), queue)).collect();
        if outlooks.iter().any(|(outlook, _)| *outlook == Outlook::Served) {
            self.roster.note_progress();
            return Ok(());
        }
        let mut stranded = BTreeMap::<String, Vec<String>>::new();
        for (outlook, queue) in outlooks {
            match outlook {
                Outlook::Skipped(reason) => self.recorder.skip(&mut self.backlog, &queue, &reason)?,
                Outlook::Unserved(why) => stranded.entry(why).or_default().extend(self.backlog.cases_in(&queue)),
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
            return Err(Error::Fault(account));
        } else if self.roster.begins_to_wait() {
            self.recorder.say(&format!("Waiting, since {account}"));
        }
        Ok(())
    }
}
