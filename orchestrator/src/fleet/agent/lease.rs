//! A job that the server has delivered to this agent. It goes to another if the lease is not renewed.
//!
//! The server honours an acknowledgement even from a holder whose lease has run out. So one is sent only after whatever
//! takes the job's place, a report or a copy of the job, has been stored.

use std::sync::Arc;

use stressctl_cluster::{Channel, Delivery, Parcel, Queue, REPORTS};

use crate::error::Result;
use crate::fleet::wire::{Job, JobId, Report};

pub struct Lease {
    pub channel: Arc<Channel>,
    pub queue: String,
    pub id: JobId,
    pub job: Job,
    /// From 1, of those that ended in a lost lease.
    pub delivery: u32,
    message: Delivery,
}

impl Lease {
    /// Takes one job from a queue, if it has any. With `wait`, an empty queue is watched for a while.
    pub async fn pull(channel: Arc<Channel>, queue: String, consumer: Queue, wait: bool) -> Result<Option<Lease>> {
        let Some(message) = consumer.pull(wait).await? else { return Ok(None) };
        let Some(id) = message.id() else { return Ok(None) };
        match channel.receive::<Job>(&message).await? {
            Ok((job, _)) => {
                let delivery = job.losses + message.count();
                Ok(Some(Lease { channel, queue, id, job, delivery, message }))
            }
            Err(refusal) => {
                let report = Report::NotRun { host: None, reason: refusal.to_string() };
                channel.send(REPORTS, &id, Parcel::of(&report)?).await?;
                message.acknowledge().await;
                Ok(None)
            }
        }
    }

    pub async fn renew(&self) {
        self.message.renew().await;
    }

    /// If this is lost, the job runs again and its second report is dropped.
    pub async fn end(&self) {
        self.message.acknowledge().await;
    }

    /// Whether both are deliveries of one message, and not of two copies of a job.
    pub fn is_same_message(&self, other: &Lease) -> bool {
        self.message.is_same_message(&other.message)
    }

    /// Queues a copy, since the server would count a refusal as a delivery.
    pub async fn hand_back(&self, amend: impl FnOnce(&mut Job)) -> Result<()> {
        let mut job = Job { losses: self.delivery - 1, ..self.job.clone() };
        amend(&mut job);
        self.channel.send(&self.queue, &self.id, Parcel::of(&job)?).await?;
        self.end().await;
        Ok(())
    }
}
