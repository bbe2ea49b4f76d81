//! Puts what agents report into the run folder.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use stressctl_cluster::{Files, bundle};

use super::backlog::{Backlog, Ticket};
use super::roster::Roster;
use crate::attempt::Context;
use crate::error::{IoContext, Result};
use crate::execute::work::Work;
use crate::files;
use crate::fleet::error::BadReport;
use crate::fleet::wire::{JobId, Report};
use crate::report::progress::Progress;
use crate::report::text::printable;
use crate::store::{self, Attempt, Entry, Journal, Stop, Turn, declarations};
use crate::units;

pub struct Recorder<'a> {
    pub context: Arc<Context>,
    pub journal: &'a mut Journal,
    pub progress: Progress,
    /// Set when a failure ends the run.
    pub stop: Option<Stop>,
}

impl Recorder<'_> {
    pub fn say(&self, news: &str) {
        news.lines().for_each(|line| self.progress.say(&printable(line)));
    }

    pub fn started(&mut self, turn: &Turn) -> Result<()> {
        self.progress.started(turn);
        self.journal.append([Entry::Started { turn: turn.clone(), at_ms: units::now_ms() }])
    }

    /// Gives each test that did not build its verdict, once it is plain that it is not to be skipped.
    pub fn unbuilt(&mut self, backlog: &mut Backlog, roster: &Roster) -> Result<()> {
        for index in backlog.take_unbuilt(|need| roster.capacity(need) > 0) {
            let work = &mut backlog.works[index];
            if let Err(messages) = work.build.clone()
                && let Some(turn) = work.next_round(&self.context.settings)
            {
                let attempt = self.context.unbuilt(&work.case, turn, work.fingerprint.clone(), &messages)?;
                self.record(backlog, index, attempt)?;
            }
        }
        Ok(())
    }

    pub fn skip(&mut self, backlog: &mut Backlog, need: usize, reason: &str) -> Result<()> {
        let works = backlog.close(need);
        self.journal.append(declarations(works.into_iter().map(|work| (&backlog.works[work].case, Some(reason)))))
    }

    pub fn report(
        &mut self,
        backlog: &mut Backlog,
        roster: &Roster,
        id: &JobId,
        report: Report,
        files: Option<Files>,
    ) -> Result<()> {
        let Some(Ticket { work, turn, mut failed_on, .. }) = backlog.redeem(id) else { return Ok(()) };
        let outcome = match report {
            Report::NotRun { host, reason } => Err((host, reason)),
            Report::Ran(mut attempt) => match self.take_files(&turn, &mut attempt, files)? {
                Ok(()) => Ok(*attempt),
                Err(cause) => Err((Some(attempt.host), format!("the agent's report was refused: {cause}"))),
            },
        };
        let attempt = match outcome {
            Ok(attempt) => attempt,
            Err((host, reason)) => {
                let Work { case, fingerprint, .. } = &backlog.works[work];
                let blank = self.context.unbuilt(case, turn, fingerprint.clone(), &reason)?;
                let host = host.unwrap_or(blank.host);
                Attempt { host, signature: Some(reason.clone()), reason: Some(reason), ..blank }
            }
        };
        failed_on.push(attempt.host.clone());
        if let Some(retry) = self.record(backlog, work, attempt)? {
            let mut ticket = Ticket::new(work, retry);
            (ticket.avoid, ticket.failed_on) = (roster.to_avoid(backlog.need_of(work), &failed_on), failed_on);
            backlog.post_soon(ticket);
        }
        Ok(())
    }

    fn take_files(&self, turn: &Turn, attempt: &mut Attempt, files: Option<Files>) -> Result<Result<(), BadReport>> {
        let own = store::attempt_folder(turn);
        let is_own = |path: &Path| path.starts_with(&own) && bundle::is_confined(path);
        if attempt.turn != *turn || !attempt.paths_mut().all(|path| is_own(path.as_ref())) {
            return Ok(Err(BadReport::ForeignFiles));
        }
        let folder = self.context.folder.join(own);
        files::remove_tree(&folder).and_then(|()| std::fs::create_dir_all(&folder)).cannot("write to", &folder)?;
        match files.map_or(Ok(()), |files| bundle::unpack(files, &folder)) {
            Err(error) if error.kind() == ErrorKind::InvalidData => Ok(Err(BadReport::Bundle(error))),
            unpacked => {
                unpacked.cannot("write to", &folder)?;
                // A verdict may come without its logs.
                for log in [&attempt.stdout, &attempt.stderr].map(|log| self.context.folder.join(log)) {
                    File::options().create(true).append(true).open(&log).cannot("write", &log)?;
                }
                Ok(Ok(()))
            }
        }
    }

    /// Returns the retry that the attempt calls for.
    fn record(&mut self, backlog: &mut Backlog, work: usize, attempt: Attempt) -> Result<Option<Turn>> {
        let (retry, ends_run) = backlog.works[work].record(attempt, &self.context, self.journal, &mut self.progress)?;
        self.stop = self.stop.take().or(ends_run);
        Ok(retry)
    }
}
