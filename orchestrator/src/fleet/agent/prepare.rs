//! Makes this host ready for a run: gets the builds that it lacks, judges each need, and opens the queues.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::PathBuf;
use std::sync::Arc;

use stressctl_cluster::{Channel, json_file, queue_name};
use tokio::task::spawn_blocking;

use super::depot::{Depot, Loan};
use super::installation::{self, Finder, Installation};
use super::served::{Queue, Workplace};
use crate::catalog::Test;
use crate::error::{IoContext, Result};
use crate::fleet::error::Checked;
use crate::fleet::offer::Fit;
use crate::fleet::wire::{Answer, Bundled, Manifest, Suite};
use crate::fleet::{Offer, builds, relocate};
use crate::schedule::Demand;
use crate::vm::Vm;

pub struct Prepared {
    pub workplace: Arc<Workplace>,
    /// By need: how its tests run here, if they do.
    pub fits: Vec<Option<(Arc<Installation>, Demand)>>,
    pub queues: BTreeMap<String, Queue>,
    /// The hash of our answers, which are in the bucket.
    pub answers: String,
}

pub struct Preparation {
    pub channel: Arc<Channel>,
    pub manifest: Arc<Manifest>,
    pub offer: Arc<Offer>,
    pub depot: Arc<Depot>,
}

impl Preparation {
    pub async fn run(&self) -> Result<Prepared> {
        let Preparation { channel, manifest, offer, .. } = self;
        let (mut answers, mut fits) = (vec![Answer::Serves; manifest.needs.len()], vec![None; manifest.needs.len()]);
        for (cell, installation) in self.installations().await?.into_iter().enumerate() {
            let needs: Vec<_> = (0..manifest.needs.len()).filter(|&need| manifest.needs[need].cell == cell).collect();
            let judged = match installation {
                Ok(installation) => self.judge(&installation, &needs).await?.map(|fits| (Arc::new(installation), fits)),
                Err(reason) => Err(reason),
            };
            for (place, &need) in needs.iter().enumerate() {
                match &judged {
                    Ok((installation, judged)) => match judged[place].clone() {
                        Ok(demand) => fits[need] = Some((installation.clone(), demand)),
                        Err(answer) => answers[need] = answer,
                    },
                    Err(reason) => answers[need] = Answer::Unfit(reason.to_string()),
                }
            }
        }
        let mut queues = BTreeMap::new();
        for (queue, fit) in manifest.queues.iter().zip(&fits) {
            let Some((_, demand)) = fit else { continue };
            match queues.entry(queue_name(*queue)) {
                Entry::Vacant(place) => {
                    let consumer = channel.queue(place.key()).await?;
                    place.insert(Queue::new(consumer, demand.clone()));
                }
                Entry::Occupied(mut queue) => queue.get_mut().admit(demand),
            }
        }
        let answers = channel.store("an agent's answers", json_file(&answers)?).await?;
        Ok(Prepared { workplace: Arc::new(Workplace::new(manifest, offer)?), fits, queues, answers })
    }

    /// By cell.
    async fn installations(&self) -> Result<Vec<Checked<Installation>>> {
        let (manifest, offer) = (self.manifest.clone(), self.offer.clone());
        let find = move || {
            let objections: Vec<_> =
                manifest.cells.iter().filter_map(|_| offer.objection(&manifest).map(Err)).collect();
            if !objections.is_empty() {
                return objections;
            }
            // The agent may have outlived a build at one of its paths.
            crate::vm::forget_answers();
            let mut own_vms: Vec<Vm> = offer.vms.iter().filter_map(|vm| vm.as_it_is_now().ok()).collect();
            // A script starts the JDK at the path that it names, and may read the files beside it.
            let scripts = manifest.cells.iter().map(|cell| &cell.vm);
            let scripts = scripts.filter(|vm| builds::separate_launcher(vm).is_some() && !vm.can_fork());
            own_vms.extend(scripts.cloned());
            let mut finder = Finder { builds: &manifest.builds, own_vms, hashes: Default::default() };
            manifest.cells.iter().map(|cell| finder.install(cell)).collect()
        };
        spawn_blocking(find).await.cannot_do("look for a run's builds")
    }

    /// The needs are of one cell.
    async fn judge(&self, installation: &Installation, needs: &[usize]) -> Result<Checked<Vec<Fit>>> {
        let mut loans = Vec::new();
        let cell = match self.borrow(&installation.bundles, &mut loans).await? {
            Ok(folders) => installation.cell(&folders),
            Err(reason) => return Ok(Err(reason)),
        };
        let mut suites = Vec::<Test>::new();
        for Suite { sample, bundles } in &self.manifest.suites {
            match self.borrow(bundles, &mut loans).await? {
                Ok(folders) => suites.push(relocate::relocate_suite(sample, bundles, &folders)),
                Err(reason) => return Ok(Err(reason)),
            }
        }
        let (manifest, offer, needs) = (self.manifest.clone(), self.offer.clone(), needs.to_vec());
        let judge = move || {
            installation::check(&cell.vm)?;
            let needs: Vec<_> = needs.iter().map(|&need| &manifest.needs[need]).collect();
            Ok(offer.judge(cell, &needs, &suites, &manifest.settings.selection))
        };
        spawn_blocking(judge).await.cannot_do("judge a run's needs")
    }

    /// The folders of bundles, which stay for as long as `loans` does.
    async fn borrow(&self, bundles: &[Bundled], loans: &mut Vec<Loan>) -> Result<Checked<Vec<PathBuf>>> {
        let mut folders = Vec::new();
        for bundle in bundles {
            match self.depot.lend(&self.channel, bundle).await? {
                Ok(loan) => {
                    folders.push(loan.folder().to_owned());
                    loans.push(loan);
                }
                Err(reason) => return Ok(Err(reason)),
            }
        }
        Ok(Ok(folders))
    }
}
