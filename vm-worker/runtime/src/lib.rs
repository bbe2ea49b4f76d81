//! Classes, threads, the interpreter and the tiers of vm-worker.
