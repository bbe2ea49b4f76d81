//! Finds the first bad commit with `git bisect`, building each commit that it asks for.
//!
//! All of it happens in a clone, so the user's checkout, its changes and the VM that has failed stay as they are.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::Reducer;
use crate::error::{Error, IoContext, Result};
use crate::hunt::lab::Halt;
use crate::process::text;
use crate::vm::{self, JdkChoice, Vm};

const LOG_LINES_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Bisecting commits")]
#[group(skip)]
pub struct Options {
    /// Find the first bad commit after this one, with git bisect
    #[arg(long, value_name = "REV", requires = "build_command", conflicts_with = "builds")]
    good: Option<String>,
    /// A commit that has the failure
    #[arg(long, value_name = "REV", requires = "good", default_value = "HEAD")]
    bad: String,
    /// The shell command that builds a commit, in the top folder of a clone
    #[arg(long, value_name = "CMD", requires = "good")]
    build_command: Option<String>,
    /// The launcher or JDK that it builds, from that folder [default: where the failing VM lies in the repository]
    #[arg(long, value_name = "PATH", requires = "good")]
    built: Option<PathBuf>,
    /// A folder of the repository
    #[arg(long, value_name = "DIR", requires = "good", default_value = ".")]
    repo: PathBuf,
}

pub struct History {
    repository: PathBuf,
    /// Full hashes.
    good: String,
    bad: String,
    build_command: String,
    built: PathBuf,
}

/// In the words of `git bisect`.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Good,
    Bad,
    Skip,
}

/// Ends a build's processes, however the wait for it ends.
struct ProcessGroup(Pid);

impl Options {
    /// None unless commits are to be bisected.
    pub fn history(&self, failing: &Vm) -> Result<Option<History>> {
        let (Some(good), Some(build_command)) = (&self.good, self.build_command.clone()) else { return Ok(None) };
        let top = git(&self.repo, &["rev-parse", "--show-toplevel"]);
        let top = top.map_err(|error| Error::usage(super::Error::NoRepository(Box::new(error))))?;
        let repository = PathBuf::from(top);
        let hash = |option: &'static str, name: &str| {
            let commit =
                git(&repository, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
            let (repository, name) = (repository.clone(), name.to_owned());
            commit.map_err(|_| Error::usage(super::Error::NoCommit { option, repository, name }))
        };
        let (good_hash, bad_hash) = (hash("--good", good)?, hash("--bad", &self.bad)?);
        if good_hash == bad_hash || git(&repository, &["merge-base", "--is-ancestor", &good_hash, &bad_hash]).is_err() {
            return Err(Error::usage(super::Error::NotAnAncestor { good: good.clone(), bad: self.bad.clone() }));
        }
        let built = self.built.as_deref().or(failing.launcher.strip_prefix(&repository).ok());
        let Some(built) = built.filter(|built| built.is_relative()).map(Path::to_owned) else {
            return Err(Error::usage(super::Error::BuiltIsUnknown));
        };
        Ok(Some(History { repository, good: good_hash, bad: bad_hash, build_command, built }))
    }
}

impl Reducer<'_> {
    /// Returns what was found, as a sentence.
    pub(super) async fn bisect_commits(&mut self, history: &History) -> Result<String, Halt> {
        let clone = self.lab.folder().join("clone");
        git(
            self.lab.folder(),
            &["clone", "--quiet", "--shared", "--no-checkout", &text(&history.repository), "clone"],
        )?;
        // `git bisect` takes its two ends on trust, and would name a commit even if the failure were elsewhere.
        let mut marks = HashMap::new();
        for (commit, expected) in [(&history.bad, Mark::Bad), (&history.good, Mark::Good)] {
            let (mark, title) = (self.judge(history, &clone, commit).await?, title(&clone, commit)?);
            match mark {
                _ if mark == expected => marks.insert(commit.clone(), mark),
                Mark::Skip => return Err(Halt::Unfit(format!("the commit {title} cannot be tested"))),
                _ => return Ok(format!("There is no first bad commit in that range: {title} is {}", mark.word())),
            };
        }
        git(&clone, &["bisect", "start", "--no-checkout", &history.bad, &history.good])?;
        // It is over when git asks for no new commit.
        loop {
            let commit = git(&clone, &["rev-parse", "BISECT_HEAD"])?;
            if marks.contains_key(&commit) {
                break;
            }
            let mark = self.judge(history, &clone, &commit).await?;
            // It fails when only skipped commits are left, which the suspects below then show.
            let _ = git(&clone, &["bisect", mark.word(), &commit]);
            marks.insert(commit, mark);
        }
        let suspects =
            git(&clone, &["log", "--format=%h (%s)", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*"])?;
        Ok(match Vec::from_iter(suspects.lines())[..] {
            [only] => format!("The first bad commit is {only}"),
            ref several => {
                format!("Some commits cannot be tested, so the first bad one is among: {}", several.join(", "))
            }
        })
    }

    async fn judge(&mut self, history: &History, clone: &Path, commit: &str) -> Result<Mark, Halt> {
        let title = title(clone, commit)?;
        (self.say)(&format!("Building {title}"));
        // The slot may hold a template of the last build, and what a launcher has said of itself is remembered.
        self.lab.restart().await;
        vm::forget_answers();
        git(clone, &["checkout", "--quiet", "--force", "--detach", commit])?;
        let log = self.lab.folder().join("build.log");
        let built = if build(&history.build_command, clone, &log).await? {
            let choice = JdkChoice { home: Some(self.cell.vm.jdk.home.clone()), compile_jdk: None };
            let vm = Vm::resolve(&text(clone.join(&history.built)), &choice);
            vm.and_then(|vm| vm.check().map(|()| vm)).map_err(|error| format!("gives no VM: {error}"))
        } else {
            let printed = std::fs::read(&log).cannot("read", &log)?;
            let printed = String::from_utf8_lossy(&printed);
            let lines = Vec::from_iter(printed.lines());
            lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].iter().for_each(|line| (self.say)(line));
            Err("does not build".to_owned())
        };
        let (mark, finding) = match built {
            Err(cause) => (Mark::Skip, cause),
            Ok(vm) => match self.is_bad(&vm).await? {
                Some(true) => (Mark::Bad, "is bad".to_owned()),
                Some(false) => (Mark::Good, "is good".to_owned()),
                None => (Mark::Skip, "fails in another way".to_owned()),
            },
        };
        (self.say)(&format!("The commit {title} {finding}"));
        Ok(mark)
    }
}

/// Whether it succeeded.
async fn build(command: &str, folder: &Path, log: &Path) -> Result<bool> {
    let output = File::create(log).cannot("write", log)?;
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.args(["-c", command]).current_dir(folder).process_group(0).stdin(Stdio::null());
    shell.stdout(output.try_clone().cannot("write", log)?).stderr(output);
    let mut shell = shell.spawn().cannot_do("start the build")?;
    let _group = shell.id().map(|id| ProcessGroup(Pid::from_raw(id as i32)));
    Ok(shell.wait().await.cannot_do("wait for the build")?.success())
}

fn title(clone: &Path, commit: &str) -> Result<String> {
    git(clone, &["log", "-1", "--format=%h (%s)", commit])
}

/// What it prints.
fn git(folder: &Path, args: &[&str]) -> Result<String> {
    let mut git = std::process::Command::new("git");
    // A hook sets these, and they would point our commands at the user's own checkout.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    let output = git.arg("-C").arg(folder).args(args).stdin(Stdio::null()).output().cannot_do("run git")?;
    let [printed, complaint] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned());
    if output.status.success() {
        Ok(printed)
    } else {
        Err(Error::fault(super::Error::Git { command: args[0].to_owned(), complaint }))
    }
}

impl Mark {
    fn word(self) -> &'static str {
        match self {
            Mark::Good => "good",
            Mark::Bad => "bad",
            Mark::Skip => "skip",
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = killpg(self.0, Signal::SIGKILL);
    }
}
