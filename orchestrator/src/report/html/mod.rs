//! The pages: a run's report and the list of runs. Their markup, styles and scripts are in `web/`.
//!
//! A page is one file with its data as JSON, and its scripts put that data into the document only as text. Attempts and
//! logs are in `details/`, as scripts, which are the one thing that a page opened from a file may load.

mod details;
mod page;
mod timing;

use std::io::{Read, Write};
use std::path::Path;

use include_dir::{Dir, include_dir};
use rayon::prelude::*;
use serde::Serialize;

pub use self::details::Details;
pub use self::page::{Page, Serving};
use super::Report;
use super::listing::Listing;
use crate::error::{IoContext, Result};
use crate::files;
use crate::store::{DETAILS_FOLDER, PAGE_FILE, open_inside};

static WEB: Dir = include_dir!("$CARGO_MANIFEST_DIR/web");

pub(super) fn write(report: &Report) -> Result<()> {
    let (run, folder) = (report.run, report.run.folder.join(DETAILS_FOLDER));
    std::fs::create_dir_all(&folder).cannot("create", &folder)?;
    (0..run.cases.len().div_ceil(details::CASES_IN_SCRIPT)).into_par_iter().try_for_each(|number| {
        files::replace_file(&folder.join(format!("{number}.js")), |out| out.write_all(&details::script(run, number)))
    })?;
    // A page that was opened through `latest` finds its run's own folder by this.
    files::replace_file(&folder.join("id.js"), |out| out.write_all(&details::script_of(run, [])))?;
    write_page(&run.folder, &run_page(&Page::new(report, None)))
}

pub fn write_page(folder: &Path, page: &str) -> Result<()> {
    files::replace_file(&folder.join(PAGE_FILE), |out: &mut dyn Write| out.write_all(page.as_bytes()))
}

/// Whether the folder that holds the run has a page of ours, which can only be the list that `index` writes.
fn is_listed(run: &Path) -> bool {
    const HEAD_BYTES: u64 = 1024;
    let mut head = Vec::new();
    let page = open_inside(&run.join(".."), PAGE_FILE);
    page.and_then(|page| page.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
        && String::from_utf8_lossy(&head).contains("<title>stressctl</title>")
}

pub fn run_page(page: &Page) -> String {
    assemble("run", page)
}

/// A page that is `served` keeps itself up to date.
pub fn listing_page(listing: &Listing, served: bool) -> String {
    #[derive(Serialize)]
    struct Data<'a> {
        served: bool,
        #[serde(flatten)]
        listing: &'a Listing,
    }
    assemble("runs", &Data { served, listing })
}

/// A page has the styles and scripts of `web/base`, then those of its own folder, each in the order of their names.
fn assemble(folder: &str, data: &impl Serialize) -> String {
    let sources = |extension: &str| {
        let files = ["base", folder].into_iter().filter_map(|name| WEB.get_dir(name)).flat_map(Dir::files);
        let wanted = files.filter(|file| file.path().extension().is_some_and(|own| own == extension));
        wanted.filter_map(|file| file.contents_utf8()).collect::<Vec<_>>().join("\n")
    };
    // Only `<` can end a script element or begin a comment in it, and JSON has it only in strings.
    let json = serde_json::to_string(data).expect("data that JSON can hold").replace('<', "\\u003c");
    include_str!("../../../web/page.html")
        .replacen("/* styles */", &sources("css"), 1)
        .replacen("/* scripts */", &sources("js"), 1)
        .replacen("/* data */", &json, 1)
}
