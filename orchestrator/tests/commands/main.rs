//! The `stressctl` binary as users run it, on HotSpot. One test program, so that it is linked once.

mod sandbox;
mod verdicts;
