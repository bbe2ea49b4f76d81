//! Where a run's files go, and the lock that keeps two runners out of one folder.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{StoreError, Turn};
use crate::error::{IoContext, Result};
use crate::files::JOURNAL_FILE;
pub use crate::files::RESULTS_FILE;
use crate::units;

/// Where runs go unless `--out` says otherwise.
pub const REPORTS: &str = "reports";
pub const LATEST: &str = "latest";
pub const JUNIT_FILE: &str = "junit.xml";
pub const JMH_FILE: &str = "jmh.json";
pub const PAGE_FILE: &str = "index.html";
pub const SUMMARY_FILE: &str = "summary.md";
pub const OUTCOMES_FILE: &str = "outcomes.json";
pub const HISTORY_FILE: &str = "history.json";
pub const DETAILS_FOLDER: &str = "details";

/// A run folder that this process alone may write to. The kernel frees it when the process ends, however it does.
pub struct RunFolder {
    path: PathBuf,
    _lock: File,
}

impl RunFolder {
    /// A new folder under `reports`, named after the time, with `latest` pointing at it.
    pub fn create_under(reports: &Path) -> Result<RunFolder> {
        std::fs::create_dir_all(reports).cannot("create", reports)?;
        let time = units::show_instant(units::now_ms()).replace(':', "-");
        let mut name = time.clone();
        for number in 2.. {
            match std::fs::create_dir(reports.join(&name)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => name = format!("{time}-{number}"),
                created => {
                    created.cannot("create a folder in", reports)?;
                    break;
                }
            }
        }
        let folder = RunFolder::lock(&reports.join(&name))?;
        let (draft, latest) = (reports.join(format!(".{name}")), reports.join(LATEST));
        let linked = std::os::unix::fs::symlink(&name, &draft).and_then(|()| std::fs::rename(&draft, &latest));
        linked.cannot("replace", &latest)?;
        Ok(folder)
    }

    /// A folder for a new run: `out`, unless it is in use, or by default a new one under [`REPORTS`].
    pub fn create(out: Option<&Path>) -> Result<RunFolder> {
        let Some(path) = out else { return RunFolder::create_under(Path::new(REPORTS)) };
        let folder = RunFolder::lock(path)?;
        folder.check_unused()?;
        Ok(folder)
    }

    /// The folder, whatever it holds. It is made if it is missing.
    pub fn lock(path: &Path) -> Result<RunFolder> {
        if path.exists() && !path.is_dir() {
            return Err(StoreError::IsAFile(path.to_owned()).into());
        }
        std::fs::create_dir_all(path).cannot("create", path)?;
        let absolute = path.canonicalize().cannot("find", path)?;
        if absolute.to_str().is_none_or(|text| text.contains(':')) {
            return Err(StoreError::UnfitPath(absolute).into());
        }
        let lock = File::open(path).cannot("open", path)?;
        // `is_live` holds the lock for an instant.
        for _ in 0..5 {
            match lock.try_lock() {
                Ok(()) => return Ok(RunFolder { path: absolute, _lock: lock }),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
                Err(TryLockError::Error(error)) => return Err(error).cannot("lock", path),
            }
        }
        Err(StoreError::Locked(path.to_owned()).into())
    }

    /// Refuses a folder that holds a run, or files that a run would replace. Other files can stay.
    fn check_unused(&self) -> Result<()> {
        if self.path.join(JOURNAL_FILE).exists() {
            return Err(StoreError::HoldsARun(self.path.clone()).into());
        }
        let ours = [
            RESULTS_FILE,
            JUNIT_FILE,
            JMH_FILE,
            PAGE_FILE,
            SUMMARY_FILE,
            OUTCOMES_FILE,
            HISTORY_FILE,
            DETAILS_FOLDER,
            "tests",
        ];
        match ours.into_iter().find(|name| self.path.join(name).exists()) {
            Some(name) => Err(StoreError::WouldReplace { folder: self.path.clone(), name }.into()),
            None => Ok(()),
        }
    }

    /// Absolute.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Whether a runner is at work in the folder.
pub fn is_live(folder: &Path) -> bool {
    File::open(folder).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// The folder of an attempt's files, relative to the run folder. Whatever the name holds, it is plain ASCII.
pub fn attempt_folder(turn: &Turn) -> String {
    const READABLE_PART: usize = 80;
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let name: String = turn.case.chars().map(plain).take(READABLE_PART).collect();
    let digest = blake3::hash(turn.case.as_bytes()).to_hex();
    let retry = if turn.retry == 0 { String::new() } else { format!("-retry{}", turn.retry) };
    format!("tests/{name}-{}/{}{retry}", &digest[..12], turn.round)
}
