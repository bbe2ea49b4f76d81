//! Bundles what a run's tests read, and stores it on the server.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, BufWriter};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use stressctl_cluster::{Access, Channel, bundle};
use walkdir::DirEntry;

use super::roots::{self, Root};
use crate::build::Cache;
use crate::build::inputs::Lister;
use crate::catalog::Test;
use crate::error::{IoContext, Result};
use crate::execute::work::Work;
use crate::files::JOURNAL_FILE;
use crate::fleet::wire::{Bundled, Inputs, Suite};
use crate::plan::Settings;

const AT_ONCE: usize = 4;

/// A folder that holds one of these is a run folder, or a cache such as Cargo's `target`.
const MARKS_OF_OUTPUT: [&str; 2] = [JOURNAL_FILE, "CACHEDIR.TAG"];

pub struct Uploaded {
    /// Of each work that has anything left to run.
    pub inputs: Vec<Option<Arc<Inputs>>>,
    pub suites: Vec<Suite>,
}

pub async fn upload(
    channel: &Channel,
    works: &[Work],
    suites: &[Test],
    settings: &Settings,
    access: &Access,
) -> Result<Uploaded> {
    let mut lister = Lister::default();
    let roots_of = |work: &Work| {
        let built = work.build.clone().ok().filter(|_| work.rounds_left(settings) > 0)?;
        Some((roots::of_test(&work.case.test, &built, &mut lister), built))
    };
    let wanted: Vec<_> = works.iter().map(roots_of).collect();
    let of_suites: Vec<_> = suites.iter().map(|sample| roots::of_suite(sample, &mut lister)).collect();
    let distinct: BTreeSet<_> = wanted.iter().flatten().map(|(roots, _)| roots).chain(&of_suites).flatten().collect();
    let cache = Cache::location()?;
    let withheld: Vec<_> = access.secret_files().chain([&cache]).filter_map(|path| identity(path)).collect();
    let store = async |root: &Root| -> Result<_> {
        let (own, withheld) = (root.clone(), withheld.clone());
        let packed = tokio::task::spawn_blocking(move || pack(&own, &withheld)).await;
        let packed = packed.cannot("bundle", &root.path)?.cannot("bundle", &root.path)?;
        Ok((root.clone(), channel.store(&root.path.to_string_lossy(), packed).await?))
    };
    let hashes: HashMap<_, _> = stream::iter(distinct).map(store).buffer_unordered(AT_ONCE).try_collect().await?;
    let bundled = |root: Root| Bundled {
        hash: hashes[&root].clone(),
        name: name_of(&root.path),
        path: root.path,
        is_build: false,
    };
    let inputs = wanted.into_iter().map(|wanted| {
        let (roots, built) = wanted?;
        Some(Arc::new(Inputs { built: (*built).clone(), bundles: roots.into_iter().map(bundled).collect() }))
    });
    let suites = suites
        .iter()
        .zip(of_suites)
        .map(|(sample, roots)| Suite { sample: sample.clone(), bundles: roots.into_iter().map(bundled).collect() });
    Ok(Uploaded { inputs: inputs.collect(), suites: suites.collect() })
}

fn name_of(root: &Path) -> PathBuf {
    root.file_name().unwrap_or("root".as_ref()).into()
}

fn pack(root: &Root, withheld: &[(u64, u64)]) -> io::Result<File> {
    let is_wanted = |entry: &DirEntry| {
        let is_output = || MARKS_OF_OUTPUT.iter().any(|mark| entry.path().join(mark).exists());
        let is_withheld = identity(entry.path()).is_some_and(|file| withheld.contains(&file));
        root.holds(entry.path())
            && !(is_withheld || entry.file_name() == ".git" || entry.file_type().is_dir() && is_output())
    };
    let mut out = BufWriter::new(tempfile::tempfile()?);
    bundle::pack_input(&root.path, &name_of(&root.path), is_wanted, &mut out)?;
    Ok(out.into_inner()?)
}

/// The same under every name of a file.
fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}
