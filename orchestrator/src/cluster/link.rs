//! A connection to the cluster, which outlasts the server's restarts.

use std::fmt::Display;
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, Subscriber, jetstream};
use futures_util::{StreamExt, TryStreamExt};
use serde::Serialize;
use tokio::time::{Instant, sleep, timeout};

use super::Access;
use super::wire::{self, Member};
use crate::error::{Error, Result};

const PAUSE: Duration = Duration::from_millis(200);

/// A roll call is over when no agent has answered for this long.
const ROLL_CALL_SILENCE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Link {
    pub(super) client: Client,
    pub(super) jetstream: jetstream::Context,
    /// How long the server may fail us before that is an error.
    patience: Duration,
}

impl Link {
    pub async fn open(access: &Access, patience: Duration) -> Result<Link> {
        let client = access.connect().await?;
        if !client.server_info().jetstream {
            let servers = access.servers()?;
            return Err(Error::Usage(format!("the NATS server {servers} has no JetStream; start it with -js")));
        }
        Ok(Link { jetstream: jetstream::new(client.clone()), client, patience })
    }

    pub fn is_clustered(&self) -> bool {
        self.client.server_info().cluster.is_some()
    }

    pub(super) fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Resolves when the connection has been down for all of our patience.
    pub(super) async fn lost(&self) -> Error {
        let mut down = Duration::ZERO;
        while down < self.patience {
            sleep(PAUSE).await;
            down = if self.is_up() { Duration::ZERO } else { down + PAUSE };
        }
        Error::Fault(format!("the NATS server has been out of reach for {}", humantime::format_duration(self.patience)))
    }

    /// Tries until it works. Time without a connection does not count against our patience.
    pub(super) async fn persist<T, E: Display, F: Future<Output = Result<T, E>>>(
        &self,
        action: &str,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        let mut failing_since = None;
        loop {
            if !self.is_up() {
                failing_since = None;
            } else {
                match attempt().await {
                    Ok(value) => return Ok(value),
                    Err(cause) if failing_since.get_or_insert_with(Instant::now).elapsed() >= self.patience => {
                        return Err(failure(action, cause));
                    }
                    Err(_) => {}
                }
            }
            sleep(PAUSE).await;
        }
    }

    /// Sends news that may be lost.
    pub(super) async fn tell(&self, subject: impl Into<String>, news: &impl Serialize) {
        if let Some(payload) = serde_json::to_vec(news).ok().filter(|_| self.is_up()) {
            let _ = self.client.publish(subject.into(), payload.into()).await;
        }
    }

    pub(super) async fn listen(&self, subject: impl Into<String>) -> Result<Subscriber> {
        self.client.subscribe(subject.into()).await.map_err(|cause| failure("subscribe", cause))
    }

    /// The names of the runs that the server holds.
    pub(super) async fn runs(&self) -> Result<Vec<String>> {
        let streams: Vec<String> =
            self.jetstream.stream_names().try_collect().await.map_err(|cause| failure("list the runs", cause))?;
        Ok(streams.into_iter().filter(|name| name.starts_with(wire::RUN_PREFIX)).collect())
    }

    /// The agents that answer now, by name.
    pub async fn roll_call(&self) -> Result<Vec<Member>> {
        let inbox = self.client.new_inbox();
        let mut answers = self.listen(inbox.clone()).await?;
        let called = self.client.publish_with_reply(wire::ROLL_CALL, inbox, "".into()).await;
        called.map_err(|cause| failure("call the agents", cause))?;
        let mut members: Vec<Member> = Vec::new();
        while let Ok(Some(answer)) = timeout(ROLL_CALL_SILENCE, answers.next()).await {
            members.extend(serde_json::from_slice(&answer.payload));
        }
        members.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(members)
    }
}

pub(super) fn failure(action: &str, cause: impl Display) -> Error {
    Error::Fault(format!("cannot {action} on the NATS server: {cause}"))
}
