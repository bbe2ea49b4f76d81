//! `stressctl schema`

use clap::CommandFactory;

use crate::catalog::yaml::keys;
use crate::error::{Exit, Result};

#[derive(clap::Args)]
pub struct Options {
    /// The kind of file
    #[arg(default_value = "catalog")]
    of: Kind,
}

#[derive(Clone, clap::ValueEnum)]
enum Kind {
    Catalog,
    Project,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let schema = match self.of {
            Kind::Catalog => keys::schema(),
            Kind::Project => super::project::schema::schema(&super::Cli::command()),
        };
        super::print(|out| writeln!(out, "{schema:#}")).map(|()| Exit::Success)
    }
}
