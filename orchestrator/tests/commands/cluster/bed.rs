//! A sandbox with a NATS server in it. Each agent has its own cache and host lock, as on a host of its own.

use std::net::Ipv4Addr;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use async_nats::jetstream;
use futures_util::TryStreamExt;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::sandbox::{Results, Runner, STRESSCTL, Sandbox, wait_until};

/// Notes its host in `$BOX/starts` and its process in `$BOX/pids`, then waits for the file `$BOX/go`.
pub const GATED: &str =
    r#"echo $$ >>"$BOX/pids"; echo $AGENT >>"$BOX/starts"; until [ -e "$BOX/go" ]; do sleep 0.05; done"#;

pub struct Bed {
    server: Option<Runner>,
    pub sandbox: Sandbox,
    pub address: String,
    port: String,
    /// The words before each command, which put it in a namespace.
    pub wrapper: Vec<String>,
}

pub fn send(runner: &Runner, signal: Signal) {
    kill(Pid::from_raw(runner.pid()), signal).unwrap();
}

impl Bed {
    pub fn new() -> Bed {
        let mut bed = Bed::without_server();
        bed.start_server("");
        bed
    }

    /// It has a loopback address of its own, so that nothing takes the port of a server that is being restarted.
    pub fn without_server() -> Bed {
        static BEDS: AtomicU32 = AtomicU32::new(2);
        let own = (std::process::id() % 0xfe00 + 0x100) << 8 | BEDS.fetch_add(1, Ordering::Relaxed);
        let address = Ipv4Addr::from(127 << 24 | own).to_string();
        Bed { server: None, sandbox: Sandbox::new(), address, port: "-1".into(), wrapper: Vec::new() }
    }

    pub fn start_server(&mut self, configuration: &str) {
        self.sandbox.write("nats.conf", format!("{configuration}\n"));
        let line = format!("-js -sd store -c nats.conf -a {} -p {}", self.address, self.port);
        self.server = Some(self.server_with(&line, "nats.log"));
        self.await_text("nats.log", "Server is ready");
        let log = self.sandbox.read("nats.log");
        let listening = log.lines().find(|line| line.contains("Listening for client connections"));
        self.port = listening.unwrap().rsplit(':').next().unwrap().to_owned();
    }

    pub fn server_with(&self, line: &str, log: &str) -> Runner {
        let program = which::which("nats-server").or_else(|_| which::which("/usr/sbin/nats-server"));
        let program = program.expect("nats-server is missing; scripts/test installs it");
        self.sandbox.spawn(&mut self.program(program.to_str().unwrap(), line), log)
    }

    pub fn kill_server(&mut self) {
        self.server = None;
    }

    pub fn url(&self) -> String {
        format!("nats://{}:{}", self.address, self.port)
    }

    pub fn program(&self, program: &str, line: &str) -> Command {
        let words: Vec<_> = self.wrapper.iter().cloned().chain([program.to_owned()]).collect();
        let mut command = self.sandbox.program(&words[0]);
        command.args(&words[1..]).args(shlex::split(line).unwrap());
        command
    }

    pub fn agent(&self, name: &str, options: &str) -> Runner {
        self.agent_with(name, options, &[])
    }

    /// Its tests find its name in `$AGENT`. Its log is `NAME.log`, and its process id is in `NAME.pid`.
    pub fn agent_with(&self, name: &str, options: &str, variables: &[(&str, &str)]) -> Runner {
        let mut command = self.program(STRESSCTL, &format!("agent --nats {} --name {name} {options}", self.url()));
        command.env("AGENT", name).envs(variables.iter().copied());
        command.env("STRESSCTL_CACHE", self.sandbox.path(&format!("{name}.cache")));
        command.env("STRESSCTL_HOST_LOCK", self.sandbox.path(&format!("{name}.lock")));
        let agent = self.sandbox.spawn(&mut command, &format!("{name}.log"));
        self.sandbox.write(&format!("{name}.pid"), agent.pid().to_string());
        self.await_text(&format!("{name}.log"), "is ready");
        agent
    }

    /// Writes `suite/c.yaml`, with a test for each id and shell command.
    pub fn catalog(&self, tests: &[(&str, &str)]) {
        let tests: Value = tests.iter().map(|(id, command)| json!({"id": id, "steps": {"shell": command}})).collect();
        self.sandbox.write("suite/c.yaml", json!({"tests": tests}).to_string());
    }

    /// Submits `suite/c.yaml`, with the results in `run` and the log in `run.log`.
    pub fn submit(&self, options: &str) -> Runner {
        self.submit_as("run", &format!("suite/c.yaml --vm hotspot {options}"))
    }

    pub fn submit_as(&self, run: &str, options: &str) -> Runner {
        let line = format!("run --nats {} --out {run} {options}", self.url());
        self.sandbox.spawn(&mut self.program(STRESSCTL, &line), &format!("{run}.log"))
    }

    /// Waits for the submitter of `run`, and checks that each test has exactly one result.
    #[track_caller]
    pub fn conclude(&self, submitter: Runner, status: i32) -> Results {
        self.expect_exit(submitter, status);
        let results = self.sandbox.results("run");
        assert_eq!(results.json["complete"], true);
        results.tests().iter().for_each(|test| assert_eq!(test["attempts"].as_array().unwrap().len(), 1, "{test}"));
        results
    }

    #[track_caller]
    pub fn expect_exit(&self, submitter: Runner, status: i32) {
        let mut ran = submitter.finish();
        ran.stderr = self.sandbox.read("run.log");
        ran.exits(status);
    }

    #[track_caller]
    pub fn await_text(&self, file: &str, text: &str) {
        wait_until(|| self.sandbox.read(file).contains(text));
    }

    #[track_caller]
    pub fn await_starts(&self, count: usize) {
        wait_until(|| self.sandbox.read("starts").lines().count() >= count);
    }

    pub fn open_gate(&self) {
        self.sandbox.write("go", "");
    }

    /// Acts on the server as a client of our own.
    pub fn visit<T>(&self, act: impl AsyncFnOnce(jetstream::Context) -> T) -> T {
        let visit = async { act(jetstream::new(async_nats::connect(self.url()).await.unwrap())).await };
        stressctl::process::runtime().unwrap().block_on(visit)
    }

    pub fn streams(&self) -> Vec<String> {
        self.visit(async |server| server.stream_names().try_collect().await.unwrap())
    }

    /// The name on the server of the only run, once it has one.
    pub fn run_name(&self) -> String {
        let find = || self.streams().into_iter().find(|name| name.starts_with("stressctl-"));
        wait_until(|| find().is_some());
        find().unwrap()
    }
}
