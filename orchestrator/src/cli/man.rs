//! `stressctl man`

use std::path::PathBuf;

use clap::CommandFactory;

use crate::error::{Exit, IoContext, Result};

#[derive(clap::Args)]
pub struct Options {
    /// The folder to write to, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        std::fs::create_dir_all(&self.folder).cannot("create", &self.folder)?;
        clap_mangen::generate_to(super::Cli::command(), &self.folder).cannot("write to", &self.folder)?;
        Ok(Exit::Success)
    }
}
