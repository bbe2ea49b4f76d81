//! The files of `--corpus`, and a round's mutants of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fastrand::Rng;
use hunt_program::{FAMILIES, Program, Specimen};
use walkdir::WalkDir;

use super::batch::{Batch, Kind};
use super::lab::Halt;
use super::round::Round;
use super::{Configuration, CorpusFile};
use crate::error::{Error, Result};
use crate::files;

/// A round has one mutant for so many generated programs. Each has processes of its own.
const PROGRAMS_FOR_EACH_MUTANT: u32 = 4;

impl CorpusFile {
    fn read(path: &Path) -> Result<CorpusFile> {
        let text = std::fs::read_to_string(path).map_err(|cause| Error::unreadable(path, cause))?;
        Ok(CorpusFile { path: path.to_owned(), text })
    }

    pub fn specimen(&self) -> Result<Arc<Specimen>, hunt_program::Unfit> {
        Specimen::parse(&self.path.file_stem().unwrap_or_default().to_string_lossy(), &self.text).map(Arc::new)
    }
}

/// The Java files at or under the path that can be mutated. There must be one.
pub fn files_in(path: &Path) -> Result<Vec<PathBuf>> {
    let root = path.canonicalize().map_err(|cause| Error::unreadable(path, cause))?;
    let (mut usable, mut why) = (Vec::new(), "it has no Java file".to_owned());
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(files::is_searched) {
        let file = entry.map_err(|cause| Error::unreadable(path, cause))?.into_path();
        if file.extension().is_some_and(|extension| extension == "java") {
            match CorpusFile::read(&file).map(|it| it.specimen()) {
                Ok(Ok(_)) => usable.push(file),
                Ok(Err(unfit)) => why = format!("{}: {unfit}", file.display()),
                Err(error) => why = error.to_string(),
            }
        }
    }
    if usable.is_empty() {
        return Err(Error::usage(super::Error::EmptyCorpus { path: path.to_owned(), why }));
    }
    Ok(usable)
}

impl Round<'_> {
    pub(super) async fn try_mutants(&mut self, under: &[Configuration], random: &mut Rng) -> Result<(), Halt> {
        let search = self.search;
        for _ in 0..search.batch.div_ceil(PROGRAMS_FOR_EACH_MUTANT) {
            let (seed, name) = (random.u64(..FAMILIES), &self.cell.name);
            let is_fit = |path: &&PathBuf| !self.memory.lessons().unfit.contains(&(name.clone(), (*path).clone()));
            let Some(path) = random.choice(Vec::from_iter(search.corpus.iter().filter(is_fit))) else { break };
            match self.try_mutant(path, seed, under).await {
                Err(Halt::Unfit(why) | Halt::Refused(why)) => {
                    self.memory.lessons().unfit.insert((name.clone(), path.clone()));
                    self.record.notes.push(format!("{} is left out of the corpus: {why}", path.display()));
                }
                tried => tried?,
            }
        }
        Ok(())
    }

    async fn try_mutant(&mut self, path: &Path, seed: u64, under: &[Configuration]) -> Result<(), Halt> {
        let file = CorpusFile::read(path).map_err(|error| Halt::Unfit(error.to_string()))?;
        let programs = vec![Program::mutate(seed, file.specimen().map_err(|unfit| Halt::Unfit(unfit.to_string()))?)];
        let built = self.lab.compile(&programs, self.cell, self.built).await?;
        let mut batch = Batch::new(self, programs, built, Kind::Mutant(file));
        batch.interpret().await?;
        for configuration in under {
            batch.try_if_accepted(configuration).await?;
        }
        Ok(())
    }
}
