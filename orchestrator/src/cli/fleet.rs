//! The options that make `run` submit to a cluster.

use std::time::Duration;

use stressctl_cluster::{Access, Link};

use super::error::CommandError;
use crate::error::Result;
use crate::fleet::Fleet;
use crate::units::{UnitError, parse_millis_from};

#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
#[group(skip)]
pub struct Options {
    #[command(flatten)]
    access: Access,
    /// Use only agents that have this label; repeatable
    #[arg(long, value_name = "LABEL", requires = "nats")]
    label: Vec<String>,
    /// How long an agent may be silent before its tests go to another
    #[arg(long, value_name = "DURATION", requires = "nats", default_value = "15s", value_parser = a_second_or_more)]
    lease: Duration,
    /// How long to wait for a lost server, or for an agent that can run a test
    #[arg(long, value_name = "DURATION", requires = "nats", default_value = "60s", value_parser = a_second_or_more)]
    patience: Duration,
    /// How many of the cluster's servers keep the run
    #[arg(long, value_name = "N", requires = "nats", default_value = "1")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=5))]
    replicas: u8,
}

impl Options {
    pub fn is_given(&self) -> bool {
        self.access.nats.is_some()
    }

    /// None for a local run. It tries the server, so that a mistake shows before anything is built or written.
    pub fn fleet(&self) -> Result<Option<Fleet>> {
        if !self.is_given() {
            return Ok(None);
        }
        let Options { lease, patience, replicas, .. } = *self;
        let link = crate::process::runtime()?.block_on(Link::open(&self.access, patience))?;
        if replicas > 1 && !link.is_clustered() {
            return Err(CommandError::ReplicasOnOneServer(replicas).into());
        }
        let (access, labels) = (self.access.clone(), self.label.clone());
        Ok(Some(Fleet { access, labels, lease, patience, replicas: replicas.into() }))
    }
}

fn a_second_or_more(text: &str) -> Result<Duration, UnitError> {
    parse_millis_from(1000, text).map(Duration::from_millis)
}
