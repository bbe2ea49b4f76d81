//! Puts a run on the server, and takes it off again.
//!
//! Its name there is the run's id and a digest of all that it asks of agents. So a resumed run finds what its last
//! submitter left, unless the code or the options have changed.

use std::collections::BTreeSet;
use std::io::BufReader;
use std::time::Duration;

use stressctl_cluster::{Channel, Failure, Kind, Link, RUN_PREFIX, RunStream, queue_name};

use super::Fleet;
use super::needs::{self, MOST_QUEUES, Needs};
use crate::attempt::Context;
use crate::error::{IoContext, Result};
use crate::execute::work::Work;
use crate::fleet::builds;
use crate::fleet::wire::{self, Bundled, Manifest, Suite};
use crate::plan::Settings;
use crate::report::progress::Progress;
use crate::store::Journal;

/// How long the end of a run waits for the server.
const FAREWELL: Duration = Duration::from_secs(10);

pub struct Setup<'a> {
    pub link: Link,
    fleet: &'a Fleet,
    /// What the names of all this run's sittings begin with.
    family: String,
    name: String,
    settings: Settings,
    pub needs: Needs,
    pub builds: Vec<Bundled>,
}

impl<'a> Setup<'a> {
    /// It reads the run's builds first, which would keep a connection waiting.
    pub async fn new(fleet: &'a Fleet, context: &Context, works: &[Work], progress: &Progress) -> Result<Setup<'a>> {
        let needs = Needs::of(works);
        let builds = builds::of_cells(&needs.cells)?;
        let mut settings = context.settings.for_another_run();
        settings.selection = needs::for_conditions(&settings.selection);
        let code: BTreeSet<_> = works.iter().map(|work| wire::digest(&(&work.case.test, &work.fingerprint))).collect();
        let Fleet { lease, labels, replicas, .. } = fleet;
        let all = (wire::VERSION, &settings, lease, labels, replicas, &needs.cells, &needs.needs, &builds, code);
        let family = format!("{}{}-", RUN_PREFIX, Journal::header(&context.folder)?.id);
        let name = format!("{family}{}", &wire::digest(&all)[..8]);
        let link = Link::open(&fleet.access, fleet.patience).await?.speaking(progress.voice());
        Ok(Setup { link, fleet, family, name, settings, needs, builds })
    }

    /// Makes what is missing of the stream and the bucket. Agents wait for [`Setup::announce`].
    pub async fn create(&self) -> Result<(Channel, RunStream)> {
        self.sweep().await?;
        let stream = RunStream::create(&self.link, &self.name, self.fleet.lease, self.fleet.replicas).await?;
        Ok((Channel::open(self.link.clone(), self.name.clone()).await?, stream))
    }

    /// Makes as many queues as the run can use and the server allows, which it tells only by refusing one. Returns the
    /// queue of each need.
    pub async fn create_queues(&self, channel: &Channel, stream: &RunStream) -> Result<Vec<usize>> {
        // The agents of a resumed run go by the manifest that they have read.
        let mut queues = match channel.manifest().await? {
            Some(file) => {
                serde_json::from_reader::<_, Manifest>(BufReader::new(file)).cannot_do("read a manifest")?.queues
            }
            None => needs::deal(&self.needs.needs, MOST_QUEUES),
        };
        for number in 0..queues.iter().max().map_or(0, |last| last + 1) {
            match stream.create_queue(&queue_name(number)).await {
                Err(Failure { kind: Kind::TooManyConsumers, .. }) if number > 0 => {
                    queues = needs::deal(&self.needs.needs, number);
                    break;
                }
                created => created?,
            }
        }
        Ok(queues)
    }

    /// Removes this run's outdated sittings, and any run that was abandoned.
    async fn sweep(&self) -> Result<()> {
        let runs = self.link.runs().await?;
        for run in runs.iter().filter(|&run| *run != self.name) {
            if run.starts_with(&self.family) || self.link.is_abandoned(run, self.fleet.lease).await {
                self.link.remove_run(run).await;
            }
        }
        Ok(())
    }

    pub async fn announce(&self, channel: &Channel, suites: Vec<Suite>, queues: &[usize]) -> Result<()> {
        let manifest = Manifest {
            version: wire::VERSION.to_owned(),
            settings: self.settings.clone(),
            lease: self.fleet.lease,
            labels: self.fleet.labels.clone(),
            cells: self.needs.cells.clone(),
            builds: self.builds.clone(),
            suites,
            needs: self.needs.needs.clone(),
            queues: queues.to_vec(),
        };
        Ok(channel.announce(&manifest).await?)
    }

    /// A run that stays behind is taken over by `--resume`, or swept away in time.
    pub async fn withdraw(&self) {
        if self.link.is_up() {
            let _ = tokio::time::timeout(FAREWELL, self.link.remove_run(&self.name)).await;
        }
    }
}
