//! Keeps an agent's list of runs like the server's, and prepares for each that is new.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::prepare::{Preparation, Prepared};
use super::served::Served;
use super::{Agent, Event, log};
use crate::error::Result;
use crate::fleet::wire::{VERSION, Versioned};

/// How often to list the runs, in case the news of a change was lost, and to try a preparation that has failed.
const INTERVAL: Duration = Duration::from_secs(3);

/// A run that has no bucket, as it comes or goes, must not hold up the others.
const JOIN_LIMIT: Duration = Duration::from_secs(10);

impl Agent {
    pub(super) fn survey(&mut self) {
        if self.is_surveying || Instant::now() < self.next_survey || !self.link.is_up() {
            return;
        }
        (self.is_surveying, self.next_survey) = (true, Instant::now() + INTERVAL);
        let (link, known) = (self.link.clone(), HashSet::<_>::from_iter(self.runs.keys().cloned()));
        self.tasks.spawn(async move {
            let Ok(names) = link.runs().await.inspect_err(|failure| log(&failure.to_string())) else {
                return Event::Surveyed(None);
            };
            let mut new = Vec::new();
            for name in names.iter().filter(|&name| !known.contains(name)) {
                match timeout(JOIN_LIMIT, Served::join(link.clone(), name.clone())).await {
                    Ok(Ok(served)) => new.extend(served),
                    Ok(Err(error)) => log(&format!("Not serving {name}: {error}")),
                    Err(_) => log(&format!("Not serving {name}: the server does not give its manifest")),
                }
            }
            Event::Surveyed(Some((names, new)))
        });
    }

    /// Dropping a run that has left the server kills its tests.
    pub(super) fn update_runs(&mut self, names: Vec<String>, new: Vec<Served>) {
        for (name, _) in self.runs.extract_if(|name, _| !names.contains(name)) {
            log(&format!("{name} has ended"));
            self.depot.release_idle();
        }
        for served in new {
            let name = served.channel.name.clone();
            if let Err(Versioned { version }) = &served.manifest {
                log(&format!("Refusing {name}: it is from stressctl {version}, and this is {VERSION}"));
            }
            self.runs.insert(name, Served { usage: self.least_usage, ..served });
        }
        self.run_names.send_replace(names);
    }

    pub(super) fn prepare(&mut self) {
        let (now, is_leaving) = (Instant::now(), self.is_leaving());
        if !is_leaving {
            for (name, run) in self.runs.iter_mut() {
                let (Ok(manifest), Some(_)) = (&run.manifest, run.prepare_at.take_if(|at| *at <= now)) else {
                    continue;
                };
                let preparation = Preparation {
                    channel: run.channel.clone(),
                    manifest: manifest.clone(),
                    offer: self.offer.clone(),
                    depot: self.depot.clone(),
                };
                let (name, mut runs) = (name.clone(), self.run_names.subscribe());
                self.tasks.spawn(async move {
                    let prepared = tokio::select! {
                        _ = runs.wait_for(|runs| !runs.contains(&name)) => None,
                        prepared = preparation.run() => Some(prepared),
                    };
                    Event::Prepared(name, prepared)
                });
            }
        }
    }

    pub(super) fn note_prepared(&mut self, name: &str, prepared: Option<Result<Prepared>>) {
        let (Some(run), Some(prepared)) = (self.runs.get_mut(name), prepared) else { return };
        run.next_beat = Instant::now();
        match prepared {
            Ok(prepared) => {
                let (served, all) = (prepared.fits.iter().flatten().count(), prepared.fits.len());
                log(&format!("Serving {served} of the {all} kinds of test of {name}"));
                run.prepared = Some(prepared);
                // A slot's templates are of the vm-worker that was at its path when they started.
                self.idle_slots.clear();
            }
            Err(error) => {
                log(&format!("Not serving {name}: {error}"));
                (run.obstacle, run.prepare_at) = (Some(error.to_string()), Some(Instant::now() + INTERVAL));
            }
        }
    }
}
