//! Puts a run on the server, and takes it off again.
//!
//! Its name there is the run's id and a digest of all that it asks of agents. So a resumed run finds what its last
//! submitter left, unless the code or the options have changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::context::ConsumerInfoErrorKind;
use async_nats::jetstream::object_store;
use async_nats::jetstream::stream::{self, RawMessageErrorKind, RetentionPolicy, Stream};

use super::Fleet;
use crate::attempt::Context;
use crate::cluster::channel::{self, Channel, MANIFEST, REPORTS};
use crate::cluster::link::Link;
use crate::cluster::wire::{self, JobId, Manifest, Need};
use crate::error::Result;
use crate::execute::work::Work;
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
    link: Link,
    fleet: &'a Fleet,
    /// What the names of all this run's sittings begin with.
    family: String,
    name: String,
    manifest: Manifest,
    /// The queue of each work.
    pub queues: Vec<String>,
}

impl<'a> Setup<'a> {
    pub fn new(link: Link, fleet: &'a Fleet, context: &Context, works: &[Work]) -> Result<Setup<'a>> {
        let (mut needs, mut queues) = (BTreeMap::new(), Vec::new());
        for Work { case, .. } in works {
            let need = Need {
                cell: (*case.cell).clone(),
                resources: case.test.resources,
                requires: case.test.requires.clone().filter(|_| case.test.jtreg.is_none()),
                modules: case.test.classes.modules.clone(),
            };
            queues.push(wire::digest(&need));
            needs.insert(queues[queues.len() - 1].clone(), need);
        }
        let mut settings = context.settings.for_another_run();
        settings.selection = Default::default();
        let (version, labels) = (wire::VERSION.to_owned(), fleet.labels.clone());
        let manifest = Manifest { version, settings, lease: fleet.lease, labels, needs };
        let code: BTreeSet<_> = works.iter().map(|work| wire::digest(&(&work.case.test, &work.fingerprint))).collect();
        let family = format!("{}{}-", wire::RUN_PREFIX, Journal::header(&context.folder)?.id);
        let name = format!("{family}{}", &wire::digest(&(&manifest, code, fleet.replicas))[..8]);
        Ok(Setup { link, fleet, family, name, manifest, queues })
    }

    /// Makes what is missing of the stream, its consumers and the bucket. Agents wait for [`Setup::announce`].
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
        for consumer in [REPORTS].into_iter().chain(self.manifest.needs.keys().map(String::as_str)) {
            let config = pull::Config {
                durable_name: Some(consumer.to_owned()),
                filter_subject: channel::stored_subject(name, consumer),
                ack_policy: AckPolicy::Explicit,
                ack_wait: self.fleet.lease,
                max_ack_pending: -1,
                max_waiting: MOST_AGENTS,
                inactive_threshold: if consumer == REPORTS { ABANDONED_AFTER } else { Duration::ZERO },
                ..Default::default()
            };
            link.persist("create a queue", || stream.get_or_create_consumer(consumer, config.clone())).await?;
        }
        let config = object_store::Config { bucket: name.clone(), num_replicas, ..Default::default() };
        link.persist("create a bucket", || link.jetstream.create_object_store(config.clone())).await?;
        Ok((Channel::open(link.clone(), name.clone()).await?, stream))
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

    pub async fn announce(&self, channel: &Channel) -> Result<()> {
        let manifest = channel::json_file(&self.manifest)?;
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
