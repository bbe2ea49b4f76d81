//! A job that the server has delivered to this agent. It goes to another if the lease is not renewed.
//!
//! The server honours an acknowledgement even from a holder whose lease has run out. So one is sent only after whatever
//! takes the job's place, a report or a copy of the job, has been stored.

use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use tokio::time::{Instant, timeout};

use crate::cluster::channel::{self, Channel, REPORTS};
use crate::cluster::failure::Failure;
use crate::cluster::wire::{Job, JobId, Report};
use crate::error::Result;

/// How long a request waits at an empty queue. An agent that freezes can take a job with it for no longer than this.
pub const LONG_POLL: Duration = Duration::from_secs(1);

/// A request that a server forgets as it restarts gets no answer.
const ANSWER_LIMIT: Duration = Duration::from_secs(4);

const PULL: &str = "pull a job";

pub struct Lease {
    pub channel: Arc<Channel>,
    pub queue: String,
    pub id: JobId,
    pub job: Job,
    /// From 1, of those that ended in a lost lease.
    pub delivery: u32,
    message: Message,
}

impl Lease {
    /// Takes one job from a queue, if it has any. With `wait`, an empty queue is watched for a while.
    pub async fn pull(
        channel: Arc<Channel>,
        queue: String,
        consumer: PullConsumer,
        wait: bool,
    ) -> Result<Option<Lease>> {
        let request = async {
            let batch = match wait {
                true => consumer.batch().max_messages(1).expires(LONG_POLL).messages().await,
                false => consumer.fetch().max_messages(1).messages().await,
            };
            batch?.next().await.transpose()
        };
        let began = Instant::now();
        let answer = timeout(ANSWER_LIMIT, request).await.unwrap_or_else(|_| Err("it does not answer".into()));
        let answer = answer.map_err(|cause| channel.link.explain(Failure::of(PULL, cause), PULL, began));
        let Some(message) = answer? else { return Ok(None) };
        let Some(id) = channel::job_id(message.headers.as_ref()) else { return Ok(None) };
        match channel.receive::<Job>(&message).await? {
            Ok((job, _)) => {
                let delivery = job.losses + message.info().map_or(1, |info| info.delivered as u32);
                Ok(Some(Lease { channel, queue, id, job, delivery, message }))
            }
            Err(reason) => {
                channel.send(REPORTS, &id, channel::wrap(&Report::NotRun { host: None, reason })?).await?;
                let _ = message.ack().await;
                Ok(None)
            }
        }
    }

    pub async fn renew(&self) {
        let _ = self.message.ack_with(AckKind::Progress).await;
    }

    /// If this is lost, the job runs again and its second report is dropped.
    pub async fn end(&self) {
        let _ = self.message.ack().await;
    }

    /// Whether both are deliveries of one message, and not of two copies of a job.
    pub fn is_same_message(&self, other: &Lease) -> bool {
        let sequence = |lease: &Lease| lease.message.info().ok().map(|info| info.stream_sequence);
        sequence(self) == sequence(other)
    }

    /// Queues a copy, since the server would count a refusal as a delivery.
    pub async fn hand_back(&self, amend: impl FnOnce(&mut Job)) -> Result<()> {
        let mut job = Job { losses: self.delivery - 1, ..self.job.clone() };
        amend(&mut job);
        self.channel.send(&self.queue, &self.id, channel::wrap(&job)?).await?;
        self.end().await;
        Ok(())
    }
}
