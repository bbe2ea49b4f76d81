//! A verdict belongs to the inputs that were really used: the build cache, `--resume` and `--changed`.

use std::path::PathBuf;

use fastrand::Rng;
use nix::sys::signal::Signal;

use crate::sandbox::{Ran, Sandbox, wait_until};

fn main_class(name: &str, body: &str) -> String {
    format!("public class {name} {{ public static void main(String[] a) throws Exception {{ {body} }} }}")
}

fn constant(name: &str, is_good: bool) -> String {
    format!("public class {name} {{ public static final boolean GOOD = {is_good}; }}")
}

fn tool(sandbox: &Sandbox, line: &str) {
    let words = shlex::split(line).unwrap();
    let quick = "-J-XX:TieredStopAtLevel=1";
    Ran::from(sandbox.program(&words[0]).arg(quick).args(&words[1..]).output().unwrap()).exits(0);
}

/// Tests that each pass or fail by one input, which they reach in different ways.
struct Project {
    sandbox: Sandbox,
    is_good: [bool; Project::TESTS.len()],
}

impl Project {
    const TESTS: [&str; 8] = ["source", "library", "jar", "resource", "data", "compile", "script", "T.java"];
    const RUN: &str = "run p/c.yaml p/suite --vm hotspot --vm-flag -XX:TieredStopAtLevel=1";

    fn new() -> Project {
        let sandbox = Sandbox::new();
        sandbox.write(
            "p/c.yaml",
            r#"tests:
              - {id: source, source: Own.java}
              - {id: library, source: UsesLibrary.java, library: lib}
              - {id: jar, source: UsesJar.java, library: top.jar}
              - {id: resource, source: UsesResource.java, library: resources}
              - {id: data, source: UsesData.java}
              - {id: compile, steps: [{compile: "${test.src}/Late.java"}, {main: Late}]}
              - {id: script, steps: {shell: "sh '${test.src}/../outside/check.sh'"}}"#,
        );
        let reads = |stream: &str| format!("if ({stream}.read() != 't') throw new Error();");
        for (class, body) in [
            ("UsesLibrary", "if (!InLibrary.GOOD) throw new Error();".to_owned()),
            ("UsesJar", "if (!InJar.GOOD) throw new Error();".to_owned()),
            ("UsesResource", reads(r#"UsesResource.class.getResourceAsStream("/resource.txt")"#)),
            ("UsesData", reads(r#"new java.io.FileInputStream(System.getProperty("test.src") + "/data.txt")"#)),
        ] {
            sandbox.write(&format!("p/{class}.java"), main_class(class, &body));
        }
        sandbox.write("p/suite/TEST.ROOT", "");
        let uses_library = main_class("T", "if (!InSuite.GOOD) throw new Error();");
        sandbox.write("p/suite/t/T.java", format!("/* @test\n * @library /lib\n */\n{uses_library}"));
        for is_good in [true, false] {
            sandbox.write("InJar.java", constant("InJar", is_good));
            tool(&sandbox, "javac InJar.java");
            tool(&sandbox, &format!("jar cf {is_good}.jar InJar.class"));
        }
        sandbox.write("manifest", "Class-Path: named.jar\n");
        tool(&sandbox, "jar cfm p/top.jar manifest manifest");
        let mut project = Project { sandbox, is_good: Default::default() };
        (0..Project::TESTS.len()).for_each(|test| project.set(test, true));
        project
    }

    fn set(&mut self, test: usize, is_good: bool) {
        self.is_good[test] = is_good;
        let body = if is_good { "" } else { "throw new Error();" };
        let (file, content): (&str, Vec<u8>) = match Project::TESTS[test] {
            "source" => ("p/Own.java", main_class("Own", body).into()),
            "library" => ("p/lib/InLibrary.java", constant("InLibrary", is_good).into()),
            "jar" => ("p/named.jar", std::fs::read(self.sandbox.path(&format!("{is_good}.jar"))).unwrap()),
            "resource" => ("p/resources/resource.txt", is_good.to_string().into()),
            "data" => ("p/data.txt", is_good.to_string().into()),
            "compile" => ("p/Late.java", main_class("Late", body).into()),
            "script" => ("outside/check.sh", is_good.to_string().into()),
            _ => ("p/suite/lib/InSuite.java", constant("InSuite", is_good).into()),
        };
        self.sandbox.write(file, content);
    }

    fn flip_any(&mut self, random: &mut Rng) {
        let test = random.usize(..Project::TESTS.len());
        self.set(test, !self.is_good[test]);
    }

    fn command(&self, options: &str, cache: &str) -> std::process::Command {
        let mut command = self.sandbox.command(&format!("{} {options}", Project::RUN));
        command.env("STRESSCTL_CACHE", self.sandbox.path(cache));
        command
    }

    /// Truncates, removes or adds to one file of the cache.
    fn damage_cache(&self, random: &mut Rng) {
        let files = walkdir::WalkDir::new(self.sandbox.path("cache")).sort_by_file_name().into_iter().flatten();
        let mut classes: Vec<PathBuf> = files.map(|entry| entry.into_path()).collect();
        // The support library has most of the classes, and takes longest to build again.
        classes.retain(|file| file.extension() == Some("class".as_ref()) && !file.iter().any(|it| it == "stressctl"));
        for _ in 0..3 {
            let file = random.choice(&classes).unwrap();
            match random.u8(..3) {
                0 => std::fs::write(file, "").unwrap(),
                1 => _ = std::fs::remove_file(file),
                _ => std::fs::write(file.with_file_name("resource.txt"), "false").unwrap(),
            }
        }
    }

    #[track_caller]
    fn assert_verdicts(&self, options: &str, cache: &str, run: &str) {
        let ran = Ran::from(self.command(&format!("{options} --out {run}"), cache).output().unwrap());
        ran.exits(i32::from(self.is_good.contains(&false)));
        let results = self.sandbox.results(run);
        for (id, is_good) in Project::TESTS.into_iter().zip(self.is_good) {
            let test = results.tests().iter().find(|test| test["id"].as_str().unwrap().ends_with(id)).unwrap();
            assert_eq!(test["status"], if is_good { "passed" } else { "failed" }, "{test:#}");
        }
    }
}

#[test]
fn edits_damage_kills_and_resumes_end_with_the_verdicts_of_a_fresh_run() {
    let (mut project, mut random) = (Project::new(), Rng::with_seed(1));
    project.assert_verdicts("--resume", "cache", "run");
    // First every way at once, then at random.
    (0..Project::TESTS.len()).for_each(|test| project.set(test, false));
    project.assert_verdicts("--resume", "cache", "run");
    for _ in 0..3 {
        (0..3).for_each(|_| project.flip_any(&mut random));
        let lines = || project.sandbox.read("run/journal.jsonl").lines().count();
        let (before, wanted) = (lines(), random.usize(1..12));
        let runner = project.sandbox.spawn(&mut project.command("--resume --out run", "cache"), "log");
        wait_until(|| {
            lines() >= before + wanted
                || project.sandbox.read("run/journal.jsonl").lines().skip(before).any(|line| line.starts_with("{\"end"))
        });
        project.flip_any(&mut random);
        runner.signal(if random.bool() { Signal::SIGKILL } else { Signal::SIGTERM });
        project.damage_cache(&mut random);
        project.flip_any(&mut random);
        project.assert_verdicts("--resume", "cache", "run");
    }
    project.assert_verdicts("", "empty-cache", "fresh");
}

#[test]
fn a_source_that_is_saved_during_the_build_poisons_nothing() {
    let sandbox = Sandbox::new();
    // The processor runs after the inputs were surveyed, and before the compiler reads the library.
    let processor = r#"
        import java.nio.file.*;
        import javax.annotation.processing.*;
        import javax.lang.model.element.*;
        @SupportedAnnotationTypes("*")
        public class Saver extends AbstractProcessor {
            public boolean process(java.util.Set<? extends TypeElement> found, RoundEnvironment round) {
                Path edit = Paths.get(System.getenv("BOX"), "edit");
                try {
                    if (round.processingOver()) {
                        processingEnv.getFiler().createResource(javax.tools.StandardLocation.CLASS_OUTPUT, "", "made")
                                .openOutputStream().close();
                    } else if (Files.exists(edit)) {
                        Files.move(edit, edit.resolveSibling("lib/K.java"), StandardCopyOption.REPLACE_EXISTING);
                    }
                    return false;
                } catch (java.io.IOException e) {
                    throw new Error(e);
                }
            }
        }"#;
    sandbox.write("Saver.java", processor);
    tool(&sandbox, "javac -d processor Saver.java");
    sandbox.write("processor/META-INF/services/javax.annotation.processing.Processor", "Saver\n");
    // It is unlike that of any other run, which shares the cache.
    let body =
        format!("E.class.getResource(\"/made\").hashCode(); if (!K.GOOD) throw new Error(\"{}\");", fastrand::u64(..));
    sandbox.write("E.java", main_class("E", &body));
    sandbox.write("c.yaml", "tests: [{id: e, source: E.java, library: [lib, processor]}]");
    sandbox.write("lib/K.java", constant("K", false));
    sandbox.write("edit", constant("K", true));
    sandbox.stressctl("run c.yaml --vm hotspot --out run").exits(0);
    sandbox.write("lib/K.java", constant("K", false));
    sandbox.stressctl("run --resume --out run").exits(1).says("java.lang.Error");
}

#[test]
fn what_a_test_writes_among_its_classes_is_its_own() {
    let sandbox = Sandbox::new();
    let body =
        r#"if (!new java.io.File(System.getProperty("test.classes"), "out").createNewFile()) throw new Error();"#;
    sandbox.write("W.java", main_class("W", body));
    sandbox.write("c.yaml", "tests: [{id: w, source: W.java}]");
    sandbox.stressctl("run c.yaml --repeat 3").exits(0);
}

#[test]
fn a_pass_is_not_kept_if_an_input_was_other_while_the_test_ran() {
    let sandbox = Sandbox::new();
    let wait = r#"touch "$BOX/started"; until [ -e "$BOX/go" ]; do sleep 0.01; done"#;
    sandbox
        .write("p/c.yaml", format!("tests: [{{id: t, steps: {{shell: '{wait}; grep -q good \"$TESTSRC/data\"'}}}}]"));
    sandbox.write("p/data", "bad");
    let runner = sandbox.start("run p/c.yaml --vm hotspot --out run", "log");
    wait_until(|| sandbox.path("started").exists());
    sandbox.write("p/data", "good");
    sandbox.write("go", "");
    runner.finish().exits(0);
    sandbox.write("p/data", "bad");
    sandbox.stressctl("run p/c.yaml --vm hotspot --changed").exits(1);
    sandbox.stressctl("run --resume --out run").exits(1);
}

#[test]
fn changed_runs_what_has_been_affected_since_it_last_passed() {
    let sandbox = Sandbox::new();
    let tests =
        ["a", "b"].map(|id| format!("{{id: {id}, library: {id}, steps: {{shell: 'test ! -e \"$BOX/{id}/bad\"'}}}}"));
    sandbox.write("c.yaml", format!("tests: [{}]", tests.join(", ")));
    sandbox.write("a/file", "1");
    sandbox.write("b/file", "1");
    let changed = |options: &str, status| {
        sandbox.stressctl(&format!("run c.yaml --vm hotspot --changed {options}")).exits(status);
        sandbox.results("reports/latest").statuses()
    };
    assert_eq!(changed("", 0), "a:passed b:passed");
    sandbox.write("a/file", "1");
    sandbox.stressctl("run c.yaml --vm hotspot --changed").exits(0).says("Nothing has changed");
    sandbox.write("b/bad", "");
    assert_eq!(changed("", 1), "b:failed");
    sandbox.write("a/file", "2");
    assert_eq!(changed("", 1), "a:passed b:failed");
    std::fs::remove_file(sandbox.path("b/bad")).unwrap();
    assert_eq!(changed("", 0), "b:passed");
    assert_eq!(changed("--vm-flag -Xint", 0), "a:passed b:passed");
    assert_eq!(changed("--vm-flag -Xint --stress-time 1s", 0), "a:passed b:passed");
}
