//! The head and the tail of a test's file, as text.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::Serialize;

use super::text;
use crate::store::open_inside;
use crate::units::show_bytes;

#[derive(Default, Serialize)]
pub struct Excerpt {
    pub text: String,
    /// Of the whole file.
    pub bytes: u64,
    pub is_cut: bool,
}

impl Excerpt {
    /// At most `limit` bytes of a file in a run folder.
    pub fn read(folder: &Path, relative: &str, limit: u64) -> io::Result<Excerpt> {
        let mut file = open_inside(folder, relative)?;
        let bytes = file.metadata()?.len();
        let is_cut = bytes > limit;
        let mut kept = Vec::with_capacity(bytes.min(limit) as usize);
        (&file).take(if is_cut { limit / 2 } else { bytes }).read_to_end(&mut kept)?;
        if is_cut {
            kept.extend(format!("\n[… {} not shown …]\n", show_bytes(bytes - limit)).bytes());
            file.seek(SeekFrom::Start(bytes - limit / 2))?;
            file.take(limit / 2).read_to_end(&mut kept)?;
        }
        Ok(Excerpt { text: text::block(&String::from_utf8_lossy(&kept)), bytes, is_cut })
    }
}
