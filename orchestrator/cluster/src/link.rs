//! A connection to the cluster, which outlasts the server's restarts. Whenever it waits, it says for what.

use std::fmt::Display;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_nats::connection::State;
use async_nats::{Client, Event, Subscriber, jetstream};
use futures_util::{StreamExt, TryStreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, sleep, timeout};

use crate::error::{Error, Result};
use crate::failure::{Failure, Kind};
use crate::{Access, subjects};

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
pub(crate) const LEAST_MAX_PAYLOAD: usize = 4 << 10;

#[derive(Clone)]
pub struct Link {
    pub(crate) client: Client,
    pub(crate) jetstream: jetstream::Context,
    /// How long the server may fail us before that is an error.
    pub(crate) patience: Duration,
    voice: Arc<dyn Fn(&str) + Send + Sync>,
    /// What we last said, since many requests fail alike.
    last_said: Arc<Mutex<String>>,
    /// The server's last complaint about the connection, which comes apart from the request that caused it.
    complaint: Arc<Mutex<Option<(Instant, String)>>>,
}

/// A message that is not stored. Its sender may wait for an answer.
pub struct Call(async_nats::Message);

pub struct Calls(Subscriber);

impl Call {
    /// None if it is not a `T`.
    pub fn content<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&self.0.payload).ok()
    }
}

impl Calls {
    pub async fn next(&mut self) -> Option<Call> {
        self.0.next().await.map(Call)
    }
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
            return Err(Error::NoJetStream(servers.to_owned()));
        }
        if server.max_payload < LEAST_MAX_PAYLOAD {
            return Err(Error::SmallPayload { servers: servers.to_owned(), max_payload: server.max_payload });
        }
        let (voice, last_said) = (Arc::new(|_: &str| ()), Arc::default());
        Ok(Link { jetstream: jetstream::new(client.clone()), client, patience, voice, last_said, complaint })
    }

    /// Gives it a way to say what it waits for.
    pub fn speaking(self, voice: impl Fn(&str) + Send + Sync + 'static) -> Link {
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

    pub(crate) fn largest_payload(&self) -> usize {
        self.client.max_payload().max(LEAST_MAX_PAYLOAD) - HEADER_ROOM
    }

    pub fn is_clustered(&self) -> bool {
        self.client.server_info().cluster.is_some()
    }

    /// Grows with each new connection.
    pub fn connections(&self) -> u64 {
        self.client.statistics().connects.load(Ordering::Relaxed)
    }

    pub fn is_up(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Resolves when the connection has been down for all of our patience.
    pub async fn lost(&self) -> Error {
        let (mut down, mut last_up) = (Duration::ZERO, Instant::now());
        while down < self.patience {
            sleep(PAUSE).await;
            (down, last_up) = if self.is_up() { (Duration::ZERO, Instant::now()) } else { (down + PAUSE, last_up) };
            if down == WORTH_TELLING {
                self.last_said.lock().expect("no holder panics").clear();
                self.say_waiting("the NATS server is out of reach");
            }
        }
        Error::Lost { patience: self.patience, complaint: self.complaint_since(last_up) }
    }

    /// Tries until it works, or until it is plain that it will not. Time without a connection does not count.
    pub(crate) async fn persist<T, E: Into<async_nats::Error>, F: Future<Output = Result<T, E>>>(
        &self,
        action: &str,
        attempt: impl Fn() -> F,
    ) -> Result<T, Failure> {
        self.persist_for_room(action, ROOM_PATIENCE, attempt).await
    }

    /// As [`Link::persist`], but a full store has `room_patience` to make room.
    pub(crate) async fn persist_for_room<T, E: Into<async_nats::Error>, F: Future<Output = Result<T, E>>>(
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
    pub(crate) fn explain(&self, failure: Failure, action: &str, began: Instant) -> Failure {
        match self.complaint_since(began) {
            Some(text) if failure.kind == Kind::Passing && text.to_lowercase().contains("permissions violation") => {
                Failure::new(Kind::Permanent, action, text)
            }
            _ => failure,
        }
    }

    /// Sends news that may be lost.
    pub(crate) async fn tell(&self, subject: impl Into<String>, news: &impl Serialize) {
        if let Some(payload) = serde_json::to_vec(news).ok()
            && self.is_up()
        {
            let _ = self.client.publish(subject.into(), payload.into()).await;
        }
    }

    pub async fn answer(&self, call: &Call, answer: &impl Serialize) {
        if let Some(inbox) = &call.0.reply {
            self.tell(inbox.as_str(), answer).await;
        }
    }

    /// Waits until what has been told has left this host, if it can.
    pub async fn flush(&self) {
        let _ = self.client.flush().await;
    }

    pub(crate) async fn listen(&self, subject: impl Into<String>) -> Result<Calls, Failure> {
        self.client.subscribe(subject.into()).await.map(Calls).map_err(|cause| Failure::of("subscribe", cause))
    }

    /// One call each time that a run comes or goes.
    pub async fn changes_of_runs(&self) -> Result<Calls, Failure> {
        self.listen(subjects::RUNS_CHANGED).await
    }

    pub async fn roll_calls(&self) -> Result<Calls, Failure> {
        self.listen(subjects::ROLL_CALL).await
    }

    /// The names of the runs that the server holds.
    pub async fn runs(&self) -> Result<Vec<String>, Failure> {
        let streams: Vec<String> =
            self.persist("list the runs", || self.jetstream.stream_names().try_collect()).await?;
        Ok(streams.into_iter().filter(|name| name.starts_with(subjects::RUN_PREFIX)).collect())
    }

    /// What each agent that is connected now answers.
    pub async fn roll_call<Member: DeserializeOwned>(&self) -> Result<Vec<Member>> {
        let inbox = self.client.new_inbox();
        let mut answers = self.listen(inbox.clone()).await?;
        let called = self.client.publish_with_reply(subjects::ROLL_CALL, inbox, "".into()).await;
        called.map_err(|cause| Failure::of("call the agents", cause))?;
        let mut members = Vec::new();
        while let Ok(Some(answer)) = timeout(ROLL_CALL_SILENCE, answers.next()).await {
            members.extend(answer.content());
        }
        Ok(members)
    }
}
