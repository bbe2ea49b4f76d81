//! `stressctl index`

use std::path::PathBuf;

use super::error::CommandError;
use crate::error::{Exit, Result};
use crate::files::JOURNAL_FILE;
use crate::report::html;
use crate::report::listing::Lister;
use crate::store::{PAGE_FILE, REPORTS};

#[derive(clap::Args)]
pub struct Options {
    /// A folder of runs
    #[arg(value_name = "DIR", default_value = REPORTS)]
    folder: PathBuf,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        if self.folder.join(JOURNAL_FILE).exists() {
            return Err(CommandError::IndexOfOneRun(self.folder).into());
        }
        let listing = Lister::default().list(&self.folder)?;
        listing.skipped.iter().for_each(|it| super::warn_skipped(&it.name, &it.reason));
        html::write_page(&self.folder, &html::listing_page(&listing, false))?;
        super::print(|out| writeln!(out, "{}", self.folder.join(PAGE_FILE).display())).map(|()| Exit::Success)
    }
}
