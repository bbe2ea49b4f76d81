//! The `stressctl` binary as users run it, mostly on HotSpot. One test program, so that it is linked once.

mod balance;
mod benchmarks;
mod catalogs;
#[cfg(feature = "browser-tests")]
mod chromium;
#[cfg(feature = "cluster-tests")]
mod cluster;
mod diagnosing;
mod exit_status;
mod forking;
mod formats;
#[cfg(feature = "cluster-tests")]
mod full_disk;
mod history;
mod hunting;
mod inputs;
mod interruption;
mod jdks;
mod jtreg;
mod known;
mod matrix;
mod merging;
mod nights;
mod observing;
mod options;
#[cfg(feature = "browser-tests")]
mod pages;
mod placement;
mod programs;
mod projects;
mod recording;
mod reducing;
mod release;
mod reports;
mod sandbox;
mod secrets;
mod serving;
mod supervision;
mod verdicts;
mod workflows;
