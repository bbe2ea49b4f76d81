//! A headless Chromium with one tab, driven over the DevTools protocol on a pipe. `CHROMIUM` names another binary.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

const FLAGS: &str = "--headless --remote-debugging-pipe --no-sandbox --disable-gpu --disable-dev-shm-usage \
    --no-first-run --disable-background-networking --disable-component-update --disable-extensions --no-proxy-server";

/// No name resolves, so neither the browser nor a page can reach past this machine.
const NO_NETWORK: &str = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";

pub struct Chromium {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    calls: u64,
    loads: u64,
    /// Exceptions, dialogs, and errors on the console.
    pub complaints: Vec<String>,
    /// Every address that a page has asked for.
    pub requests: Vec<String>,
    _profile: tempfile::TempDir,
}

impl Chromium {
    pub fn start() -> Chromium {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        // The protocol is on descriptors 3 and 4.
        command.args(["-c", r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"]);
        command
            .args(FLAGS.split_whitespace())
            .arg(NO_NETWORK)
            .arg(format!("--user-data-dir={}", profile.path().display()));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let (session, calls, loads, complaints, requests) = Default::default();
        let mut browser = Chromium { process, replies, session, calls, loads, complaints, requests, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}))["sessionId"].take();
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.resize(1280);
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        self.process
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{message}\0").as_bytes())
            .expect("chromium is installed");
        loop {
            let mut reply = self.receive();
            if reply["id"] == self.calls {
                assert!(reply["error"].is_null(), "{method}: {}", reply["error"]);
                return reply["result"].take();
            }
        }
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        bytes.pop().expect("chromium is installed, and has not died");
        let message: Value = serde_json::from_slice(&bytes).unwrap();
        let params = &message["params"];
        match message["method"].as_str().unwrap_or_default() {
            "Page.loadEventFired" => self.loads += 1,
            "Page.javascriptDialogOpening" => panic!("the page opened a dialog: {params}"),
            "Network.requestWillBeSent" => self.requests.extend(params["request"]["url"].as_str().map(String::from)),
            "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" => self.complaints.push(params.to_string()),
            "Log.entryAdded" if params["entry"]["level"] == "error" => self.complaints.push(params.to_string()),
            _ => {}
        }
        message
    }

    pub fn resize(&mut self, width: u32) {
        let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    /// Loads a page, which must not be the present one with another fragment.
    pub fn open(&mut self, url: &str) {
        self.navigate_by(|browser| {
            let outcome = browser.call("Page.navigate", json!({"url": url}));
            assert!(outcome["errorText"].is_null(), "{url}: {outcome}");
        });
    }

    /// Returns once the page that `action` leads to has loaded. Until then, an evaluation could lose its page.
    pub fn navigate_by(&mut self, action: impl FnOnce(&mut Chromium)) {
        let loads = self.loads;
        action(self);
        while self.loads == loads {
            self.receive();
        }
    }

    /// The value of a JavaScript expression, once any promise is kept.
    #[track_caller]
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut outcome = self.call("Runtime.evaluate", params);
        assert!(outcome["exceptionDetails"].is_null(), "{expression}: {}", outcome["exceptionDetails"]);
        outcome["result"]["value"].take()
    }
}

impl Drop for Chromium {
    /// It quits, with its helpers, when its pipe is closed.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
