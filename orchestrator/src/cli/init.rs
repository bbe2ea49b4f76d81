//! `stressctl init`

use std::path::{Path, PathBuf};

use super::error::CommandError;
use crate::error::{Exit, IoContext, Result};
use crate::process::{shell_word, text};

/// Names, each with its content.
type Files = [(&'static str, &'static str); 2];

const CATALOG: &str = "catalog.yaml";
const TESTS: Files = [
    (CATALOG, include_str!("../../starter/catalog.yaml")),
    ("SharedCounter.java", include_str!("../../starter/SharedCounter.java")),
];

/// Where the project file looks for tests. A repository's root has other YAML files, which are not catalogs.
const TESTS_FOLDER: &str = "stress";
const PROJECT: Files = [
    ("stressctl.yaml", include_str!("../../starter/stressctl.yaml")),
    ("stressctl-matrix.yaml", include_str!("../../starter/stressctl-matrix.yaml")),
];

const WORKFLOWS_FOLDER: &str = ".github/workflows";
const WORKFLOWS: Files = [
    ("stressctl-nightly.yml", include_str!("../../starter/stressctl-nightly.yml")),
    ("stressctl-shards.yml", include_str!("../../starter/stressctl-shards.yml")),
];

#[derive(clap::Args)]
pub struct Options {
    /// The folder to write to; it is made if it is missing [default: the current one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Also write a project file and a matrix, and put the catalog under stress/
    #[arg(long)]
    project: bool,
    /// Write GitHub workflows that run the project every night, and the project unless there is one
    #[arg(long)]
    workflow: bool,
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let folder = self.folder.clone().unwrap_or_default();
        let files = self.files(&folder);
        if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(CommandError::AlreadyExists(taken.to_path_buf()).into());
        }
        for (path, content) in &files {
            let parent = path.parent().unwrap_or(&folder);
            std::fs::create_dir_all(parent).cannot("create", parent)?;
            std::fs::write(path, content).cannot("write", path)?;
            super::print(|out| writeln!(out, "Wrote {}", path.display()))?;
        }
        super::print(|out| writeln!(out, "{}", self.next_steps(&folder))).map(|()| Exit::Success)
    }

    fn files(&self, folder: &Path) -> Vec<(PathBuf, &'static str)> {
        let under =
            |subfolder: &str, files: Files| files.map(|(name, content)| (folder.join(subfolder).join(name), content));
        let mut files = Vec::new();
        if self.project || (self.workflow && !folder.join(PROJECT[0].0).exists()) {
            files.extend(under("", PROJECT).into_iter().chain(under(TESTS_FOLDER, TESTS)));
        }
        if self.workflow {
            files.extend(under(WORKFLOWS_FOLDER, WORKFLOWS));
        }
        if files.is_empty() {
            files.extend(under("", TESTS));
        }
        files
    }

    fn next_steps(&self, folder: &Path) -> String {
        let enter =
            self.folder.as_ref().map(|folder| format!("cd {} && ", shell_word(&text(folder)))).unwrap_or_default();
        if self.workflow {
            format!(
                "Try the night's run with: {enter}stressctl run --profile nightly\n\
                 On GitHub, set the variable STRESSCTL_TARBALL to a release's URL, and the source of Pages to GitHub Actions."
            )
        } else if self.project {
            format!("Run it with: {enter}stressctl run")
        } else {
            format!("Run it with: stressctl run {}", shell_word(&text(folder.join(CATALOG))))
        }
    }
}
