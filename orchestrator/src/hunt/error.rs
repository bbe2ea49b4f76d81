//! What keeps a hunt from starting.

use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--configuration {name} is for {kind}, which is not hunted")]
    ForeignConfiguration { name: &'static str, kind: &'static str },
    #[error("{} holds no hunt to resume", .0.display())]
    NothingToResume(PathBuf),
    #[error("cannot resume {}: it is not a hunt; use `stressctl run --resume`", .0.display())]
    NotAHunt(PathBuf),
    #[error("cannot resume {}: it was started with other VMs, flags, seed, batches, configurations or corpus", .0.display())]
    OtherRequest(PathBuf),
    #[error("--corpus {} has no program to mutate; {why}", path.display())]
    EmptyCorpus { path: PathBuf, why: String },
    #[error("--corpus is read as the hunt goes, so it cannot be used on a cluster")]
    CorpusOnCluster,
    #[error("cannot list the intrinsics of {}: {complaint}", home.display())]
    Intrinsics { home: PathBuf, complaint: String },
}
