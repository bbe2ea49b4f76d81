//! One consumer of a run's stream, and the messages that it delivers.

use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::consumer::pull::Batch;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use futures_util::stream::{BoxStream, try_unfold};
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout};

use crate::failure::Failure;
use crate::link::Link;
use crate::subjects::{self, OBJECT_HEADER};

/// How long a request waits at an empty queue. An agent that freezes can take a job with it for no longer than this.
pub const LONG_POLL: Duration = Duration::from_secs(1);

/// A request that a server forgets as it restarts gets no answer.
const ANSWER_LIMIT: Duration = Duration::from_secs(4);

const MOST_AT_ONCE: i64 = 256;

#[derive(Clone)]
pub struct Queue {
    link: Link,
    consumer: PullConsumer,
}

/// A message that is ours for a lease. It is delivered again, perhaps to another host, unless it is acknowledged.
pub struct Delivery(pub(crate) Message);

impl Queue {
    pub(crate) fn new(link: Link, consumer: PullConsumer) -> Queue {
        Queue { link, consumer }
    }

    pub async fn has_work(&self) -> Result<bool, Failure> {
        let info = self.consumer.get_info().await.map_err(|cause| Failure::of("look at a queue", cause))?;
        Ok(info.num_pending > 0)
    }

    /// Takes one message, if there is any. With `wait`, an empty queue is watched for [`LONG_POLL`].
    pub async fn pull(&self, wait: bool) -> Result<Option<Delivery>, Failure> {
        const ACTION: &str = "pull a job";
        let request = async {
            let batch = match wait {
                true => self.consumer.batch().max_messages(1).expires(LONG_POLL).messages().await,
                false => self.consumer.fetch().max_messages(1).messages().await,
            };
            batch?.next().await.transpose()
        };
        let began = Instant::now();
        match timeout(ANSWER_LIMIT, request).await.unwrap_or_else(|_| Err("it does not answer".into())) {
            Ok(message) => Ok(message.map(Delivery)),
            Err(cause) => Err(self.link.explain(Failure::of(ACTION, cause), ACTION, began)),
        }
    }

    /// All messages as they come, for a queue with one reader. It ends with an error if the server goes on refusing.
    pub fn deliveries(self) -> BoxStream<'static, Result<Delivery, Failure>> {
        let next = |(queue, open): (Queue, Option<Batch>)| async move {
            if let Some(mut batch) = open
                && let Ok(Some(Ok(message))) = timeout(ANSWER_LIMIT, batch.next()).await
            {
                return Ok(Some((Delivery(message), (queue, Some(batch)))));
            }
            loop {
                if let Some((message, batch)) = queue.link.persist("read the reports", || queue.next_batch()).await? {
                    return Ok(Some((Delivery(message), (queue, Some(batch)))));
                }
            }
        };
        try_unfold((self, None), next).boxed()
    }

    /// A new batch and its first message, if one comes.
    async fn next_batch(&self) -> Result<Option<(Message, Batch)>, async_nats::Error> {
        // The server puts its `max_request_batch` into each consumer's configuration.
        let size = match self.consumer.cached_info().config.max_batch {
            limit @ 1.. => limit.min(MOST_AT_ONCE),
            _ => MOST_AT_ONCE,
        };
        let mut batch = self.consumer.batch().max_messages(size as usize).expires(LONG_POLL).messages().await?;
        let first = timeout(ANSWER_LIMIT, batch.next()).await.map_err(|_| "it does not answer")?;
        Ok(first.transpose()?.map(|message| (message, batch)))
    }
}

impl Delivery {
    /// What its sender named the job.
    pub fn id<Id: DeserializeOwned>(&self) -> Option<Id> {
        subjects::job_id(self.0.headers.as_ref()?)
    }

    /// How often the message has been delivered, this time included.
    pub fn count(&self) -> u32 {
        self.0.info().map_or(1, |info| info.delivered as u32)
    }

    pub fn is_same_message(&self, other: &Delivery) -> bool {
        let sequence = |delivery: &Delivery| delivery.0.info().ok().map(|info| info.stream_sequence);
        sequence(self) == sequence(other)
    }

    pub async fn renew(&self) {
        let _ = self.0.ack_with(AckKind::Progress).await;
    }

    /// Removes the message, even if the lease has run out. If this is lost, the message is delivered again.
    pub async fn acknowledge(&self) {
        let _ = self.0.ack().await;
    }

    /// The hash of the object that holds its parcel, if the payload does not.
    pub(crate) fn object(&self) -> Option<&str> {
        Some(self.0.headers.as_ref()?.get(OBJECT_HEADER)?.as_str())
    }
}
