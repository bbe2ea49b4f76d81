//! What the rounds of a hunt on one host learn for each other. None of it is stored, and no verdict rests on it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use hunt_program::Library;

use super::library::library_of;
use crate::error::Result;
use crate::vm::Jdk;

#[derive(Default)]
pub struct Memory {
    libraries: tokio::sync::Mutex<HashMap<Jdk, Arc<Library>>>,
}

impl Memory {
    pub async fn library(&self, jdk: &Jdk, support: &Path) -> Result<Arc<Library>> {
        let mut libraries = self.libraries.lock().await;
        if !libraries.contains_key(jdk) {
            libraries.insert(jdk.clone(), Arc::new(library_of(jdk, support).await?));
        }
        Ok(libraries[jdk].clone())
    }
}
