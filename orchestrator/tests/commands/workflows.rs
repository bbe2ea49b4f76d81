//! The workflows that `init` writes, with their scripts run as GitHub's runner would: each job in a new folder.

use std::os::unix::fs::symlink;

use serde_yaml::Value;

use crate::sandbox::{Ran, STRESSCTL, Sandbox};

const SHARDS: &str = "repository/.github/workflows/stressctl-shards.yml";

/// The jobs of a night share `artifacts`, which stands for what they upload and download.
struct Night<'a> {
    sandbox: &'a Sandbox,
    number: usize,
}

impl Night<'_> {
    /// Runs the scripts of a job in a copy of `checkout`, and returns its folder with how the first to fail ended.
    fn job(&self, job: &str, checkout: &str, variables: &[(&str, &str)]) -> (String, Ran) {
        let Night { sandbox, number } = self;
        let folder = format!("jobs/{}", fastrand::u64(..));
        let workflow: Value = serde_yaml::from_str(&sandbox.read(SHARDS)).unwrap();
        let steps = workflow["jobs"][job]["steps"].as_sequence().unwrap();
        let scripts = steps.iter().filter_map(|step| step["run"].as_str()).map(|script| format!("({script}\n)\n"));
        let script = format!(
            r#"mkdir -p {folder}; cp -a {checkout} {folder}/work; cp -a artifacts {folder}/temp; cd {folder}/work
            export RUNNER_TEMP=$PWD/../temp GITHUB_OUTPUT=$PWD/../output GITHUB_STEP_SUMMARY=$PWD/../summary
            {} cp ./*.tar "$BOX/artifacts" 2>/dev/null || true"#,
            String::from_iter(scripts)
        );
        let mut bash = sandbox.program("bash");
        bash.args(["-e", "-c", &script]).env("GITHUB_RUN_NUMBER", number.to_string()).envs(variables.iter().copied());
        (folder, bash.output().unwrap().into())
    }
}

#[test]
fn two_nights_run_from_what_init_wrote_and_a_job_can_be_run_again() {
    let sandbox = Sandbox::new();
    sandbox.stressctl("init repository --workflow").exits(0).says("STRESSCTL_TARBALL");
    let listed = sandbox.command("list --profile nightly").current_dir(sandbox.path("repository")).output().unwrap();
    Ran::from(listed).exits(0).says("shared-counter[level=4]@hotspot+parallel");

    sandbox.write("repository/.stressctl-root", "");
    let breaks = r#"tests: {id: breaks, steps: {shell: '[ $GITHUB_RUN_NUMBER = 1 ]'}}"#;
    sandbox.write("repository/stress/catalog.yaml", breaks);
    for folder in ["release/bin", "artifacts", "empty"] {
        std::fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    symlink(STRESSCTL, sandbox.path("release/bin/stressctl")).unwrap();
    assert!(sandbox.program("tar").args(["-czf", "artifacts/stressctl.tar.gz", "release"]).status().unwrap().success());

    let mut cache = "empty".to_owned();
    for (number, status) in [(1, 0), (2, 1)] {
        let night = Night { sandbox: &sandbox, number };
        night.job("history", &cache, &[]).1.exits(0);
        for shard in ["1", "2"] {
            night.job("shard", "repository", &[("SHARD", shard), ("SHARDS", "2"), ("BUDGET", "")]).1.exits(0);
        }
        for attempt in ["1", "2"] {
            let (job, ran) = night.job("merge", "empty", &[("GITHUB_RUN_ATTEMPT", attempt), ("FAIL_ON_NEW", "true")]);
            ran.exits(status).says("5 tests in");
            assert_eq!(sandbox.read(&format!("{job}/output")), format!("site=github-pages-{attempt}\n"));
            assert!(sandbox.path(&format!("{job}/work/reports/index.html")).exists());
            std::fs::remove_dir_all(sandbox.path(&format!("{job}/work/shards"))).unwrap();
            cache = format!("{job}/work");
        }
    }
}

#[test]
fn our_own_nightly_calls_the_workflow_that_users_get() {
    let sandbox = Sandbox::new();
    sandbox.stressctl("init repository --project").exits(0).says("cd repository && stressctl run");
    sandbox.stressctl("init repository --workflow").exits(0);
    let ours =
        |name: &str| std::fs::read_to_string(format!("{}/../.github/workflows/{name}", env!("CARGO_MANIFEST_DIR")));
    assert_eq!(ours("stressctl-shards.yml").unwrap(), sandbox.read(SHARDS));
    assert!(ours("nightly.yml").unwrap().contains("uses: ./.github/workflows/stressctl-shards.yml"));
}
