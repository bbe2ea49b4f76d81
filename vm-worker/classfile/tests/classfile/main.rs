//! Checks the crate against the installed JDK: its class library as valid input, and HotSpot as the oracle.

mod jdk;
mod library;
mod mutation;
mod null_message;
mod subroutines;
mod verdict;
