//! Two runs of `fixtures/yaml/nights.yaml`, for the tests of what is made from runs.

use crate::sandbox::{Runner, Sandbox, fixture, wait_until};

pub const HOSTILE_NAME: &str = "nights/hostile[name=</script><img src=x onerror=alert(1)>]]>`&'\"<!--]@hotspot";
pub const HOSTILE_OUTPUT: &str = "</pre></script><b>bold</b> ]]> ␀ red \u{fffd} ```";

pub fn run_line(options: &str) -> String {
    format!("run '{}' --vm hotspot --retries 1 {options}", fixture("yaml/nights.yaml"))
}

/// The runs are `reports/first` and `reports/second`.
pub fn two_nights() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.stressctl(&run_line("--out reports/first")).exits(1);
    sandbox.write("second", "");
    sandbox.stressctl(&run_line("--out reports/second --seed 9007199254740993")).exits(1);
    sandbox
}

/// A run in `reports/live` whose one test has started, and passes once the file `go` exists.
pub fn live_run(sandbox: &Sandbox) -> Runner {
    sandbox.shell_catalog(&[("waits", r#"touch "$BOX/waiting"; until test -e "$BOX/go"; do sleep 0.05; done"#)]);
    let runner = sandbox.start("run c.yaml --vm hotspot --out reports/live", "live.log");
    wait_until(|| sandbox.path("waiting").exists());
    runner
}

/// `serve` on a free port, and its `host:port`.
pub fn serve(sandbox: &Sandbox, folder: &str) -> (Runner, String) {
    serve_on(sandbox, folder, "0")
}

pub fn serve_on(sandbox: &Sandbox, folder: &str, port: &str) -> (Runner, String) {
    let mut server = sandbox.start(&format!("serve {folder} --port {port}"), "serve.log");
    let line = server.read_line();
    let address = line.split_once("http://").unwrap_or_else(|| panic!("{}", sandbox.read("serve.log"))).1;
    (server, address.trim_end().trim_end_matches('/').to_owned())
}
