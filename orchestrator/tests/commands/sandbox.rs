//! A temporary working folder to run `stressctl` in, and what a run left behind.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::Pid;
use serde_json::Value;

pub const STRESSCTL: &str = env!("CARGO_BIN_EXE_stressctl");

pub struct Sandbox {
    folder: tempfile::TempDir,
}

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A `stressctl` in the background. It is killed if the test fails first.
pub struct Runner(Option<Child>);

/// A run folder's `results.json`.
pub struct Results {
    pub folder: PathBuf,
    pub json: Value,
}

pub fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// The deadline only keeps a broken build from hanging; nothing is timed by it.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

impl Sandbox {
    /// Its name has a space and an accent, so every test shows that such paths work.
    pub fn new() -> Sandbox {
        Sandbox { folder: tempfile::Builder::new().prefix("bac à sable ").tempdir().unwrap() }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Empty if the file is missing.
    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative)).unwrap_or_default()
    }

    /// Writes `c.yaml`, with a test for each id and shell command.
    pub fn shell_catalog(&self, tests: &[(&str, &str)]) {
        let tests = tests.iter().map(|(id, command)| serde_json::json!({"id": id, "steps": {"shell": command}}));
        self.write("c.yaml", serde_json::json!({"tests": tests.collect::<Value>()}).to_string());
    }

    /// Whether any of the processes whose ids the tests wrote to `$BOX/pids` still exists.
    #[track_caller]
    pub fn has_survivors(&self) -> bool {
        let pids = self.read("pids");
        assert!(!pids.is_empty());
        pids.split_whitespace().any(|pid| Path::new("/proc").join(pid).exists())
    }

    /// A program that runs here. Sandboxes share the build cache, and nothing else. Tests find the sandbox in `$BOX`.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env("BOX", self.folder.path()).env("TMPDIR", self.folder.path());
        command.env("STRESSCTL_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("stressctl-cache"));
        command.env("STRESSCTL_HOST_LOCK", self.path("host.lock"));
        command
    }

    /// `stressctl` with arguments that are split as a shell would.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(STRESSCTL);
        command.args(shlex::split(line).unwrap());
        command
    }

    pub fn stressctl(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }

    /// Its standard error goes to the file `log`.
    pub fn start(&self, line: &str, log: &str) -> Runner {
        self.spawn(&mut self.command(line), log)
    }

    pub fn spawn(&self, command: &mut Command, log: &str) -> Runner {
        let log = std::fs::File::create(self.path(log)).unwrap();
        // The tests themselves may run under `nohup`, whose choice a runner would inherit.
        // SAFETY: between fork and exec the closure makes one system call, and the default action runs no code of ours.
        unsafe { command.pre_exec(|| Ok(signal(Signal::SIGHUP, SigHandler::SigDfl).map(drop)?)) };
        Runner(Some(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap()))
    }

    pub fn results(&self, run: &str) -> Results {
        let folder = self.path(run);
        let json = serde_json::from_slice(&std::fs::read(folder.join("results.json")).unwrap()).unwrap();
        Results { folder, json }
    }
}

impl Runner {
    pub fn pid(&self) -> i32 {
        self.0.as_ref().unwrap().id() as i32
    }

    /// The first line of its standard output.
    pub fn read_line(&mut self) -> String {
        let stdout = self.0.as_mut().unwrap().stdout.as_mut().unwrap();
        BufReader::new(stdout).lines().next().map(Result::unwrap).unwrap_or_default()
    }

    pub fn signal(self, signal: Signal) -> Ran {
        kill(Pid::from_raw(self.pid()), signal).unwrap();
        self.finish()
    }

    pub fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "\n{}{}", self.stderr, self.stdout);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        let said = format!("{}{}", self.stderr, self.stdout);
        assert!(said.contains(text), "no `{text}` in:\n{said}");
        self
    }
}

impl Results {
    pub fn tests(&self) -> &[Value] {
        self.json["tests"].as_array().unwrap()
    }

    #[track_caller]
    pub fn test(&self, id: &str) -> &Value {
        self.tests().iter().find(|test| test["id"] == id).expect("a test with that id")
    }

    /// `id:status` of each test, joined by spaces.
    pub fn statuses(&self) -> String {
        let show = |test: &Value| format!("{}:{}", test["id"], test["status"]).replace('"', "");
        self.tests().iter().map(show).collect::<Vec<_>>().join(" ")
    }

    /// The file that a field names.
    #[track_caller]
    pub fn read(&self, field: &Value) -> String {
        String::from_utf8_lossy(&std::fs::read(self.folder.join(field.as_str().unwrap())).unwrap()).into_owned()
    }

    /// Each fixture's `summary` is its status, then a part of its reason.
    #[track_caller]
    pub fn assert_verdicts_match_summaries(&self) {
        for test in self.tests() {
            let summary = test["summary"].as_str().unwrap();
            let (status, reason) = summary.split_once(' ').unwrap_or((summary, ""));
            let matches = test["status"] == status && test["reason"].as_str().unwrap_or_default().contains(reason);
            assert!(matches, "{} should be {summary}, but is {} {}", test["name"], test["status"], test["reason"]);
        }
    }
}
