//! A cell's VM on this host: the submitter's very build, made of what the agent has and of bundles for the rest.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use stressctl_cluster::bundle::moved;

use crate::error::Result;
use crate::fleet::error::{Checked, FleetError, Obstacle};
use crate::fleet::wire::Bundled;
use crate::fleet::{builds, relocate};
use crate::vm::{Cell, Vm};

pub struct Installation {
    /// With this host's paths, but for those in `bundles`.
    cell: Cell,
    pub bundles: Vec<Bundled>,
    /// The files by which a new build in place of one of the agent's own would show, each with its time of change.
    own_files: Vec<(PathBuf, Option<(i64, i64)>)>,
}

/// Finds a run's builds among the agent's own. It blocks, since it reads them.
pub struct Finder<'a> {
    pub builds: &'a [Bundled],
    pub own_vms: Vec<Vm>,
    /// By path, and name in the bundle.
    pub hashes: HashMap<(PathBuf, PathBuf), Option<String>>,
}

impl Finder<'_> {
    pub fn install(&mut self, submitted: &Cell) -> Checked<Installation> {
        let (mut cell, mut bundles, mut own_files) = (submitted.clone(), Vec::new(), Vec::new());
        let wanted = &submitted.vm;
        let mut homes = HashMap::new();
        for jdk in [&wanted.jdk].into_iter().chain(&wanted.compile_jdk) {
            let alike = self.own_vms.iter().filter(|vm| vm.jdk.build == jdk.build).map(|vm| vm.jdk.home.clone());
            if let Some(own) = self.find(&jdk.home, alike.collect(), &mut bundles) {
                let lib = crate::vm::Jdk { home: own.clone(), ..jdk.clone() }.lib();
                let marks = ["server/libjvm.so", "amd64/server/libjvm.so", "libjava.so", "modules", "rt.jar"];
                own_files.extend(marks.map(|mark| lib.join(mark)));
                homes.insert(&jdk.home, own);
            }
        }
        builds::each_path(&mut cell.vm, |path| {
            if let Some(own) = homes.iter().find_map(|(home, own)| moved(path, home, own)) {
                *path = own;
            }
        });
        if let Some(launcher) = builds::separate_launcher(wanted) {
            let own = if self.builds.iter().any(|build| build.path == *launcher) {
                let alike = self.own_vms.iter().filter(|vm| vm.kind == wanted.kind).map(|vm| vm.launcher.clone());
                self.find(launcher, alike.collect(), &mut bundles)
            } else {
                let namesake = self.own_vms.iter().find(|vm| vm.name == wanted.name && vm.kind == wanted.kind);
                let lack = || Obstacle::LacksVm(wanted.name.clone());
                Some(namesake.ok_or_else(lack)?.launcher.clone())
            };
            if let Some(own) = own {
                own_files.push(own.clone());
                cell.vm.launcher = own;
            }
        }
        let own_files = own_files.into_iter().map(|file| (file.clone(), changed_at(&file))).collect();
        Ok(Installation { cell, bundles, own_files })
    }

    /// The candidate that equals the submitter's `path`. If none does, its bundle is added to `lacking`.
    fn find(&mut self, path: &Path, candidates: Vec<PathBuf>, lacking: &mut Vec<Bundled>) -> Option<PathBuf> {
        let build = self.builds.iter().find(|build| build.path == path)?;
        let own = candidates.into_iter().find(|own| {
            let hash = self.hashes.entry((own.clone(), build.name.clone()));
            hash.or_insert_with(|| builds::hash(own, &build.name).ok()).as_ref() == Some(&build.hash)
        });
        if own.is_none() && !lacking.contains(build) {
            lacking.push(build.clone());
        }
        own
    }
}

impl Installation {
    /// `unpacked` are the folders of its bundles, in their order.
    pub fn cell(&self, unpacked: &[PathBuf]) -> Cell {
        let mut cell = self.cell.clone();
        builds::each_path(&mut cell.vm, |path| relocate::relocate_path(path, &self.bundles, unpacked));
        cell
    }

    pub fn check_unchanged(&self) -> Result<()> {
        match self.own_files.iter().find(|(file, then)| changed_at(file) != *then) {
            Some((file, _)) => Err(FleetError::BuildChanged(file.clone()).into()),
            None => Ok(()),
        }
    }
}

/// Whether a VM starts here and is what its cell claims. A build may need a newer C library than this host's, and a
/// script starts whatever lies at the paths that it names. This blocks.
pub fn check(vm: &Vm) -> Checked<()> {
    let found = vm.check().and_then(|()| vm.as_it_is_now()).map_err(Obstacle::UnusableVm)?;
    let home = vm.jdk.home.canonicalize().unwrap_or_default();
    if found.kind != vm.kind || found.jdk.home != home {
        return Err(Obstacle::OtherBuild { vm: vm.name.clone(), kind: found.kind, home: found.jdk.home });
    }
    Ok(())
}

fn changed_at(file: &Path) -> Option<(i64, i64)> {
    file.metadata().ok().map(|file| (file.ctime(), file.ctime_nsec()))
}
