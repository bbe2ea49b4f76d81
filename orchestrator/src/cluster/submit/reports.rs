//! Reads a run's reports from the server.

use std::time::Duration;

use async_nats::jetstream::Message;
use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::consumer::pull::Batch;
use futures_util::StreamExt;
use futures_util::stream::{BoxStream, try_unfold};
use tokio::time::timeout;

use crate::cluster::Link;
use crate::cluster::failure::Failure;

/// Each request is short, since one that a server forgets as it restarts gets no answer.
const POLL: Duration = Duration::from_secs(1);
const ANSWER_LIMIT: Duration = Duration::from_secs(3);
const MOST_AT_ONCE: i64 = 256;

/// It ends with an error if the server goes on refusing.
pub fn read(link: Link, consumer: PullConsumer) -> BoxStream<'static, Result<Message, Failure>> {
    let next = |(link, consumer, open): (Link, PullConsumer, Option<Batch>)| async move {
        if let Some(mut batch) = open
            && let Ok(Some(Ok(message))) = timeout(ANSWER_LIMIT, batch.next()).await
        {
            return Ok(Some((message, (link, consumer, Some(batch)))));
        }
        loop {
            if let Some((message, batch)) = link.persist("read the reports", || request(&consumer)).await? {
                return Ok(Some((message, (link, consumer, Some(batch)))));
            }
        }
    };
    try_unfold((link, consumer, None), next).boxed()
}

/// A new batch and its first report, if one comes.
async fn request(consumer: &PullConsumer) -> Result<Option<(Message, Batch)>, async_nats::Error> {
    // The server puts its `max_request_batch` into each consumer's configuration.
    let size = match consumer.cached_info().config.max_batch {
        limit @ 1.. => limit.min(MOST_AT_ONCE),
        _ => MOST_AT_ONCE,
    };
    let mut batch = consumer.batch().max_messages(size as usize).expires(POLL).messages().await?;
    let first = timeout(ANSWER_LIMIT, batch.next()).await.map_err(|_| "it does not answer")?;
    Ok(first.transpose()?.map(|message| (message, batch)))
}
