//! What a new user gets: the tarball, and the first catalog.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;

use crate::sandbox::{Ran, STRESSCTL, Sandbox};

const NOBODY: u32 = 65534;

#[test]
fn an_ordinary_user_runs_the_first_catalog_from_the_tarball() {
    let sandbox = Sandbox::new();
    let mut package = sandbox.program(concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/package"));
    package.arg("dist").env("BIN", Path::new(STRESSCTL).parent().unwrap());
    let tarball = Ran::from(package.output().unwrap()).exits(0).stdout;

    std::fs::set_permissions(sandbox.path(""), Permissions::from_mode(0o777)).unwrap();
    let script = r#"tar -xf "$0" --strip-components=1 && bin/stressctl init && bin/stressctl run catalog.yaml"#;
    let mut user = sandbox.program("sh");
    user.args(["-c", script, tarball.trim()]).env("HOME", sandbox.path(""));
    user.env_remove("STRESSCTL_CACHE").env_remove("XDG_CACHE_HOME");
    if nix::unistd::geteuid().is_root() {
        user.uid(NOBODY).gid(NOBODY);
    }
    Ran::from(user.output().unwrap()).exits(0).says("2 passed");
    assert!(sandbox.results("reports/latest").tests().iter().all(|test| test["vm"] == "vm-worker"));
    assert!(sandbox.read("share/man/man1/stressctl-run.1").contains(r"\-\-until\-fail"));
    assert!(sandbox.read("share/bash-completion/completions/stressctl").contains("--until-fail"));
}

#[test]
fn init_replaces_no_file() {
    let sandbox = Sandbox::new();
    sandbox.stressctl("init 'my tests'").exits(0).says("stressctl run 'my tests/catalog.yaml'");
    sandbox.stressctl("list 'my tests' --vm hotspot").exits(0).says("shared-counter[level=4]");
    sandbox.write("SharedCounter.java", "mine");
    sandbox.stressctl("init").exits(2).says("SharedCounter.java already exists");
    assert_eq!(sandbox.read("SharedCounter.java"), "mine");
    assert!(!sandbox.path("catalog.yaml").exists());
}
