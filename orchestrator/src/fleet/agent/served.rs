//! A run as an agent knows it: the queues that this host can serve, and how much of the host the run has had.

use std::collections::BTreeMap;
use std::io::read_to_string;
use std::sync::Arc;
use std::time::Duration;

use stressctl_cluster::{Channel, Link};
use tempfile::TempDir;
use tokio::sync::watch;
use tokio::time::Instant;

use super::prepare::Prepared;
use crate::attempt::Context;
use crate::error::{IoContext, Result};
use crate::files::temporary_folder;
use crate::fleet::Offer;
use crate::fleet::wire::{Manifest, Readiness, VERSION, Versioned};
use crate::schedule::Demand;

/// So that a lease survives several renewals that are late or lost.
const BEATS_IN_A_LEASE: u32 = 5;
const BEAT_WHEN_REFUSING: Duration = Duration::from_secs(1);

pub struct Served {
    pub channel: Arc<Channel>,
    /// Or the submitter's version, if it is not ours.
    pub manifest: Result<Arc<Manifest>, Versioned>,
    pub prepared: Option<Prepared>,
    /// When to prepare for it. None while that goes on, and once it is done.
    pub prepare_at: Option<Instant>,
    /// Why the last preparation failed.
    pub obstacle: Option<String>,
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
    pub consumer: stressctl_cluster::Queue,
    /// Of the smallest of its tests that we can run.
    pub demand: Demand,
    /// Whether a request to it is unanswered.
    pub is_asked: bool,
    /// Whether it was empty at the last answer, and when that came.
    pub is_dry: bool,
    pub answered: Option<Instant>,
    /// Since when every request has failed, and how the last did.
    pub failing: Option<(Instant, String)>,
    /// It is left alone until then.
    pub rests_until: Instant,
}

impl Served {
    /// None while the submitter is still setting the run up.
    pub async fn join(link: Link, name: String) -> Result<Option<Served>> {
        let channel = Arc::new(Channel::open(link, name).await?);
        let Some(file) = channel.manifest().await? else { return Ok(None) };
        let text = read_to_string(file).cannot_do("read a manifest")?;
        let versioned: Versioned = serde_json::from_str(&text).cannot_do("read a manifest")?;
        let manifest = match versioned.version == VERSION {
            true => Ok(Arc::new(serde_json::from_str::<Manifest>(&text).cannot_do("read a manifest")?)),
            false => Err(versioned),
        };
        Ok(Some(Served {
            channel,
            prepared: None,
            prepare_at: Some(Instant::now()),
            obstacle: None,
            beat: manifest.as_ref().map_or(BEAT_WHEN_REFUSING, |manifest| manifest.lease / BEATS_IN_A_LEASE),
            manifest,
            next_beat: Instant::now(),
            cpus: 0,
            usage: 0.0,
            stopping: watch::Sender::new(false),
        }))
    }

    pub fn queues(&self) -> &BTreeMap<String, Queue> {
        const NONE: &BTreeMap<String, Queue> = &BTreeMap::new();
        self.prepared.as_ref().map_or(NONE, |prepared| &prepared.queues)
    }

    pub fn queue_mut(&mut self, name: &str) -> Option<&mut Queue> {
        self.prepared.as_mut()?.queues.get_mut(name)
    }

    /// A submitter must not count on an agent that cannot take its jobs.
    pub fn readiness(&self) -> Readiness {
        let Some(prepared) = &self.prepared else {
            return self.obstacle.clone().map_or(Readiness::Preparing, Readiness::Unable);
        };
        let mut failures = prepared.queues.values().filter_map(|queue| queue.failing.as_ref());
        match failures.find(|(since, _)| since.elapsed() > self.beat * BEATS_IN_A_LEASE) {
            Some((_, cause)) => Readiness::Unable(cause.clone()),
            None => Readiness::Ready { answers: prepared.answers.clone() },
        }
    }
}

impl Workplace {
    pub fn new(manifest: &Manifest, offer: &Offer) -> Result<Workplace> {
        let temporary = temporary_folder("agent")?;
        let folder = temporary.path().canonicalize().cannot("find", temporary.path())?;
        let context = Context::new(folder, manifest.settings.clone(), offer.name.clone());
        Ok(Workplace { context: Arc::new(context), _folder: temporary })
    }
}

impl Queue {
    pub fn new(consumer: stressctl_cluster::Queue, demand: Demand) -> Queue {
        let rests_until = Instant::now();
        Queue { consumer, demand, is_asked: false, is_dry: false, answered: None, failing: None, rests_until }
    }

    /// Adds another kind of test to it.
    pub fn admit(&mut self, demand: &Demand) {
        let size = |Demand { resources, .. }: &Demand| (resources.exclusive, resources.cpus, resources.memory);
        if size(demand) < size(&self.demand) {
            self.demand = demand.clone();
        }
    }
}
