//! `stressctl jtreg`, with the command lines that OpenJDK's makefiles and Adoptium's playlists give jtreg.

use crate::sandbox::{Ran, Sandbox};

/// Shell tests need no compiler, which keeps these quick.
fn suite() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("top/test/TEST.ROOT", "requiredVersion=8+2\nkeys=headful\ngroups=TEST.groups");
    sandbox.write("top/test/TEST.groups", "tier1=.");
    let given = r#"[ "$TESTVMOPTS:$TESTJAVAOPTS:$WORD" = '-Xmx99m -ea -esa:-Dx=y:a b' ]"#;
    let tests = [
        ("given", "", given),
        ("heals", "", r#"[ -e "$BOX/healed" ]"#),
        ("listed", "", "exit 1"),
        ("headful", "@key headful", "exit 1"),
        ("ignored", "@ignore for now", "exit 1"),
        ("unmet", "@requires false", "exit 1"),
        ("unlisted", "", r#"case $LD_LIBRARY_PATH in *"$TESTNATIVEPATH") ;; *) exit 1 ;; esac"#),
    ];
    for (name, tag, script) in tests {
        sandbox.write(&format!("top/test/{name}.sh"), format!("# @test\n# {tag}\n{script}\n"));
    }
    sandbox.write("top/test/ProblemList.txt", "unlisted.sh 1234567 generic-all\n");
    sandbox.write("problems.txt", "\u{feff}listed.sh 1234567 generic-all\r\n");
    sandbox
}

#[test]
fn a_makefile_runs_and_retries_through_a_written_home() {
    let sandbox = suite();
    sandbox.stressctl("jtreg --write-home home").exits(0);
    sandbox.stressctl("jtreg --write-home home").exits(5).says("is not empty");
    let through_jar = |options: &str| -> Ran {
        let mut java = sandbox.program("java");
        java.env("LC_ALL", "C.UTF-8").args(["-Djavatest.maxOutputSize=5000", "-jar", "home/lib/jtreg.jar"]);
        java.args(shlex::split(options).unwrap()).output().unwrap().into()
    };
    assert!(through_jar("-version").exits(0).stdout.starts_with("jtreg 8."));

    let handler = "jdk.test.failurehandler.jtreg.GatherProcessInfoTimeoutHandler";
    let options = format!(
        "-vmoption:-Xmx99m -agentvm -verbose:fail,error,summary -retain:fail,error -concurrency:2 -automatic \
         -ignore:quiet -e:JIB_DATA_DIR '-e:WORD=a b' -javaoption:-Dx=y -ea -esa -nativepath:top -exclude:problems.txt \
         '-k:!headful' -timeoutFactor:4 -dir:top -reportDir:results -workDir:support -report:files \
         -timeoutHandlerDir:handler.jar -timeoutHandler:{handler} -timeoutHandlerTimeout:0 test:tier1"
    );
    through_jar(&options).exits(2).says("FAILED: heals.sh").says("failure handler is not loaded");
    let passed_over = "excluded: 1; did not match keywords: 2";
    assert_eq!(
        sandbox.read("results/text/stats.txt"),
        format!("Test results: passed: 2; failed: 1; {passed_over}; did not meet platform requirements: 1\n")
    );
    let summary = sandbox.read("results/text/summary.txt");
    assert!(summary.starts_with("given.sh     Passed. Execution successful\nheals.sh     Failed. "), "{summary}");

    sandbox.write("healed", "");
    let retry = format!("-status:error,fail {options}");
    through_jar(&retry)
        .exits(0)
        .says(&format!("Test results: passed: 1; {passed_over}; did not match prior status: 3"));
    through_jar(&retry).exits(1).says("Test results: no tests selected");
}

#[test]
fn a_playlists_options_are_taken() {
    let sandbox = suite();
    sandbox.write("tests.txt", "\u{feff}top/test/ignored.sh\r\n'top/test/listed.sh' top/test/unlisted.sh\r\n");
    let options = "-agentvm -a -v:fail,error,time,nopass -retain:fail,error,*.dmp -xml:verify -w work -r report";
    let ran = sandbox.stressctl(&format!("jtreg {options} '-vmoptions:-Xmx99m  -Xint' @tests.txt")).exits(3);
    assert!(!ran.says("Test results: passed: 1; failed: 1; error: 1").stdout.contains("Passed: "));
    assert!(sandbox.read("report/text/summary.txt").contains("ignored.sh   Error. Test ignored: for now"));
    assert_eq!(sandbox.read("work/stressctl.jtr.xml"), sandbox.read("work/runs/latest/junit.xml"));
    assert_eq!(sandbox.results("work/runs/latest").json["cells"][0]["flags"], serde_json::json!(["-Xmx99m", "-Xint"]));

    sandbox.write("top/test/Broken.java", "/* @test */ class Broken {");
    sandbox.stressctl("jtreg -nr top/test/Broken.java").exits(2).says("Test results: failed: 1");

    let listed = sandbox.stressctl("jtreg -l -match:problems.txt top/test").exits(0).stdout;
    assert!(listed.ends_with("/top/test\nlisted.sh\nTests found: 1\n"), "{listed}");
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    let sandbox = suite();
    let refused = ["-gui", "-observer:Mine", "-ttf:Mine", "-report:all", "-conc:0", "-J-Djavatest.regtest.x=1", "-k:&"];
    for option in refused {
        sandbox.stressctl(&format!("jtreg '{option}' top/test")).exits(4).says(&format!("Error: {option}: "));
    }
    sandbox.stressctl("jtreg top/test/absent.sh").exits(5).says("absent.sh");
    sandbox.stressctl("jtreg top").exits(5).says("is under no TEST.ROOT");
    assert!(!sandbox.path("JTwork").exists());
}
