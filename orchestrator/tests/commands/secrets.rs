//! A flag or variable that is named as a secret reaches the test, and no file of the run.

use crate::sandbox::{Ran, Sandbox, fixture};

const FLAG: &str = "--vm-flag '-Ddb.password=sesame \"one\"'";

/// Every secret in these tests begins with `sesame`.
#[track_caller]
fn assert_no_file_holds_one(sandbox: &Sandbox, folder: &str) {
    let found = Ran::from(sandbox.program("grep").args(["-r", "sesame", folder]).output().unwrap());
    assert_eq!((found.status, found.stdout.as_str()), (Some(1), ""));
}

#[test]
fn no_record_log_crash_file_or_recording_holds_a_secret() {
    let sandbox = Sandbox::new();
    let scripts = r#"
  - id: script
    env: {API_TOKEN: sesame-two}
    steps:
      - {shell: 'SECRET=sesame-three; echo $SECRET $1 $2 | tee left; ln "$BOX/mine" .', args: [--password, sesame-four]}
      - shell: cat left; env | tee -a left; echo "$TESTVMOPTS" >&2; sh -c 'sleep 600' --token=$API_TOKEN & false"#;
    let programs = r#"
  - {id: sees, main: fixture.Act, args: [show, db.password, CI_TOKEN], expect: {stdout: ['"one"$', '=ses.me-six']}}
  - {id: throws, main: fixture.Act, flags: -DclientSecret=sesame-five, args: [throw, 'secret=sesame-five']}
  - {id: crashes, main: fixture.Act, flags: -XX:-CreateCoredumpOnCrash, args: crash}"#;
    sandbox.write("c.yaml", format!("defaults: {{library: '{}'}}\ntests:{scripts}{programs}", fixture("java")));
    sandbox.write("m.yaml", "axes: {login: [-Dapi.key=sesame-seven]}");
    sandbox.write("mine", "sesame-two");
    let mut run = sandbox.command(&format!("run c.yaml --vm hotspot --matrix m.yaml {FLAG} --record --out out"));
    let ran = Ran::from(run.env("CI_TOKEN", "sesame-six").output().unwrap()).exits(1);

    assert_no_file_holds_one(&sandbox, "out");
    assert!(!(ran.stdout + &ran.stderr).contains("sesame"));
    let results = sandbox.results("out");
    assert_eq!(results.statuses(), "script:failed sees:passed throws:failed crashes:crashed");
    assert!(results.read(&results.test("sees")["stdout"]).contains("db.password=************\nCI_TOKEN=**********\n"));
    assert!(results.read(&results.test("crashes")["crash_file"]).contains("-Ddb.password=****"));
    assert_eq!(sandbox.read("mine"), "sesame-two");
}

#[test]
fn a_run_that_goes_on_asks_for_its_secrets_again() {
    let sandbox = Sandbox::new();
    let test =
        r#"{id: t, env: {API_TOKEN: sesame-two}, steps: {shell: 'echo $API_TOKEN $TESTVMOPTS >>"$BOX/seen"; false'}}"#;
    sandbox.write("c.yaml", format!("tests: {test}"));
    sandbox.stressctl(&format!("run c.yaml --vm hotspot {FLAG} --out runs/first")).exits(1);
    let seen = sandbox.read("seen");

    let commands = ["run --resume --out runs/first", "run --rerun-failed runs/first --out runs/second"];
    for command in commands {
        sandbox.stressctl(command).exits(2).says("set the variable DB_PASSWORD, or pass --vm-flag -Ddb.password=");
        sandbox.stressctl(&format!("{command} {FLAG}")).exits(1);
    }
    for command in ["repro runs/first t --out runs/third", "reduce runs/first t --trials 1"] {
        sandbox.stressctl(command).exits(2).says("the secret `API_TOKEN`");
        let given = [("API_TOKEN", "sesame-two"), ("DB_PASSWORD", "sesame \"one\"")];
        Ran::from(sandbox.command(command).envs(given).output().unwrap()).says("exit status 1");
    }
    assert!(sandbox.read("seen").starts_with(&seen.repeat(5)));
    assert_no_file_holds_one(&sandbox, "runs");
}
