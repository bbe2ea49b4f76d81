//! Logging in, keeping secrets, and refusing bundles.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use futures_util::TryStreamExt;
use nkeys::KeyPair;
use serde_json::{Value, json};

use super::bed::Bed;
use crate::sandbox::{Ran, Runner};

const TOKEN: &str = "open-sesame-4711";

/// Prints its environment, its agent's, and all the data that came with it.
const CURIOUS: &str = r#"env; cat /proc/$(cat "$BOX/$AGENT.pid")/environ; grep -r '' "$TESTSRC""#;

#[track_caller]
fn assert_nowhere(bed: &Bed, secret: &str) {
    let found = bed.program("grep", &format!("-rlF {secret} run run.log a.log a.cache")).output().unwrap();
    Ran::from(found).exits(1);
}

fn make_certificate(bed: &Bed, name: &str) {
    let line = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
         -addext subjectAltName={name} -addext basicConstraints=critical,CA:FALSE"
    );
    Ran::from(bed.program("openssl", &line).output().unwrap()).exits(0);
}

/// The server is on loopback. Linux connects 0.0.0.0 to that, but to an agent it is another address.
#[test]
fn beyond_loopback_an_agent_needs_a_login_and_tls() {
    let mut bed = Bed::without_server();
    bed.address = "127.0.0.1".into();
    make_certificate(&bed, "IP:0.0.0.0");
    bed.sandbox.write("token", TOKEN);
    let tls = "tls { cert_file: cert.pem, key_file: key.pem, timeout: 60 }";
    let login = format!("authorization {{ token: \"{TOKEN}\", timeout: 60 }}");
    let start = |bed: &Bed, options: &str| {
        let url = bed.url().replace(&bed.address, "0.0.0.0");
        bed.sandbox.start(&format!("agent --nats {url} {options}"), "a.log")
    };
    let assert_refusal = |bed: &Bed, agent: Runner, cause: &str| {
        agent.finish().exits(2);
        let log = bed.sandbox.read("a.log");
        assert!(log.contains(cause) && log.contains("--allow-insecure-server"), "{log}");
    };

    bed.start_server(&login);
    assert_refusal(&bed, start(&bed, ""), "no login is given");
    assert_refusal(&bed, start(&bed, "--nats-token-file token"), "does not offer it");
    let allowed = start(&bed, "--nats-token-file token --allow-insecure-server");
    bed.await_text("a.log", "is ready");
    drop(allowed);

    bed.kill_server();
    bed.start_server(&format!("{tls}\n{login}"));
    let agent = start(&bed, "--nats-token-file token --nats-ca cert.pem");
    bed.await_text("a.log", "is ready");
    bed.kill_server();
    bed.start_server(tls);
    assert_refusal(&bed, agent, "without a login");
    assert_refusal(&bed, start(&bed, "--nats-token-file token --nats-ca cert.pem"), "without a login");
}

#[test]
fn a_token_over_tls_reaches_no_test_log_or_report() {
    let mut bed = Bed::without_server();
    make_certificate(&bed, &format!("IP:{}", bed.address));
    let tls = "tls { cert_file: cert.pem, key_file: key.pem, ca_file: cert.pem, verify: true, timeout: 60 }";
    bed.start_server(&format!("{tls}\nauthorization {{ token: \"{TOKEN}\", timeout: 60 }}"));
    bed.catalog(&[("curious", CURIOUS)]);
    bed.sandbox.write("suite/token", format!("{TOKEN}\r\n"));
    let tls = "--nats-ca cert.pem --nats-cert cert.pem --nats-key key.pem";
    let _agent = bed.agent_with("a", tls, &[("STRESSCTL_NATS_TOKEN", TOKEN)]);

    let results = bed.conclude(bed.submit(&format!("{tls} --nats-token-file suite/token")), 0);
    let seen = results.read(&results.test("curious")["stdout"]);
    assert!(seen.contains("\0STRESSCTL_NATS_TOKEN=***") && seen.contains("c.yaml:"), "{seen}");
    assert_nowhere(&bed, TOKEN);

    let refused =
        |options: String| bed.sandbox.stressctl(&format!("run suite --vm hotspot --out no {options}")).exits(2);
    refused(format!("--nats {} {tls}", bed.url())).says("authorization violation");
    refused(format!("--nats {} --nats-token-file missing", bed.url())).says("cannot read missing");
    let in_url =
        refused(format!("--nats {}", bed.url().replace("//", &format!("//{TOKEN}@")))).says("--nats-token-file");
    assert!(!in_url.stderr.contains(TOKEN) && !bed.sandbox.path("no").exists());
    let untrusted = bed.sandbox.stressctl(&format!("agent list --nats {}", bed.url())).says("certificate");
    assert_ne!(untrusted.status, Some(0));
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut claims: Value) -> String {
    claims["version"] = json!(2);
    let body = json!({"iat": 1, "iss": issuer.public_key(), "sub": subject.public_key(), "nats": claims});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), body];
    let signed = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
fn credentials_come_from_a_file_or_the_environment() {
    let (operator, user) = (KeyPair::new_operator(), KeyPair::new_user());
    let [system, account] = [(); 2].map(|()| KeyPair::new_account());
    let limits = json!({"subs": -1, "data": -1, "payload": -1, "conn": -1, "imports": -1, "exports": -1});
    let mut with_storage = limits.clone();
    ["disk_storage", "streams", "consumer"].iter().for_each(|limit| with_storage[limit] = json!(-1));
    let accounts = [(&system, limits), (&account, with_storage)].map(|(key, limits)| {
        format!("{}: {}", key.public_key(), jwt(&operator, key, json!({"type": "account", "limits": limits})))
    });
    let mut bed = Bed::without_server();
    bed.start_server(&format!(
        "operator: {}\nsystem_account: {}\nresolver: MEMORY\nresolver_preload: {{\n{}\n}}\n\
         authorization {{ timeout: 60 }}",
        jwt(&operator, &operator, json!({"type": "operator"})),
        system.public_key(),
        accounts.join("\n")
    ));
    let section = |title: &str, text: &str| format!("-----BEGIN {title}-----\n{text}\n------END {title}------\n\n");
    let (claims, seed) = (json!({"type": "user", "subs": -1, "data": -1, "payload": -1}), user.seed().unwrap());
    let credentials = section("NATS USER JWT", &jwt(&account, &user, claims)) + &section("USER NKEY SEED", &seed);
    bed.sandbox.write("suite/user.creds", &credentials);
    bed.catalog(&[("curious", CURIOUS)]);
    let _agent = bed.agent_with("a", "", &[("STRESSCTL_NATS_CREDS", &credentials)]);
    bed.conclude(bed.submit("--nats-creds suite/user.creds"), 0);
    assert_nowhere(&bed, &seed);
    bed.sandbox.stressctl(&format!("agent list --nats {}", bed.url())).exits(2).says("authorization violation");
}

#[test]
fn a_bundle_that_fails_its_hash_is_refused() {
    let bed = Bed::new();
    bed.catalog(&[("one", r#"touch "$BOX/ran""#)]);
    let run = bed.submit("--lease 3s");
    bed.await_text("run.log", "Waiting");
    let name = bed.run_name();
    bed.visit(async |server| {
        let bucket = server.get_object_store(name).await.unwrap();
        let objects: Vec<_> = bucket.list().await.unwrap().try_collect().await.unwrap();
        for object in objects.iter().filter(|object| object.name != "manifest") {
            bucket.put(object.name.as_str(), &mut &[0; 1024][..]).await.unwrap();
        }
    });
    let _agent = bed.agent("a", "-j1");
    let results = bed.conclude(run, 1);
    assert!(results.test("one")["reason"].as_str().unwrap().contains("does not match its hash"));
    assert!(results.statuses() == "one:error" && !bed.sandbox.path("ran").exists());
}
