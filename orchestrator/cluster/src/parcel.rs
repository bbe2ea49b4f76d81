//! A job or a report travels as a *parcel*: a line of JSON, then any files as a bundle.

use std::fs::File;
use std::io::{BufRead, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::SpooledTempFile;

use crate::bundle;
use crate::error::{Refusal, Result};

/// A larger parcel is kept on disk.
const LARGEST_PAYLOAD: usize = 128 << 10;

pub struct Parcel(pub(crate) SpooledTempFile);

/// The files of a parcel, as a bundle.
pub type Files = Box<dyn BufRead + Send>;

impl Parcel {
    pub fn of(content: &impl Serialize) -> Result<Parcel> {
        let mut parcel = SpooledTempFile::new(LARGEST_PAYLOAD);
        parcel.write_all((serde_json::to_string(content)? + "\n").as_bytes())?;
        Ok(Parcel(parcel))
    }

    /// `wanted` is asked about each name in the folder.
    pub fn with_files(content: &impl Serialize, folder: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Parcel> {
        let mut parcel = Parcel::of(content)?;
        bundle::pack_output(folder, wanted, &mut parcel.0)?;
        Ok(parcel)
    }
}

pub fn open<T: DeserializeOwned>(mut parcel: Files) -> Result<Result<(T, Files), Refusal>> {
    let mut line = Vec::new();
    parcel.read_until(b'\n', &mut line)?;
    Ok(serde_json::from_slice(&line).map(|content| (content, parcel)).map_err(Refusal::Malformed))
}

/// A temporary file, to store as an object.
pub fn json_file(content: &impl Serialize) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(&serde_json::to_vec(content)?)?;
    Ok(file)
}
