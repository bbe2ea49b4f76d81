//! What the rounds of a hunt on one host learn for each other. None of it is stored, and no verdict rests on it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard, PoisonError};

use hunt_program::Library;
use tokio::sync::Mutex;

use super::flags::FlagList;
use super::library::library_of;
use super::steering::Steering;
use crate::error::Result;
use crate::vm::{Cell, Jdk};

#[derive(Default)]
pub struct Memory {
    libraries: Mutex<HashMap<Jdk, Arc<Library>>>,
    /// By the cell's name.
    flags: Mutex<HashMap<String, Arc<FlagList>>>,
    lessons: std::sync::Mutex<Lessons>,
}

#[derive(Default)]
pub struct Lessons {
    /// By the cell's name.
    pub steering: HashMap<String, Steering>,
    /// The signatures of which a finding has been reduced.
    pub groups: HashSet<String>,
    /// The files of the corpus that a cell, by its name, cannot use.
    pub unfit: HashSet<(String, PathBuf)>,
}

impl Memory {
    pub async fn library(&self, jdk: &Jdk, support: &Path) -> Result<Arc<Library>> {
        let mut libraries = self.libraries.lock().await;
        if !libraries.contains_key(jdk) {
            libraries.insert(jdk.clone(), Arc::new(library_of(jdk, support).await?));
        }
        Ok(libraries[jdk].clone())
    }

    pub async fn flags(&self, cell: &Cell) -> Arc<FlagList> {
        let mut lists = self.flags.lock().await;
        if !lists.contains_key(&cell.name) {
            lists.insert(cell.name.clone(), Arc::new(FlagList::of(&cell.vm).await));
        }
        lists[&cell.name].clone()
    }

    pub fn lessons(&self) -> MutexGuard<'_, Lessons> {
        self.lessons.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
