//! `serve`, through its HTTP port.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::symlink;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::nights::{live_run, serve, two_nights};
use crate::sandbox::{Sandbox, wait_until};

/// The status and the whole response. The path is sent as it is, which no HTTP client would do.
fn request(address: &str, line: &str, host: &str) -> (u16, String) {
    let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), Vec::new());
    write!(stream, "{line} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
    stream.read_to_end(&mut response).unwrap();
    let response = String::from_utf8_lossy(&response).into_owned();
    (response[9..12].parse().unwrap(), response)
}

fn get(address: &str, path: &str) -> (u16, String) {
    request(address, &format!("GET {path}"), address)
}

fn get_json(address: &str, path: &str) -> Value {
    serde_json::from_str(get(address, path).1.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn lists_the_runs_and_names_those_that_it_cannot_read() {
    let sandbox = two_nights();
    sandbox.write("reports/torn/journal.jsonl", "{\"run\": {\"form");
    sandbox.write("reports/newer/journal.jsonl", "{\"run\": {\"format\": 99}}\n");
    let (_server, address) = serve(&sandbox, "");
    assert!(address.starts_with("127.0.0.1:"));
    let log = sandbox.read("serve.log");
    assert!(log.contains("reports/torn is damaged") && log.contains("reports/newer is in format 99"), "{log}");
    let listing = get_json(&address, "/runs.json");
    let figures = |run: &Value| format!("{} {} {}", run["name"], run["failures"], run["new_failures"]);
    assert_eq!(
        Vec::from_iter(listing["runs"].as_array().unwrap().iter().map(figures)),
        [r#""second" 5 2"#, r#""first" 4 4"#]
    );
    assert_eq!(listing["skipped"][1]["name"], "torn");
    assert_eq!([get(&address, "/newer/").0, get(&address, "/second").0, get(&address, "/second/").0], [404, 307, 200]);
    let port = address.rsplit(':').next().unwrap();
    sandbox.stressctl(&format!("serve --port {port}")).exits(2).says("cannot listen");
    sandbox.stressctl("serve nowhere").exits(2).says("cannot read nowhere");
}

#[test]
fn serves_nothing_outside_its_folder_and_no_page_that_a_test_wrote() {
    let sandbox = Sandbox::new();
    sandbox.write("private", "the crown jewels");
    sandbox.shell_catalog(&[("litters", r#"ln -s "$BOX/private" file; ln -s "$BOX" dir; echo '<p>' >a.html; exit 1"#)]);
    sandbox.stressctl("run c.yaml --vm hotspot").exits(1);
    sandbox.stressctl("run c.yaml --vm hotspot --out elsewhere").exits(1);
    symlink("../elsewhere", sandbox.path("reports/linked")).unwrap();
    let scratch = sandbox.results("reports/latest").tests()[0]["attempts"][0]["scratch"].as_str().unwrap().to_owned();
    let (_server, address) = serve(&sandbox, "reports");
    let ways_out = [
        "/../private",
        "/%2e%2e/private",
        "/latest/../../private",
        "/latest/..%2f..%2fprivate",
        "/latest/%00",
        "/linked/results.json",
        &format!("/latest/{}", sandbox.path("private").display()).replace(' ', "%20").replace('à', "%C3%A0"),
        &format!("/latest/{scratch}/file"),
        &format!("/latest/{scratch}/dir/private"),
    ];
    for path in ways_out {
        assert_eq!(get(&address, path).0, 404, "{path}");
    }
    let (status, page) = get(&address, &format!("/latest/{scratch}/a.html"));
    assert!(
        status == 200 && page.contains("text/plain") && page.contains("nosniff") && page.ends_with("<p>\n"),
        "{page}"
    );
    assert_eq!(request(&address, "GET /", "reports.example").0, 403);
    assert_eq!(request(&address, "DELETE /latest/", &address).0, 405);

    let (_server, address) = serve(&sandbox, "elsewhere");
    assert_eq!([get(&address, "/").0, get(&address, "/junit.xml").0, get(&address, "/../private").0], [200, 200, 404]);
}

#[test]
fn follows_a_live_run() {
    let sandbox = Sandbox::new();
    let runner = live_run(&sandbox);
    let (_server, address) = serve(&sandbox, "");
    assert_eq!(get_json(&address, "/runs.json")["runs"][0]["live"], true);
    let page = get_json(&address, "/live/page.json");
    assert_eq!(page["running"][0][0], 0);
    let unless_seen = format!("/live/page.json?unless={}", page["serving"]["revision"].as_str().unwrap());
    assert_eq!(get(&address, &unless_seen).0, 204);
    let of_run = |id: &str| get(&address, &format!("/live/journal.jsonl?run={id}")).0;
    assert_eq!([of_run(page["standing"]["id"].as_str().unwrap()), of_run("another")], [200, 404]);
    sandbox.write("go", "");
    runner.finish().exits(0);
    let page = get_json(&address, &unless_seen);
    assert_eq!((&page["verdicts"]["statuses"], &page["serving"]["live"]), (&"p".into(), &false.into()));
}

#[test]
fn a_live_failure_with_a_retry_left_is_no_verdict_yet() {
    let sandbox = Sandbox::new();
    let script = r#"case $PWD in *retry1/scratch) echo again; touch "$BOX/retrying"; sleep 600 ;; *) exit 1 ;; esac"#;
    sandbox.shell_catalog(&[("wavers", script)]);
    let _runner = sandbox.start("run c.yaml --vm hotspot --retries 1 --out reports/live", "live.log");
    wait_until(|| sandbox.path("retrying").exists());
    let (_server, address) = serve(&sandbox, "");
    let (page, listed) = (get_json(&address, "/live/page.json"), get_json(&address, "/runs.json")["runs"][0].take());
    assert_eq!(
        json!([page["verdicts"]["statuses"], listed["failures"], listed["counts"]["failed"]]),
        json!(["-", 0, 0])
    );

    let name = format!("{}@hotspot", page["tests"][0][0].as_str().unwrap());
    let details =
        || get_json(&address, &format!("/live/case.json?name={}", utf8_percent_encode(&name, NON_ALPHANUMERIC)));
    assert_eq!(details()["attempts"][0]["record"]["status"], "failed");
    wait_until(|| details()["unfinished"][0]["logs"][0]["excerpt"]["text"] == "again\n");
}
