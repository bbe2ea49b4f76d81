//! What a hunt's tests have beyond others.

use std::path::PathBuf;

use super::{Action, Step, Test};

/// What the search looks through.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    /// Keeps the rounds of hunts with neighbouring seeds apart.
    pub salt: i64,
    /// Programs in a round.
    pub batch: u32,
    /// The other VM that results are compared with, as `--vm` takes it.
    pub against: Option<String>,
    /// The configurations to sample. Empty means all.
    pub only: Vec<String>,
    /// The files to mutate.
    pub corpus: Vec<PathBuf>,
    /// The culprits and signatures of the findings to pass over.
    pub known: Vec<String>,
    /// How long the first finding of a group is reduced.
    pub reduce_ms: u64,
    /// All that are hunted, if there are several. That finding is tried on each.
    pub builds: Vec<HuntedBuild>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HuntedBuild {
    pub cell: String,
    /// As `--vm` and `--jdk` take them.
    pub vm: String,
    pub jdk: PathBuf,
}

/// Where a finding comes from, and what the hunt has learnt about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Origin {
    /// The seed.
    pub program: u64,
    /// The seeds of the programs that have to run before it.
    pub earlier: Vec<u64>,
    /// Of the compiler that the programs were generated for.
    pub release: u32,
    /// Those of that JDK that the programs may call, as `hunt_program::Library` takes them.
    pub intrinsics: Vec<String>,
    /// Those that the programs need, beyond the default ones.
    pub modules: Vec<String>,
    /// What it is a mutant of, if it was not generated.
    pub corpus_file: Option<CorpusFile>,
    pub configuration: Configuration,
    /// None if the interpreter itself failed.
    pub expected: Option<i64>,
    /// The VM whose interpreter gave the expected checksum, if not the hunted one's.
    pub against: Option<String>,
    pub culprit: Option<Culprit>,
    /// A smaller program that fails alike, with its jtreg tags.
    pub reduced: Option<String>,
    /// What that one does on each hunted build.
    pub verdicts: Vec<Verdict>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CorpusFile {
    pub path: PathBuf,
    pub text: String,
}

/// The pass, intrinsic or flag without which a failure goes away.
#[derive(Clone, Debug, PartialEq)]
pub struct Culprit {
    pub name: String,
    /// `with FLAG` or `without FLAG`.
    pub remedy: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub cell: String,
    pub build: String,
    /// None if the build cannot compile or run the program.
    pub fails: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Configuration {
    pub name: String,
    pub flags: Vec<String>,
}

impl Search {
    pub fn into_test(self) -> Test {
        Test {
            name: "hunt/search".to_owned(),
            id: "search".to_owned(),
            summary: Some("Generates programs and compares their results across configurations".to_owned()),
            tags: vec!["hunt".to_owned()],
            steps: vec![Step::new(Action::Hunt(Box::new(self)))],
            ..Test::default()
        }
    }

    pub fn of_test(test: &Test) -> Option<&Search> {
        if let [Step { action: Action::Hunt(search), .. }] = &test.steps[..] { Some(search) } else { None }
    }
}
