//! Makes a run's stream, queues and bucket, and removes them again.

use std::collections::HashSet;
use std::hash::Hash;
use std::time::{Duration, SystemTime};

use async_nats::jetstream::consumer::{AckPolicy, pull};
use async_nats::jetstream::context::ConsumerInfoErrorKind;
use async_nats::jetstream::object_store;
use async_nats::jetstream::stream::{self, RawMessageErrorKind, RetentionPolicy, Stream};
use serde::de::DeserializeOwned;

use crate::failure::Failure;
use crate::link::Link;
use crate::subjects::{self, REPORTS};

/// The server drops a run's consumer of reports when no submitter has read it for this long. That marks the run
/// abandoned.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

/// How many agents can wait at one queue.
const MOST_AGENTS: i64 = 16_384;

/// The submitter's handle on its run's stream.
pub struct RunStream {
    link: Link,
    name: String,
    lease: Duration,
    stream: Stream,
}

impl RunStream {
    /// Makes what is missing of the stream, the queue of reports and the bucket.
    pub async fn create(link: &Link, name: &str, lease: Duration, num_replicas: usize) -> Result<RunStream, Failure> {
        let config = stream::Config {
            name: name.to_owned(),
            subjects: vec![subjects::stored(name, "*")],
            retention: RetentionPolicy::WorkQueue,
            num_replicas,
            ..Default::default()
        };
        let stream = link.persist("create a stream", || link.jetstream.get_or_create_stream(config.clone())).await?;
        let run = RunStream { link: link.clone(), name: name.to_owned(), lease, stream };
        run.create_queue(REPORTS).await?;
        let config = object_store::Config { bucket: name.to_owned(), num_replicas, ..Default::default() };
        link.persist("create a bucket", || link.jetstream.create_object_store(config.clone())).await?;
        Ok(run)
    }

    pub async fn create_queue(&self, name: &str) -> Result<(), Failure> {
        let config = pull::Config {
            durable_name: Some(name.to_owned()),
            filter_subject: subjects::stored(&self.name, name),
            ack_policy: AckPolicy::Explicit,
            ack_wait: self.lease,
            max_ack_pending: -1,
            max_waiting: MOST_AGENTS,
            inactive_threshold: if name == REPORTS { ABANDONED_AFTER } else { Duration::ZERO },
            ..Default::default()
        };
        self.link.persist("create a queue", || self.stream.get_or_create_consumer(name, config.clone())).await.map(drop)
    }

    /// Whether it holds neither a job nor a report.
    pub async fn is_empty(&self) -> Result<bool, Failure> {
        Ok(self.link.persist("find the run", || self.stream.get_info()).await?.state.messages == 0)
    }

    /// The jobs that it holds, or holds a report of. A report is stored before its job is removed, and later in the
    /// stream, so reading forward misses none.
    pub async fn jobs<Id: DeserializeOwned + Eq + Hash>(&self) -> Result<HashSet<Id>, Failure> {
        let (mut ids, mut sequence, all) = (HashSet::new(), 1, subjects::stored(&self.name, "*"));
        loop {
            let next = async || match self.stream.get_first_raw_message_by_subject(&all, sequence).await {
                Err(error) if error.kind() == RawMessageErrorKind::NoMessageFound => Ok(None),
                found => found.map(Some),
            };
            let Some(message) = self.link.persist("read the run's stream", next).await? else { return Ok(ids) };
            ids.extend(subjects::job_id(&message.headers));
            sequence = message.sequence + 1;
        }
    }
}

impl Link {
    /// A stream that is younger than `grace` may just have no consumers yet.
    pub async fn is_abandoned(&self, run: &str, grace: Duration) -> bool {
        let Ok(stream) = self.jetstream.get_stream(run).await else { return false };
        let info = stream.cached_info();
        info.config.subjects == [subjects::stored(run, "*")]
            && SystemTime::from(info.created).elapsed().is_ok_and(|age| age > grace)
            && stream.consumer_info(REPORTS).await.is_err_and(|error| error.kind() == ConsumerInfoErrorKind::NotFound)
    }

    /// Cancels the run on every agent. The stream goes last, since [`Link::runs`] finds a run by it.
    pub async fn remove_run(&self, run: &str) {
        let _ = self.jetstream.delete_object_store(run).await;
        let _ = self.jetstream.delete_stream(run).await;
        self.tell(subjects::RUNS_CHANGED, &()).await;
        self.flush().await;
    }
}
