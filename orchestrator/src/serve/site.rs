//! What each path of the server means. Paths mirror the folder, so a page's links are the same served or from a file.
//!
//! Pages are made from the journal, never read from disk: they are current while a run goes on, and nothing that a test
//! wrote is ever served as a page.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use percent_encoding::percent_decode_str;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::files::JOURNAL_FILE;
use crate::report::Report;
use crate::report::html::{self, Details, Page, Serving};
use crate::report::listing::{Lister, Listing};
use crate::store::{self, JUNIT_FILE, Journal, PAGE_FILE, RESULTS_FILE, Run};

const HTML: &str = "text/html; charset=utf-8";
const JSON: &str = "application/json";
const TEXT: &str = "text/plain; charset=utf-8";

pub enum Reply {
    Made(&'static str, Vec<u8>),
    File(&'static str, File),
    /// The path lacks its last slash, without which the page's links would go astray.
    Folder(String),
    Unchanged,
    Missing(String),
}

pub struct Site {
    /// As the user typed it, since commands on the pages quote it.
    folder: PathBuf,
    /// Whether the folder is a run itself, and not a folder of runs.
    is_run: bool,
    lister: Mutex<Lister>,
    last_read: Mutex<Option<Arc<Run>>>,
}

impl Site {
    pub fn new(folder: PathBuf) -> Site {
        let (lister, last_read) = Default::default();
        Site { is_run: folder.join(JOURNAL_FILE).exists(), folder, lister, last_read }
    }

    /// None if the folder is one run, which is then checked to be readable.
    pub fn listing(&self) -> Result<Option<Listing>> {
        if self.is_run {
            return Journal::header(&self.folder).map(|_| None);
        }
        self.lister.lock().unwrap_or_else(PoisonError::into_inner).list(&self.folder).map(Some)
    }

    /// `path` is as it was sent.
    pub fn get(&self, path: &str, query: Option<&str>) -> Reply {
        let decoded = percent_decode_str(path.strip_prefix('/').unwrap_or(path)).decode_utf8_lossy();
        let reply = match (&*decoded, decoded.split_once('/')) {
            (file, _) if self.is_run => self.of_run(&self.folder, file, query),
            ("" | PAGE_FILE, _) => self.of_listing(|it| Reply::Made(HTML, html::listing_page(it, true).into())),
            ("runs.json", _) => self.of_listing(json),
            (name, None) => self.run_folder(name).map(|_| Reply::Folder(format!("{path}/"))),
            (_, Some((name, file))) => self.run_folder(name).and_then(|folder| self.of_run(&folder, file, query)),
        };
        reply.unwrap_or_else(|error| Reply::Missing(error.to_string()))
    }

    fn of_listing(&self, reply: impl FnOnce(&Listing) -> Reply) -> Result<Reply> {
        self.listing()?.as_ref().map(reply).ok_or_else(missing)
    }

    /// A link such as `latest` is followed only to another entry of the folder.
    fn run_folder(&self, name: &str) -> Result<PathBuf> {
        let root = self.folder.canonicalize().map_err(|_| missing())?;
        let target = root.join(name).canonicalize().map_err(|_| missing())?;
        let is_entry = target.parent() == Some(&root) && target.is_dir() && !name.starts_with('.');
        target.file_name().filter(|_| is_entry).map(|entry| self.folder.join(entry)).ok_or_else(missing)
    }

    fn of_run(&self, folder: &Path, file: &str, query: Option<&str>) -> Result<Reply> {
        let id = Journal::header(folder)?.id;
        // A page names its run in each request, since `latest` moves on and a folder can be used again.
        if parameter(query, "run").is_some_and(|wanted| wanted != id) {
            return Err(Error::usage(NotServed::Replaced));
        }
        // In this order, the page of a run that has just ended is sure to hold its end.
        let (live, length) = (store::is_live(folder), Journal::length(folder));
        let serving = Serving { live, revision: format!("{id}-{length}-{live}"), listed: !self.is_run };
        match file {
            "page.json" if parameter(query, "unless") == Some(&serving.revision) => Ok(Reply::Unchanged),
            "case.json" => {
                let run = self.run(folder, &id, length)?;
                let name = percent_decode_str(parameter(query, "name").unwrap_or_default()).decode_utf8_lossy();
                Ok(json(&Details::served(&run, run.cases.get(&*name).ok_or_else(missing)?)))
            }
            "" | PAGE_FILE | "page.json" => {
                let run = self.run(folder, &id, length)?;
                let report = Report::new(&run, &Vec::from_iter((!self.is_run).then(|| self.folder.clone())));
                let report = if live { report.while_live() } else { report };
                let page = Page::new(&report, Some(serving));
                Ok(if file == "page.json" { json(&page) } else { Reply::Made(HTML, html::run_page(&page).into()) })
            }
            _ => store::open_inside(folder, file).map(|it| Reply::File(media_type(file), it)).map_err(|_| missing()),
        }
    }

    fn run(&self, folder: &Path, id: &str, journal_bytes: u64) -> Result<Arc<Run>> {
        let mut last_read = self.last_read.lock().unwrap_or_else(PoisonError::into_inner);
        match &*last_read {
            Some(run) if run.folder == folder && run.header.id == id && run.journal_bytes == journal_bytes => {
                Ok(run.clone())
            }
            _ => Ok(last_read.insert(Arc::new(Run::load(folder)?)).clone()),
        }
    }
}

fn parameter<'a>(query: Option<&'a str>, name: &str) -> Option<&'a str> {
    query?.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
}

fn media_type(file: &str) -> &'static str {
    match file {
        RESULTS_FILE | store::JMH_FILE => JSON,
        JUNIT_FILE => "application/xml",
        _ => TEXT,
    }
}

fn json(value: &impl Serialize) -> Reply {
    Reply::Made(JSON, serde_json::to_vec(value).expect("data that JSON can hold"))
}

/// The text of a 404.
#[derive(Debug, thiserror::Error)]
enum NotServed {
    #[error("There is no such run or file here.")]
    Missing,
    #[error("Another run has taken this folder. Reload its page.")]
    Replaced,
}

fn missing() -> Error {
    Error::usage(NotServed::Missing)
}
