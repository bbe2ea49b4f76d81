//! The installed JDK's tools and classes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use vm_classfile::{ClassFile, ParseOptions};

static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    env::var_os("JAVA_HOME").map(PathBuf::from).unwrap_or_else(|| {
        let path = env::var_os("PATH").unwrap();
        let javac = env::split_paths(&path).find_map(|folder| folder.join("javac").canonicalize().ok());
        javac.expect("these tests need JDK 17").ancestors().nth(2).unwrap().to_owned()
    })
});

/// The class files of java.base, by class name.
pub static JAVA_BASE: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let mut extract = tool("jimage");
    extract.args(["extract", "--include", "regex:/java.base/.*/.*class", "--dir"]);
    output(extract.arg(folder.path()).arg(HOME.join("lib/modules")));
    class_files(&folder.path().join("java.base"))
});

pub fn tool(name: &str) -> Command {
    Command::new(HOME.join("bin").join(name))
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} failed: {stderr}\n{stdout}");
    stdout.into_owned()
}

/// The classes of `tests/java`, compiled into a new folder.
pub fn compile(sources: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mut javac = tool("javac");
    javac.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java"));
    output(javac.args(["-Xlint:all", "-Werror", "-d"]).arg(folder.path()).args(sources));
    folder
}

pub fn class_files(root: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = walkdir::WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: PathBuf| {
        let name = path.strip_prefix(root).ok()?.to_str()?.strip_suffix(".class")?;
        Some((name.to_owned(), fs::read(&path).unwrap()))
    };
    paths.filter_map(read).collect()
}

pub fn parse(bytes: &[u8]) -> ClassFile {
    ClassFile::parse(bytes, ParseOptions::default()).unwrap()
}
