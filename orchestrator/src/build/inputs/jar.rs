//! What a jar makes the compiler and the VM read beyond itself.

use std::path::{Path, PathBuf};

use miniz_oxide::inflate::decompress_to_vec_with_limit;
use percent_encoding::percent_decode_str;
use rawzip::{CompressionMethod, ZipArchive};

pub const PROCESSORS: &str = "META-INF/services/javax.annotation.processing.Processor";
const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// No manifest or class is larger.
const LARGEST_ENTRY: usize = 16 << 20;

#[derive(Default)]
pub struct Jar {
    pub class_path: Vec<PathBuf>,
    pub has_processor: bool,
}

impl Jar {
    pub fn read(path: &Path) -> Jar {
        let mut jar = Jar::default();
        let is_wanted = |name: &[u8]| name == PROCESSORS.as_bytes() || name.eq_ignore_ascii_case(MANIFEST.as_bytes());
        visit(path, is_wanted, |name, content| {
            if name == PROCESSORS.as_bytes() {
                jar.has_processor = true;
            } else {
                jar.class_path = class_path(content, path);
            }
        });
        jar
    }
}

/// Shows `visitor` the name and the content of each wanted entry. None if it is no jar, which is for the compiler or the
/// VM to report.
pub fn visit(path: &Path, is_wanted: impl Fn(&[u8]) -> bool, mut visitor: impl FnMut(&[u8], &[u8])) -> Option<()> {
    if !path.is_file() {
        return None;
    }
    let archive = ZipArchive::from_slice(std::fs::read(path).ok()?).ok()?;
    let mut entries = archive.entries();
    while let Some(entry) = entries.next_entry().ok()? {
        let name = entry.file_path();
        if !is_wanted(name.as_bytes()) {
            continue;
        }
        let stored = archive.get_entry(entry.wayfinder()).ok()?.data();
        match entry.compression_method() {
            CompressionMethod::STORE => visitor(name.as_bytes(), stored),
            _ => visitor(name.as_bytes(), &decompress_to_vec_with_limit(stored, LARGEST_ENTRY).ok()?),
        }
    }
    Some(())
}

/// The entries are URLs relative to the jar. javac starts from its path, and the VM from where that really leads.
fn class_path(manifest: &[u8], jar: &Path) -> Vec<PathBuf> {
    let unfolded = regex::bytes::Regex::new(r"(\r\n|\r|\n) ").expect("a valid pattern").replace_all(manifest, b"");
    let unfolded = String::from_utf8_lossy(&unfolded);
    let attributes = unfolded.split(['\r', '\n']).filter_map(|line| line.split_once(':'));
    let urls = attributes.filter(|(name, _)| name.eq_ignore_ascii_case("Class-Path"));
    let mut paths = Vec::new();
    for url in urls.flat_map(|(_, urls)| urls.split_whitespace()) {
        let relative = percent_decode_str(url.strip_prefix("file:").unwrap_or(url)).decode_utf8_lossy();
        for base in [jar.to_owned()].into_iter().chain(jar.canonicalize()) {
            let path = base.with_file_name("").join(&*relative);
            // Jars may name each other through `..`, and must then come to the same paths.
            paths.push(path.canonicalize().unwrap_or(path));
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_path_is_folded_anywhere_and_escaped() {
        let manifest =
            b"Manifest-Version: 1.0\r\nclass-path: a.jar sub/lo\r\n ng%20name.jar file:/absent/c.jar\r\n\r\n";
        let expected = ["/absent/a.jar", "/absent/sub/long name.jar", "/absent/c.jar"].map(PathBuf::from);
        assert_eq!(class_path(manifest, Path::new("/absent/top.jar")), expected);
    }
}
