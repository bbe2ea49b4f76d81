//! The journal: one line of JSON for each [`Entry`], the header first.
//!
//! A runner that is killed may leave its last line torn. A line that cannot be read is passed over, and whatever it
//! recorded counts as not yet done.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::syncer::Syncer;
use super::{Attempt, Ending, FORMAT, Header, Sitting, Status, StoreError, Turn};
use crate::catalog::Test;
use crate::error::{Error, IoContext, Result};
use crate::files::JOURNAL_FILE;
use crate::plan::Case;
use crate::vm::Cell;

/// Lines are parsed on all cores, so many at a time.
const LINES_IN_BATCH: usize = 4096;

#[derive(Clone, Debug)]
pub enum Entry {
    Run(Box<Header>),
    Sitting(Box<Sitting>),
    /// Replaces the cell of its name, whose VM was built again before the run was resumed.
    Cell(Box<Cell>),
    /// Comes before its cases.
    Test(Arc<Test>),
    /// A test in a cell, by their names. A case that is declared again loses its earlier attempts.
    Case {
        test: String,
        cell: String,
        skip: Option<String>,
    },
    Started {
        turn: Turn,
        at_ms: u64,
    },
    Attempt(Box<Attempt>),
    /// Of the latest sitting.
    End(Ending),
}

pub struct Journal {
    path: PathBuf,
    file: File,
    /// Whether our last write ended a line.
    is_whole: bool,
    syncer: Syncer,
    on_attempt: Option<Box<dyn Fn(Status) + Send + Sync>>,
}

impl Journal {
    /// Opens the folder's journal for appending. Only the holder of the [`super::RunFolder`] may.
    pub fn open(folder: &Path) -> Result<Journal> {
        let path = folder.join(JOURNAL_FILE);
        let file = File::options().create(true).read(true).append(true).open(&path).cannot("write", &path)?;
        let start_syncer = || Syncer::start(file.try_clone()?, File::open(folder)?);
        let syncer = start_syncer().cannot("write", &path)?;
        Ok(Journal { path, file, is_whole: false, syncer, on_attempt: None })
    }

    /// `observer` hears of each later attempt, once it can be read.
    pub fn on_attempt(&mut self, observer: impl Fn(Status) + Send + Sync + 'static) {
        self.on_attempt = Some(Box::new(observer));
    }

    /// The entries are with the kernel when this returns, so they outlive the runner, and soon after on the disk.
    pub fn append(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<()> {
        let mut statuses = Vec::new();
        let write = || {
            let mut out = BufWriter::new(&self.file);
            if !self.is_whole && self.is_torn()? {
                out.write_all(b"\n")?;
            }
            for mut entry in entries {
                entry.conceal();
                serde_json::to_writer(&mut out, &entry)?;
                out.write_all(b"\n")?;
                if let Entry::Attempt(attempt) = entry {
                    statuses.push(attempt.status);
                }
            }
            out.flush()
        };
        let written = write();
        self.is_whole = written.is_ok();
        if let Some(observer) = &self.on_attempt {
            statuses.into_iter().for_each(observer);
        }
        written.and_then(|()| self.syncer.request()).cannot("write", &self.path)
    }

    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().and_then(|()| self.syncer.request()).cannot("write", &self.path)
    }

    fn is_torn(&self) -> std::io::Result<bool> {
        let Some(last) = self.file.metadata()?.len().checked_sub(1) else { return Ok(false) };
        let mut byte = [0];
        self.file.read_exact_at(&mut byte, last).map(|()| byte != *b"\n")
    }

    /// The first line alone.
    pub fn header(folder: &Path) -> Result<Header> {
        let mut line = Vec::new();
        super::open_inside(folder, JOURNAL_FILE)
            .and_then(|file| BufReader::new(file).read_until(b'\n', &mut line))
            .map_err(|_| StoreError::NotARun(folder.to_owned()))?;
        check_format(folder, &line)?;
        match serde_json::from_slice(&line) {
            Ok(Entry::Run(header)) => Ok(*header),
            _ => Err(StoreError::NoHeader(folder.to_owned()).into()),
        }
    }

    /// In bytes. Since a journal only grows, what was derived from it at this length is still true.
    pub fn length(folder: &Path) -> u64 {
        folder.join(JOURNAL_FILE).metadata().map_or(0, |file| file.len())
    }

    /// Gives `visit` each entry that can be read, and returns how many lines could not. A missing journal is empty.
    pub fn read(folder: &Path, mut visit: impl FnMut(Entry)) -> Result<usize> {
        let path = folder.join(JOURNAL_FILE);
        let file = match File::open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(0),
            opened => opened.map_err(|error| Error::unreadable(&path, error))?,
        };
        let (mut lines, mut damaged) = (BufReader::new(file).split(b'\n').peekable(), 0);
        if let Some(Ok(first)) = lines.peek() {
            check_format(folder, first)?;
        }
        while lines.peek().is_some() {
            let batch =
                lines.by_ref().take(LINES_IN_BATCH).collect::<std::io::Result<Vec<_>>>().cannot("read", &path)?;
            let entries: Vec<_> = batch.par_iter().map(|line| serde_json::from_slice(line)).collect();
            entries.into_iter().for_each(|entry| entry.map_or_else(|_| damaged += 1, &mut visit));
        }
        Ok(damaged)
    }
}

fn check_format(folder: &Path, first_line: &[u8]) -> Result<()> {
    let header: serde_json::Value = serde_json::from_slice(first_line).unwrap_or_default();
    match header["run"]["format"].as_u64() {
        Some(format) if format > FORMAT.into() => {
            Err(StoreError::NewerFormat { folder: folder.to_owned(), format }.into())
        }
        _ => Ok(()),
    }
}

/// The entries that put cases into a journal, each with the reason that it is skipped.
pub fn declarations<'a>(cases: impl Iterator<Item = (&'a Case, Option<&'a str>)>) -> impl Iterator<Item = Entry> {
    let mut last_test = None;
    cases.flat_map(move |(Case { test, cell, .. }, skip)| {
        let definition =
            (last_test.replace(Arc::as_ptr(test)) != Some(Arc::as_ptr(test))).then(|| Entry::Test(test.clone()));
        let case = Entry::Case { test: test.name.clone(), cell: cell.name.clone(), skip: skip.map(str::to_owned) };
        definition.into_iter().chain([case])
    })
}
