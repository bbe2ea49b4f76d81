//! The `stressctl` binary as users run it, on HotSpot. One test program, so that it is linked once.

mod catalogs;
mod interruption;
mod keyboard;
mod placement;
mod sandbox;
mod supervision;
mod verdicts;
