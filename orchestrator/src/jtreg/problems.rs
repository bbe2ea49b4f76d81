//! Problem lists. A line has a test, its bugs, the platforms that it fails on, and free text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::describe::Reader;
use super::options::{KnownProblems, Options};
use super::{Target, read_text};
use crate::catalog::Test;
use crate::catalog::properties::{kernel_version, simple_kernel_version};
use crate::error::Result;
use crate::process::text;

const OWN_LIST: &str = "ProblemList.txt";

/// How the names of platforms begin.
const SYSTEMS: [&str; 9] = ["generic", "linux", "windows", "mac", "aix", "solaris", "sunos", "freebsd", "zos"];

/// Every name of this platform, in lower case.
static THIS_PLATFORM: LazyLock<Vec<String>> = LazyLock::new(|| {
    let arch = std::env::consts::ARCH;
    let [simple_arch, java_arch] = ["x64", "amd64"].map(|name| arch.replace("x86_64", name));
    let details = ["all".into(), arch.into(), simple_arch, java_arch, kernel_version(), simple_kernel_version()];
    let mut names = Vec::new();
    for system in ["generic", "linux"] {
        names.push(system.to_owned());
        names.extend(details.iter().map(|detail| format!("{system}-{detail}").to_lowercase()));
    }
    names
});

pub struct ProblemList {
    file: PathBuf,
    entries: Vec<Entry>,
}

struct Entry {
    line: usize,
    test: String,
    bugs: String,
    platforms: Vec<String>,
}

impl ProblemList {
    pub fn all_for(root: &Path, options: &Options) -> Result<Vec<ProblemList>> {
        let own = Some(root.join(OWN_LIST)).filter(|own| own.is_file() && !options.problem_lists.contains(own));
        own.iter().chain(&options.problem_lists).map(|file| ProblemList::read(file)).collect()
    }

    pub fn read(file: &Path) -> Result<ProblemList> {
        let entries = (1..).zip(read_text(file)?.lines()).filter_map(|(line, text)| Entry::parse(line, text)).collect();
        Ok(ProblemList { file: file.to_owned(), entries })
    }

    /// The same, each with the reason to give for skipping it.
    pub fn reasons_here(&self) -> impl Iterator<Item = (&str, String)> {
        let list = text(self.file.file_name().unwrap_or_default());
        self.entries.iter().filter(|entry| entry.applies_here()).map(move |Entry { test, line, bugs, .. }| {
            (test.as_str(), format!("known problem in {list}:{line} {bugs}").trim_end().to_owned())
        })
    }

    /// A warning for each entry under `targets` that would exclude nothing on any platform.
    pub fn idle_entries(&self, reader: &Reader, targets: &[Target]) -> Vec<String> {
        let warning = |entry: &Entry| {
            let file = reader.suite.root.join(entry.test.split('#').next()?);
            targets.iter().find(|target| target.covers(&file))?;
            let ids: Vec<_> = reader.read(&file).into_iter().flat_map(|file| file.tests).map(|test| test.id).collect();
            let cause = if ids.is_empty() {
                "there is no such test".to_owned()
            } else if !ids.contains(&entry.test) {
                format!("the tests in that file are {}", ids.join(", "))
            } else if !entry.platforms.iter().any(|platform| is_platform(platform)) {
                format!("`{}` stands where a platform such as generic-all belongs", entry.platforms.join(","))
            } else {
                return None;
            };
            Some(format!("{}:{}: {} matches nothing: {cause}", self.file.display(), entry.line, entry.test))
        };
        self.entries.iter().filter_map(warning).collect()
    }
}

impl Entry {
    fn parse(line: usize, text: &str) -> Option<Entry> {
        let words: Vec<_> = text.split_whitespace().take_while(|word| !word.starts_with('#')).collect();
        let (test, bugs, platforms) = match words[..] {
            [] => return None,
            [test] => (test, "", "generic-all"),
            [test, bugs] if bugs.chars().all(|c| c.is_ascii_digit() || c == ',') => (test, bugs, "generic-all"),
            [test, platforms] => (test, "", platforms),
            [test, bugs, platforms, ..] => (test, bugs, platforms),
        };
        let platforms = platforms.split(',').map(str::to_owned).collect();
        Some(Entry { line, test: test.to_owned(), bugs: bugs.to_owned(), platforms })
    }

    fn applies_here(&self) -> bool {
        self.platforms.iter().any(|platform| THIS_PLATFORM.contains(&platform.to_lowercase()))
    }
}

fn is_platform(word: &str) -> bool {
    SYSTEMS.iter().any(|system| word.to_lowercase().starts_with(system))
}

pub fn apply(lists: &[ProblemList], what: Option<KnownProblems>, tests: &mut Vec<Test>) {
    let listed: HashMap<_, _> = lists.iter().flat_map(ProblemList::reasons_here).collect();
    match what.unwrap_or(KnownProblems::Skip) {
        KnownProblems::Run => {}
        KnownProblems::Only => tests.retain(|test| listed.contains_key(test.id.as_str())),
        KnownProblems::Skip => {
            for test in tests {
                if let Some(reason) = listed.get(test.id.as_str()) {
                    test.ignore = Some(reason.clone());
                }
            }
        }
    }
}
