//! Bundles what a run's tests read, and stores it on the server.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, BufWriter};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use walkdir::DirEntry;

use crate::build::Cache;
use crate::cluster::channel::Channel;
use crate::cluster::wire::{Bundled, Inputs};
use crate::cluster::{Access, bundle, inputs};
use crate::error::{IoContext, Result};
use crate::execute::work::Work;
use crate::files::JOURNAL_FILE;
use crate::plan::Settings;

const AT_ONCE: usize = 4;

/// A folder that holds one of these is a run folder, or a cache such as Cargo's `target`.
const MARKS_OF_OUTPUT: [&str; 2] = [JOURNAL_FILE, "CACHEDIR.TAG"];

/// The inputs of each work that has anything left to run.
pub async fn upload(
    channel: &Channel,
    works: &[Work],
    settings: &Settings,
    access: &Access,
) -> Result<Vec<Option<Arc<Inputs>>>> {
    let roots_of = |work: &Work| {
        let built = work.build.clone().ok().filter(|_| work.rounds_left(settings) > 0)?;
        Some((inputs::roots(&work.case.test, &built), built))
    };
    let wanted: Vec<_> = works.iter().map(roots_of).collect();
    let distinct: BTreeSet<&PathBuf> = wanted.iter().flatten().flat_map(|(roots, _)| roots).collect();
    let cache = Cache::location()?;
    let withheld: Vec<_> = access.secret_files().chain([&cache]).filter_map(|path| identity(path)).collect();
    let store = async |root: &PathBuf| -> Result<_> {
        let (path, withheld) = (root.clone(), withheld.clone());
        let packed = tokio::task::spawn_blocking(move || pack(&path, &withheld)).await;
        let packed = packed.cannot("bundle", root)?.cannot("bundle", root)?;
        Ok((root.clone(), channel.store(&root.to_string_lossy(), packed).await?))
    };
    let hashes: HashMap<_, _> = stream::iter(distinct).map(store).buffer_unordered(AT_ONCE).try_collect().await?;
    let bundled = |path: PathBuf| Bundled { hash: hashes[&path].clone(), path };
    let inputs = wanted.into_iter().map(|wanted| {
        let (roots, built) = wanted?;
        Some(Arc::new(Inputs { built: (*built).clone(), bundles: roots.into_iter().map(bundled).collect() }))
    });
    Ok(inputs.collect())
}

fn pack(root: &Path, withheld: &[(u64, u64)]) -> io::Result<File> {
    let is_wanted = |entry: &DirEntry| {
        let is_output = || MARKS_OF_OUTPUT.iter().any(|mark| entry.path().join(mark).exists());
        let is_withheld = identity(entry.path()).is_some_and(|file| withheld.contains(&file));
        !(is_withheld || entry.file_name() == ".git" || entry.file_type().is_dir() && is_output())
    };
    let mut out = BufWriter::new(tempfile::tempfile()?);
    bundle::pack_input(root, is_wanted, &mut out)?;
    Ok(out.into_inner()?)
}

/// The same under every name of a file.
fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}
