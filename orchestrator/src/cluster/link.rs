//! A connection to the cluster, which outlasts the server's restarts. Whenever it waits, it says for what.

use std::fmt::Display;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, Event, Subscriber, jetstream};
use futures_util::{StreamExt, TryStreamExt};
use serde::Serialize;
use tokio::time::{Instant, sleep, timeout};

use super::Access;
use super::failure::{Failure, Kind};
use super::wire::{self, Member};
use crate::error::{Error, Result};

const PAUSE: Duration = Duration::from_millis(200);

/// A failure that lasts this long is shown.
const WORTH_TELLING: Duration = Duration::from_secs(2);

/// A full store may be so only while another upload fails and is removed. So it is asked this often, and for this long.
const ROOM_TRIES: u32 = 3;
const ROOM_PATIENCE: Duration = Duration::from_secs(1);

/// A roll call is over when no agent has answered for this long.
const ROLL_CALL_SILENCE: Duration = Duration::from_secs(1);

/// What our headers may take of a message.
const HEADER_ROOM: usize = 256;
const LEAST_MAX_PAYLOAD: usize = 4 << 10;

#[derive(Clone)]
pub struct Link {
    pub(super) client: Client,
    pub(super) jetstream: jetstream::Context,
    /// How long the server may fail us before that is an error.
    pub(super) patience: Duration,
    voice: Arc<dyn Fn(&str) + Send + Sync>,
    /// What we last said, since many requests fail alike.
    last_said: Arc<Mutex<String>>,
    /// The server's last complaint about the connection, which comes apart from the request that caused it.
    complaint: Arc<Mutex<Option<(Instant, String)>>>,
}

impl Link {
    pub async fn open(access: &Access, patience: Duration) -> Result<Link> {
        let complaint = Arc::new(Mutex::new(None));
        let noted = complaint.clone();
        let note = move |event| {
            if let Event::ServerError(_) | Event::ClientError(_) = event {
                *noted.lock().expect("no holder panics") = Some((Instant::now(), event.to_string()));
            }
            async {}
        };
        let client = access.connect(access.options()?.event_callback(note)).await?;
        let (server, servers) = (client.server_info(), access.servers()?);
        if !server.jetstream {
            return Err(Error::Usage(format!("the NATS server {servers} has no JetStream; start it with -js")));
        }
        if server.max_payload < LEAST_MAX_PAYLOAD {
            return Err(Error::Usage(format!(
                "the NATS server {servers} has a `max_payload` of {}; raise it to {LEAST_MAX_PAYLOAD} or more",
                server.max_payload
            )));
        }
        let (voice, last_said) = (Arc::new(|_: &str| ()), Arc::default());
        Ok(Link { jetstream: jetstream::new(client.clone()), client, patience, voice, last_said, complaint })
    }

    /// Gives it a way to say what it waits for.
    pub(super) fn speaking(self, voice: impl Fn(&str) + Send + Sync + 'static) -> Link {
        Link { voice: Arc::new(voice), ..self }
    }

    fn say_waiting(&self, cause: impl Display) {
        let news = format!("Waiting for up to {}: {cause}", humantime::format_duration(self.patience));
        if std::mem::replace(&mut *self.last_said.lock().expect("no holder panics"), news.clone()) != news {
            (self.voice)(&news);
        }
    }

    fn complaint_since(&self, since: Instant) -> Option<String> {
        let complaint = self.complaint.lock().expect("no holder panics");
        complaint.as_ref().filter(|(at, _)| *at >= since).map(|(_, text)| text.clone())
    }

    pub(super) fn largest_payload(&self) -> usize {
        self.client.max_payload().max(LEAST_MAX_PAYLOAD) - HEADER_ROOM
    }

    pub fn is_clustered(&self) -> bool {
        self.client.server_info().cluster.is_some()
    }

    /// Grows with each new connection.
    pub(super) fn connections(&self) -> u64 {
        self.client.statistics().connects.load(Ordering::Relaxed)
    }

    pub(super) fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Resolves when the connection has been down for all of our patience.
    pub(super) async fn lost(&self) -> Error {
        let (mut down, mut last_up) = (Duration::ZERO, Instant::now());
        while down < self.patience {
            sleep(PAUSE).await;
            (down, last_up) = if self.is_up() { (Duration::ZERO, Instant::now()) } else { (down + PAUSE, last_up) };
            if down == WORTH_TELLING {
                self.last_said.lock().expect("no holder panics").clear();
                self.say_waiting("the NATS server is out of reach");
            }
        }
        let cause = self.complaint_since(last_up).map(|text| format!(": {text}")).unwrap_or_default();
        let patience = humantime::format_duration(self.patience);
        Error::Fault(format!("the NATS server has been out of reach for {patience}{cause}"))
    }

    /// Tries until it works, or until it is plain that it will not. Time without a connection does not count.
    pub(super) async fn persist<T, E: Into<async_nats::Error>, F: Future<Output = Result<T, E>>>(
        &self,
        action: &str,
        attempt: impl Fn() -> F,
    ) -> Result<T, Failure> {
        self.persist_for_room(action, ROOM_PATIENCE, attempt).await
    }

    /// As [`Link::persist`], but a full store has `room_patience` to make room.
    pub(super) async fn persist_for_room<T, E: Into<async_nats::Error>, F: Future<Output = Result<T, E>>>(
        &self,
        action: &str,
        room_patience: Duration,
        attempt: impl Fn() -> F,
    ) -> Result<T, Failure> {
        let (mut failing_since, mut tries) = (None, 0);
        loop {
            if self.is_up() {
                let began = Instant::now();
                let failure = match attempt().await {
                    Ok(value) => return Ok(value),
                    Err(cause) => self.explain(Failure::of(action, cause), action, began),
                };
                tries += 1;
                let patience = match failure.kind {
                    Kind::Full if tries < ROOM_TRIES => self.patience,
                    Kind::Passing => self.patience,
                    Kind::Missing if self.is_clustered() => self.patience,
                    Kind::Full => room_patience,
                    Kind::Missing | Kind::TooManyConsumers | Kind::Permanent => Duration::ZERO,
                };
                let failing = failing_since.get_or_insert_with(Instant::now).elapsed();
                if failing >= patience {
                    return Err(failure);
                } else if failing >= WORTH_TELLING {
                    self.say_waiting(failure);
                }
            } else {
                failing_since = None;
            }
            sleep(PAUSE).await;
        }
    }

    /// A request that the login's permissions forbid just gets no answer.
    pub(super) fn explain(&self, failure: Failure, action: &str, began: Instant) -> Failure {
        match self.complaint_since(began) {
            Some(text) if failure.kind == Kind::Passing && text.to_lowercase().contains("permissions violation") => {
                Failure::new(Kind::Permanent, action, text)
            }
            _ => failure,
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
    pub(super) async fn runs(&self) -> Result<Vec<String>, Failure> {
        let streams: Vec<String> =
            self.persist("list the runs", || self.jetstream.stream_names().try_collect()).await?;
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

fn failure(action: &str, cause: impl Into<async_nats::Error>) -> Error {
    Failure::of(action, cause).into()
}
