//! Gets a job's verdict to its submitter, with as many of its files as the server will take.

use std::path::{Path, PathBuf};

use stressctl_cluster::{Failure, Parcel, REPORTS};

use super::lease::Lease;
use super::log;
use crate::error::{IoContext, Result};
use crate::fleet::wire::{Notice, Report};
use crate::store::{Attempt, Span};

/// The folders in which an attempt's bulk lies.
const BULK: [&str; 2] = ["scratch", "classes"];

#[derive(Clone, Copy, PartialEq)]
enum Share {
    All,
    /// With the thread dump and the crash file.
    Logs,
    Nothing,
}

impl Lease {
    /// `folder` holds the attempt's files.
    pub async fn report(&self, mut report: Report, folder: Option<&Path>) -> Result<()> {
        let shares: &[Share] =
            if folder.is_some() { &[Share::All, Share::Logs, Share::Nothing] } else { &[Share::Nothing] };
        let mut first_refusal: Option<Failure> = None;
        for &share in shares {
            if let (Report::Ran(attempt), Some(refusal)) = (&mut report, &first_refusal) {
                leave_behind(attempt, share, refusal);
            }
            let (content, folder) = (report.clone(), folder.map(Path::to_owned));
            let parcel = tokio::task::spawn_blocking(move || pack(&content, folder, share)).await;
            match self.channel.send(REPORTS, &self.id, parcel.cannot_do("pack a report")??).await {
                Ok(()) => {
                    self.end().await;
                    return Ok(());
                }
                Err(refusal) => {
                    log(&format!("{}: {refusal}", self.job.turn.case));
                    first_refusal.get_or_insert(refusal);
                }
            }
        }
        self.hand_over(report).await?;
        self.end().await;
        Ok(())
    }

    /// Past the store. The submitter answers when the report is in its journal.
    async fn hand_over(&self, report: Report) -> Result<()> {
        let notice = Notice::Reported { job: self.id.clone(), report };
        Ok(self.channel.ask_submitter("pass on a verdict that the store has refused", &notice).await?)
    }
}

fn pack(report: &Report, folder: Option<PathBuf>, share: Share) -> Result<Parcel> {
    let crash_file = match report {
        Report::Ran(attempt) => attempt.crash_file.as_deref(),
        Report::NotRun { .. } => None,
    };
    let is_log = |name: &Path| {
        let is_bulk = name.iter().any(|part| BULK.iter().any(|bulk| part == *bulk))
            || name.extension().is_some_and(|extension| extension == "jfr");
        !is_bulk || crash_file.is_some_and(|file| Path::new(file).ends_with(name))
    };
    Ok(match folder.filter(|_| share != Share::Nothing) {
        Some(folder) => Parcel::with_files(report, &folder, |name| share == Share::All || is_log(name))?,
        None => Parcel::of(report)?,
    })
}

/// Makes the record name only the files that will come with it, and say why.
fn leave_behind(attempt: &mut Attempt, share: Share, refusal: &Failure) {
    attempt.scratch = None;
    if let Some(recording) = &mut attempt.recording {
        recording.files.clear();
    }
    let lost = if share == Share::Logs { "the files other than its logs" } else { "its logs" };
    attempt.notes.push(format!("{lost} could not be sent: {refusal}"));
    if share == Share::Nothing {
        (attempt.thread_dump, attempt.crash_file) = (None, None);
        for span in attempt.steps.iter_mut().flat_map(|step| [&mut step.stdout, &mut step.stderr]) {
            *span = Span { offset: 0, length: 0, cut: span.length + span.cut };
        }
    }
}
