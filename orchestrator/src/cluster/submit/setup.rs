//! Puts a run on the server, and takes it off again.
//!
//! Its name there is the run's id and a digest of all that it asks of agents. So a resumed run finds what its last
//! submitter left, unless the code or the options have changed.

use std::collections::{BTreeSet, HashSet};
use std::io::BufReader;
use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::context::ConsumerInfoErrorKind;
use async_nats::jetstream::object_store;
use async_nats::jetstream::stream::{self, RawMessageErrorKind, RetentionPolicy, Stream};

use super::Fleet;
use super::needs::{self, MOST_QUEUES, Needs};
use crate::attempt::Context;
use crate::cluster::builds;
use crate::cluster::channel::{self, Channel, MANIFEST, REPORTS};
use crate::cluster::failure::{Failure, Kind};
use crate::cluster::link::Link;
use crate::cluster::wire::{self, Bundled, JobId, Manifest, Suite};
use crate::error::{IoContext, Result};
use crate::execute::work::Work;
use crate::plan::Settings;
use crate::report::progress::Progress;
use crate::store::Journal;
use crate::units;

/// The server drops a run's consumer of reports when no submitter has read it for this long. That marks the run
/// abandoned.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

/// How many agents can wait at one queue.
const MOST_AGENTS: i64 = 16_384;

/// How long the end of a run waits for the server.
const FAREWELL: Duration = Duration::from_secs(10);

pub struct Setup<'a> {
    pub link: Link,
    fleet: &'a Fleet,
    /// What the names of all this run's sittings begin with.
    family: String,
    name: String,
    settings: Settings,
    pub needs: Needs,
    pub builds: Vec<Bundled>,
}

impl<'a> Setup<'a> {
    /// It reads the run's builds first, which would keep a connection waiting.
    pub async fn new(fleet: &'a Fleet, context: &Context, works: &[Work], progress: &Progress) -> Result<Setup<'a>> {
        let needs = Needs::of(works);
        let builds = builds::of_cells(&needs.cells)?;
        let mut settings = context.settings.for_another_run();
        settings.selection = needs::for_conditions(&settings.selection);
        let code: BTreeSet<_> = works.iter().map(|work| wire::digest(&(&work.case.test, &work.fingerprint))).collect();
        let Fleet { lease, labels, replicas, .. } = fleet;
        let all = (wire::VERSION, &settings, lease, labels, replicas, &needs.cells, &needs.needs, &builds, code);
        let family = format!("{}{}-", wire::RUN_PREFIX, Journal::header(&context.folder)?.id);
        let name = format!("{family}{}", &wire::digest(&all)[..8]);
        let link = Link::open(&fleet.access, fleet.patience).await?.speaking(progress.voice());
        Ok(Setup { link, fleet, family, name, settings, needs, builds })
    }

    /// Makes what is missing of the stream and the bucket. Agents wait for [`Setup::announce`].
    pub async fn create(&self) -> Result<(Channel, Stream)> {
        let (Setup { link, name, .. }, num_replicas) = (self, self.fleet.replicas);
        self.sweep().await?;
        let config = stream::Config {
            name: name.clone(),
            subjects: vec![channel::stored_subject(name, "*")],
            retention: RetentionPolicy::WorkQueue,
            num_replicas,
            ..Default::default()
        };
        let stream = link.persist("create a stream", || link.jetstream.get_or_create_stream(config.clone())).await?;
        self.create_consumer(&stream, REPORTS).await?;
        let config = object_store::Config { bucket: name.clone(), num_replicas, ..Default::default() };
        link.persist("create a bucket", || link.jetstream.create_object_store(config.clone())).await?;
        Ok((Channel::open(link.clone(), name.clone()).await?, stream))
    }

    async fn create_consumer(&self, stream: &Stream, consumer: &str) -> Result<(), Failure> {
        let config = pull::Config {
            durable_name: Some(consumer.to_owned()),
            filter_subject: channel::stored_subject(&self.name, consumer),
            ack_policy: AckPolicy::Explicit,
            ack_wait: self.fleet.lease,
            max_ack_pending: -1,
            max_waiting: MOST_AGENTS,
            inactive_threshold: if consumer == REPORTS { ABANDONED_AFTER } else { Duration::ZERO },
            ..Default::default()
        };
        self.link.persist("create a queue", || stream.get_or_create_consumer(consumer, config.clone())).await.map(drop)
    }

    /// Makes as many queues as the run can use and the server allows, which it tells only by refusing one. Returns the
    /// queue of each need.
    pub async fn create_queues(&self, channel: &Channel, stream: &Stream) -> Result<Vec<usize>> {
        // The agents of a resumed run go by the manifest that they have read.
        let mut queues = match channel.bucket.get("read the run's manifest", MANIFEST).await? {
            Some(file) => {
                serde_json::from_reader::<_, Manifest>(BufReader::new(file)).cannot_do("read a manifest")?.queues
            }
            None => needs::deal(&self.needs.needs, MOST_QUEUES),
        };
        for number in 0..queues.iter().max().map_or(0, |last| last + 1) {
            match self.create_consumer(stream, &channel::queue_name(number)).await {
                Err(Failure { kind: Kind::TooManyConsumers, .. }) if number > 0 => {
                    queues = needs::deal(&self.needs.needs, number);
                    break;
                }
                created => created?,
            }
        }
        Ok(queues)
    }

    /// Removes this run's outdated sittings, and any run that was abandoned.
    async fn sweep(&self) -> Result<()> {
        let runs = self.link.runs().await?;
        for run in runs.iter().filter(|&run| *run != self.name) {
            if run.starts_with(&self.family) || self.is_abandoned(run).await {
                self.remove(run).await;
            }
        }
        Ok(())
    }

    async fn is_abandoned(&self, run: &str) -> bool {
        let Ok(stream) = self.link.jetstream.get_stream(run).await else { return false };
        // A new stream has no consumers yet.
        let age_s = (units::now_ms() / 1000) as i64 - stream.cached_info().created.unix_timestamp();
        stream.cached_info().config.subjects == [channel::stored_subject(run, "*")]
            && age_s > self.fleet.lease.as_secs() as i64
            && stream.consumer_info(REPORTS).await.is_err_and(|error| error.kind() == ConsumerInfoErrorKind::NotFound)
    }

    /// The jobs that the stream holds, or holds a report of. A report is stored before its job is removed, and later in
    /// the stream, so reading forward misses none.
    pub async fn stored_jobs(&self, stream: &Stream) -> Result<HashSet<JobId>> {
        let (mut ids, mut sequence, subjects) = (HashSet::new(), 1, channel::stored_subject(&self.name, "*"));
        loop {
            let next = async || match stream.get_first_raw_message_by_subject(&subjects, sequence).await {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
                found => found.map(Some),
            };
            let Some(message) = self.link.persist("read the run's stream", next).await? else { return Ok(ids) };
            ids.extend(channel::job_id(Some(&message.headers)));
            sequence = message.sequence + 1;
        }
    }

    pub async fn announce(&self, channel: &Channel, suites: Vec<Suite>, queues: &[usize]) -> Result<()> {
        let manifest = channel::json_file(&Manifest {
            version: wire::VERSION.to_owned(),
            settings: self.settings.clone(),
            lease: self.fleet.lease,
            labels: self.fleet.labels.clone(),
            cells: self.needs.cells.clone(),
            builds: self.builds.clone(),
            suites,
            needs: self.needs.needs.clone(),
            queues: queues.to_vec(),
        })?;
        channel.bucket.put("store the run's manifest", MANIFEST, &manifest).await?;
        self.link.tell(wire::RUNS_CHANGED, &()).await;
        Ok(())
    }

    /// A run that stays behind is taken over by `--resume`, or swept away in time.
    pub async fn withdraw(&self) {
        if self.link.is_up() {
            let _ = tokio::time::timeout(FAREWELL, self.remove(&self.name)).await;
        }
    }

    /// The stream goes last, since a sweep finds a run by it.
    async fn remove(&self, run: &str) {
        let _ = self.link.jetstream.delete_object_store(run).await;
        let _ = self.link.jetstream.delete_stream(run).await;
        self.link.tell(wire::RUNS_CHANGED, &()).await;
        let _ = self.link.client.flush().await;
    }
}
