//! `stressctl report`

use std::path::PathBuf;

use crate::error::{Exit, Result};
use crate::report::{self, Report};
use crate::store::{PAGE_FILE, Run, RunFolder, Shelf};

#[derive(clap::Args)]
pub struct Options {
    /// A run folder
    run: PathBuf,
    /// Another folder of earlier runs to compare with; repeatable
    #[arg(long, value_name = "DIR")]
    history: Vec<PathBuf>,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let run = Run::load(&self.run)?;
        let _lock = RunFolder::lock(&self.run)?;
        self.history.iter().try_for_each(|folder| Shelf::scan(folder).map(drop))?;
        super::warn_of_damage(&run);
        Report::new(&run, &[report::usual_shelves(&self.run), self.history].concat()).write()?;
        super::print(|out| writeln!(out, "{}", self.run.join(PAGE_FILE).display())).map(|()| Exit::Success)
    }
}
