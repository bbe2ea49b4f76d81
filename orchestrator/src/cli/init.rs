//! `stressctl init`

use std::path::PathBuf;

use crate::error::{Error, Exit, IoContext, Result};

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
        let files = FILES.map(|(name, text)| (folder.join(name), text));
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(Error::Usage(format!("{} already exists; name another folder", taken.display())));
        }
        std::fs::create_dir_all(&folder).cannot("create", &folder)?;
        for (path, text) in &files {
            std::fs::write(path, text).cannot("write", path)?;
            super::print(|out| writeln!(out, "Wrote {}", path.display()))?;
        }
        let catalog = folder.join(CATALOG).display().to_string();
        let quoted = shlex::try_quote(&catalog).expect("a path that could be written has no NUL");
        super::print(|out| writeln!(out, "Run it with: stressctl run {quoted}")).map(|()| Exit::Success)
    }
}
