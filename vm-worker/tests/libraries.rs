//! What the VM owes each class library that it supports: names, symbols, the launcher's forms and newer options.

mod jdks;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use vm_options::Jdk;

const VM: &str = env!("CARGO_BIN_EXE_vm-worker");
const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/libraries");

/// The status, stdout and stderr.
type Outcome = (Option<i32>, String, String);

fn outcome_of(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

fn run(launcher: impl AsRef<Path>, jdk: &Jdk, arguments: &str) -> Outcome {
    let mut command = Command::new(launcher.as_ref());
    outcome_of(command.env("JAVA_HOME", &jdk.home).current_dir(SOURCES).args(arguments.split_whitespace()))
}

/// Returns the status and stdout, which must be HotSpot's.
fn like_hotspot(jdk: &Jdk, arguments: &str) -> (Option<i32>, String) {
    let [ours, theirs] = [Path::new(VM), &jdk.home.join("bin/java")].map(|launcher| run(launcher, jdk, arguments));
    assert_eq!((ours.0, &ours.1), (theirs.0, &theirs.1), "{arguments} on {}:\n{}", jdk.version, ours.2);
    (ours.0, ours.1)
}

#[test]
fn every_name_that_the_vm_uses_is_as_it_is_declared() {
    for jdk in jdks::ALL.iter() {
        let (status, stdout, stderr) = run(VM, jdk, "-XX:+UnlockDiagnosticVMOptions -XX:+VerifyLibrary -version");
        assert!(status == Some(0) && stderr.contains(&jdk.version), "{}: {stdout}{stderr}", jdk.version);
    }
}

/// `selection` is `nm`'s option for defined or for undefined symbols.
fn vm_symbols(file: &Path, selection: &str) -> BTreeSet<String> {
    let (_, listing, _) = outcome_of(Command::new("nm").args(["--dynamic", "--portability", selection]).arg(file));
    let names = listing.lines().filter_map(|line| line.split([' ', '@']).next());
    names.filter(|name| ["JVM_", "JNI_", "jio_"].iter().any(|it| name.starts_with(it))).map(String::from).collect()
}

#[test]
fn every_symbol_that_the_jdk_imports_is_exported() {
    let exported = vm_symbols(Path::new(VM), "--defined-only");
    for jdk in jdks::ALL.iter() {
        let files = fs::read_dir(jdk.home.join("lib")).unwrap().map(|entry| entry.unwrap().path());
        let libraries = files.filter(|file| file.extension().is_some_and(|extension| extension == "so"));
        let imported: BTreeSet<_> = libraries.flat_map(|library| vm_symbols(&library, "--undefined-only")).collect();
        assert!(imported.contains("JVM_StartThread"));
        assert_eq!(imported.difference(&exported).collect::<Vec<_>>(), Vec::<&String>::new(), "{}", jdk.version);
    }
}

#[test]
fn a_source_file_sees_its_own_release_and_options() {
    for jdk in jdks::ALL.iter() {
        let options = if jdk.release() < 21 { "" } else { "--finalization=disabled" };
        let (status, stdout) = like_hotspot(jdk, &format!("{options} Release.java one"));
        assert!(status == Some(0) && stdout.starts_with(&format!("{} ", jdk.release())), "{stdout}");
        assert_eq!(stdout.contains("finalized"), options.is_empty(), "{stdout}");
    }
}

#[test]
fn an_option_of_a_later_release_is_refused_by_an_earlier_library() {
    for jdk in jdks::ALL.iter() {
        let (status, _) = like_hotspot(jdk, "--illegal-native-access=deny -version");
        assert_eq!(status, Some(i32::from(jdk.release() < 24)));
    }
}

#[test]
fn a_main_may_need_an_instance_and_take_no_arguments() {
    for jdk in jdks::ALL.iter().filter(|jdk| jdk.release() >= 21) {
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("Unnamed.java");
        fs::copy(Path::new(SOURCES).join("Unnamed.java.in"), &source).unwrap();
        let preview = format!("--enable-preview --release {} {}", jdk.release(), source.display());
        assert_eq!(run(jdk.home.join("bin/javac"), jdk, &preview).0, Some(0));
        let start = format!("-cp {} Unnamed", folder.path().display());
        assert_eq!(like_hotspot(jdk, &format!("--enable-preview {start}")), (Some(0), "Unnamed 42\n".into()));
        // The feature is a preview in 21.
        assert_eq!(like_hotspot(jdk, &start).0, Some(i32::from(jdk.release() == 21)));
    }
}
