//! A run as an agent knows it: the queues that this host can serve, and how much of the host the run has had.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::consumer::PullConsumer;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::attempt::Context;
use crate::cluster::channel::{Channel, MANIFEST};
use crate::cluster::link::failure;
use crate::cluster::wire::{Answer, Manifest, VERSION, Versioned};
use crate::cluster::{Link, Offer};
use crate::error::{IoContext, Result};
use crate::files::temporary_folder;
use crate::schedule::Demand;
use crate::vm::Cell;

/// So that a lease survives several renewals that are late or lost.
const BEATS_IN_A_LEASE: u32 = 5;
const BEAT_WHEN_REFUSING: Duration = Duration::from_secs(1);

pub struct Served {
    pub channel: Arc<Channel>,
    /// The submitter's version, if it is not ours. Such a run has no workplace and no queues.
    pub foreign_version: Option<String>,
    pub workplace: Option<Arc<Workplace>>,
    pub answers: BTreeMap<String, Answer>,
    pub queues: BTreeMap<String, Queue>,
    /// How often to renew its leases and tell its submitter that we are here.
    pub beat: Duration,
    pub next_beat: Instant,
    /// The CPUs that its tests have reserved now, and the CPU-seconds that they have had.
    pub cpus: usize,
    pub usage: f64,
    /// Stops its tests, also by being dropped.
    pub stopping: watch::Sender<bool>,
}

/// Where a run's attempts have their folders. It is removed after the last of them.
pub struct Workplace {
    pub context: Arc<Context>,
    _folder: TempDir,
}

pub struct Queue {
    pub consumer: PullConsumer,
    pub cell: Arc<Cell>,
    pub demand: Demand,
    /// Whether a request to it is unanswered.
    pub is_asked: bool,
    /// Whether it was empty at the last answer, and when that came.
    pub is_dry: bool,
    pub answered: Option<Instant>,
    /// It is left alone until then.
    pub rests_until: Instant,
}

impl Served {
    /// Fails while the submitter is still setting the run up.
    pub async fn join(link: Link, name: String, offer: Arc<Offer>) -> Result<Served> {
        let channel = Arc::new(Channel::open(link, name).await?);
        let mut text = Vec::new();
        let mut object = channel.objects.get(MANIFEST).await.map_err(|cause| failure("find a manifest", cause))?;
        object.read_to_end(&mut text).await.cannot_do("read a manifest")?;
        let Versioned { version } = serde_json::from_slice(&text).cannot_do("read a manifest")?;
        let mut served = Served {
            channel,
            foreign_version: Some(version).filter(|version| version != VERSION),
            workplace: None,
            answers: BTreeMap::new(),
            queues: BTreeMap::new(),
            beat: BEAT_WHEN_REFUSING,
            next_beat: Instant::now(),
            cpus: 0,
            usage: 0.0,
            stopping: watch::Sender::new(false),
        };
        if served.foreign_version.is_none() {
            served.take_on(serde_json::from_slice(&text).cannot_do("read a manifest")?, &offer).await?;
        }
        Ok(served)
    }

    async fn take_on(&mut self, manifest: Manifest, offer: &Offer) -> Result<()> {
        for (name, need) in &manifest.needs {
            let answer = match offer.meet(need, &manifest) {
                Err(answer) => answer,
                Ok((cell, demand)) => {
                    let (consumer, rests_until) = (self.channel.consumer(name).await?, Instant::now());
                    let queue =
                        Queue { consumer, cell, demand, is_asked: false, is_dry: false, answered: None, rests_until };
                    self.queues.insert(name.clone(), queue);
                    Answer::Serves
                }
            };
            self.answers.insert(name.clone(), answer);
        }
        let temporary = temporary_folder("agent")?;
        let folder = temporary.path().canonicalize().cannot("find", temporary.path())?;
        let context = Context::new(folder, manifest.settings, offer.name.clone());
        self.workplace = Some(Arc::new(Workplace { context: Arc::new(context), _folder: temporary }));
        self.beat = manifest.lease / BEATS_IN_A_LEASE;
        Ok(())
    }
}
