//! What a round has found, and how that becomes a test of the run.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use hunt_program::{CLASS_PREFIX, Library, Program};
use regex::Regex;

use super::lab::{Halt, LAB_FOLDER, Lab, TIMEOUT_MS, test_of};
use super::{Configuration, CorpusFile, Finding, Origin};
use crate::build::Built;
use crate::catalog::Test;
use crate::error::{IoContext, Result};
use crate::files;
use crate::plan::Case;
use crate::report::progress::Progress;
use crate::store::{self, Attempt, Entry, Journal, Run, Status, Turn, declarations};
use crate::vm::Cell;

/// Beside a finding's source.
pub const REDUCED_FOLDER: &str = "reduced";

/// What a program throws when its checksum is not the one that it was given.
pub const MISMATCH: &str = "java.lang.AssertionError";

impl Origin {
    pub fn class(&self) -> String {
        hunt_program::class_of(self.program)
    }

    pub fn program(&self) -> Program {
        if let Some(Ok(specimen)) = self.corpus_file.as_ref().map(CorpusFile::specimen) {
            return Program::mutate(self.program, specimen);
        }
        let library = Library::new(self.release, &self.intrinsics);
        let mut program = Program::generate(self.program, &library);
        program.earlier = self.earlier.iter().map(|&seed| Program::generate(seed, &library)).collect();
        program
    }

    /// Without its source.
    pub fn test(&self) -> Test {
        let (class, Configuration { name, flags }) = (self.class(), &self.configuration);
        let (id, args) = (format!("{class}-{name}"), self.expected.iter().map(i64::to_string).collect());
        let what = match &self.corpus_file {
            Some(file) => format!("A mutant of {}", file.path.display()),
            None => "A generated program".to_owned(),
        };
        Test {
            name: format!("hunt/{id}"),
            id,
            summary: Some(format!("{what}, under the configuration {name}")),
            tags: vec!["hunt".to_owned(), name.clone()],
            origin: Some(Box::new(self.clone())),
            ..test_of(&class, &self.modules, flags, args, TIMEOUT_MS)
        }
    }

    /// Runs the class as the reference does. Returns the checksum, if it passes, and its time in milliseconds.
    pub async fn consult_reference(
        &self,
        lab: &mut Lab<'_>,
        hunted: &Cell,
        built: &Arc<Built>,
        timeout_ms: u64,
    ) -> Result<(Option<i64>, f64), Halt> {
        let cell = match &self.against {
            Some(other) => Cell::new(hunted.vm.sibling(other)?, Vec::new()),
            None => hunted.clone(),
        };
        let test = test_of(&self.class(), &self.modules, &Configuration::interpreter().flags, Vec::new(), timeout_ms);
        let attempt = lab.run(&test, &cell, built).await?;
        let checksum = super::output::checksums(&lab.stdout(&attempt)).get(self.class().as_str()).copied();
        Ok((checksum.filter(|_| attempt.status == Status::Passed), attempt.duration_ms))
    }
}

/// What equal failures of different programs share.
pub fn signature(attempt: &Attempt, origin: &Origin) -> Option<String> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"{CLASS_PREFIX}\d+\S*")).expect("a valid pattern"));
    let (signature, name) = (attempt.signature.as_ref()?, &origin.configuration.name);
    let (what, circumstance) = match &origin.against {
        _ if attempt.status == Status::Timeout => ("hang".to_owned(), format!(" under {name}")),
        _ if !is_mismatch(attempt) => (PLACE.replace_all(signature, "a generated program").into_owned(), String::new()),
        Some(other) => (format!("the interpreter disagrees with {other}"), String::new()),
        None => ("wrong result".to_owned(), format!(" under {name}")),
    };
    Some(match &origin.culprit {
        Some(culprit) => format!("{what}, culprit {}", culprit.name),
        None => what + &circumstance,
    })
}

fn is_mismatch(attempt: &Attempt) -> bool {
    let place = attempt.signature.as_ref().and_then(|signature| signature.strip_prefix(MISMATCH));
    place.is_some_and(|place| place.starts_with(&format!(" at {CLASS_PREFIX}")) && place.contains(".main"))
}

/// Takes the findings out of a round of `search`, and journals each as a case with its attempts, files and source. They
/// go in before the round does, so a runner that dies between the two finds them again. Says whether one is confirmed.
pub fn journal_findings(
    round: &mut Attempt,
    search: &Case,
    run: &Path,
    journal: &mut Journal,
    progress: &mut Progress,
) -> Result<bool> {
    let findings = round.harvest.as_mut().map(|harvest| std::mem::take(&mut harvest.findings)).unwrap_or_default();
    let lab = run.join(store::attempt_folder(&round.turn)).join(LAB_FOLDER);
    let mut is_confirmed = false;
    for Finding { origin, attempts } in &findings {
        let (mut test, source) = (origin.test(), origin.program().source());
        let name = Case::name_of(&test.name, &search.cell.name);
        let mut kept = Vec::new();
        for (retry, attempt) in (0..).zip(attempts) {
            let turn = Turn { case: name.clone(), round: 1, retry };
            let scratch = format!("{}/scratch", store::attempt_folder(&turn));
            let mut attempt = store::carry_over(attempt, turn, &lab, run)?;
            test.file = run.join(&scratch).join(origin.class() + ".java");
            let written =
                std::fs::create_dir_all(run.join(&scratch)).and_then(|()| std::fs::write(&test.file, &source));
            written.cannot("write", &test.file)?;
            if let Some(reduced) = &origin.reduced {
                let folder = run.join(&scratch).join(REDUCED_FOLDER);
                let file = folder.join(origin.class() + ".java");
                std::fs::create_dir_all(&folder)
                    .and_then(|()| std::fs::write(&file, reduced))
                    .cannot("write", &file)?;
            }
            if is_mismatch(&attempt) {
                let checksums = attempt.reason.as_ref().and_then(|reason| reason.strip_prefix(MISMATCH));
                attempt.reason = signature(&attempt, origin).map(|what| what + checksums.unwrap_or_default());
            }
            (attempt.signature, attempt.scratch) = (signature(&attempt, origin), Some(scratch));
            kept.push(attempt);
        }
        test.classes.sources = vec![test.file.clone()];
        is_confirmed |= kept.last().is_some_and(|last| last.status.is_failure());
        kept.iter().rfind(|attempt| attempt.status.is_failure()).inspect(|attempt| progress.found(attempt));
        let case = Case::new(Arc::new(test), search.cell.clone());
        let attempts = kept.into_iter().map(|attempt| Entry::Attempt(Box::new(attempt)));
        journal.append(declarations([(&case, None)].into_iter()).chain(attempts))?;
    }
    if !findings.is_empty() {
        files::remove_tree(&lab).cannot("remove", &lab)?;
    }
    Ok(is_confirmed)
}

/// A finding's source is in the run folder, which may have been moved.
pub fn with_sources_found(mut run: Run) -> Run {
    for result in run.cases.values_mut() {
        let scratch = result.telling_attempt().and_then(|attempt| attempt.scratch.as_ref());
        let Some((origin, scratch)) = result.case.test.origin.as_ref().zip(scratch) else { continue };
        let Ok(file) = run.folder.join(scratch).join(origin.class() + ".java").canonicalize() else { continue };
        let test = Arc::make_mut(&mut result.case.test);
        (test.classes.sources, test.file) = (vec![file.clone()], file);
    }
    run
}
