//! Stores a JDK or a launcher on the server when an agent asks for it. Most fleets have most builds, and a JDK is large.

use std::collections::HashMap;
use std::sync::Arc;

use stressctl_cluster::Channel;
use tokio::task::{JoinSet, spawn_blocking};

use crate::error::{IoContext, Result};
use crate::fleet::builds;
use crate::fleet::error::FleetError;
use crate::fleet::wire::{Bundled, Supply};

pub struct Supplier {
    channel: Arc<Channel>,
    builds: Vec<Bundled>,
    /// By hash, for those that have been asked for.
    states: HashMap<String, Supply>,
    uploads: JoinSet<(String, Supply)>,
}

impl Supplier {
    pub fn new(channel: Arc<Channel>, builds: Vec<Bundled>) -> Supplier {
        Supplier { channel, builds, states: HashMap::new(), uploads: JoinSet::new() }
    }

    /// Begins the upload if this is the first request for it, and tells the user so with `say`.
    pub fn answer(&mut self, hash: &str, say: impl Fn(&str)) -> Supply {
        while let Some(Ok((hash, state))) = self.uploads.try_join_next() {
            if let Supply::Refused(reason) = &state {
                say(reason);
            }
            self.states.insert(hash, state);
        }
        if let Some(state) = self.states.get(hash) {
            return state.clone();
        }
        let Some(build) = self.builds.iter().find(|build| build.hash == hash).cloned() else {
            return Supply::Refused(format!("the run has no build {hash}"));
        };
        say(&format!("Sending {} to the agents that lack it", build.path.display()));
        let channel = self.channel.clone();
        self.uploads.spawn(async move {
            let state = match upload(&channel, build.clone()).await {
                Ok(()) => Supply::Stored,
                Err(error) => Supply::Refused(error.to_string()),
            };
            (build.hash, state)
        });
        self.states.insert(hash.to_owned(), Supply::Coming);
        Supply::Coming
    }
}

async fn upload(channel: &Channel, Bundled { path, name, hash, .. }: Bundled) -> Result<()> {
    let source = path.clone();
    let pack = move || tempfile::tempfile().and_then(|file| builds::pack(&source, &name, &file).map(|()| file));
    let file = spawn_blocking(pack).await.cannot("bundle", &path)?.cannot("bundle", &path)?;
    if channel.store(&path.to_string_lossy(), file).await? != hash {
        return Err(FleetError::BuildChanged(path).into());
    }
    Ok(())
}
