//! `stressctl init`

use std::path::PathBuf;

use crate::error::{Error, Exit, IoContext, Result};
use crate::process::{shell_word, text};

const CATALOG: &str = "catalog.yaml";
const FILES: [(&str, &str); 2] = [
    (CATALOG, include_str!("../../starter/catalog.yaml")),
    ("SharedCounter.java", include_str!("../../starter/SharedCounter.java")),
];

#[derive(clap::Args)]
pub struct Options {
    /// The folder to write to; it is made if it is missing [default: the current one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let folder = self.folder.unwrap_or_default();
        let files = FILES.map(|(name, content)| (folder.join(name), content));
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(Error::Usage(format!("{} already exists; name another folder", taken.display())));
        }
        std::fs::create_dir_all(&folder).cannot("create", &folder)?;
        for (path, content) in &files {
            std::fs::write(path, content).cannot("write", path)?;
            super::print(|out| writeln!(out, "Wrote {}", path.display()))?;
        }
        let quoted = shell_word(&text(folder.join(CATALOG)));
        super::print(|out| writeln!(out, "Run it with: stressctl run {quoted}")).map(|()| Exit::Success)
    }
}
