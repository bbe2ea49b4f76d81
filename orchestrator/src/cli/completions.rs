//! `stressctl completions`

use clap::CommandFactory;

use crate::error::{Exit, Result};

#[derive(clap::Args)]
pub struct Options {
    #[arg(default_value = "bash")]
    shell: clap_complete::Shell,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "stressctl", &mut script);
        super::print(|out| out.write_all(&script)).map(|()| Exit::Success)
    }
}
