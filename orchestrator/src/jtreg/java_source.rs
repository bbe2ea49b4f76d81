//! The little that jtreg reads of a test's Java code. Like jtreg, this matches text and does not parse.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// The value of `test.main.class`: the class that a Java file is named after, in the package that it declares.
pub fn main_class(file: &Path, text: &str) -> Option<String> {
    static PACKAGE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)(?:^|\*/)[ \t]*package\s+([\w.$]+)\s*;").expect("a valid pattern"));
    let class = file.file_name()?.to_str()?.strip_suffix(".java")?;
    Some(match PACKAGE.captures(text) {
        Some(declaration) => format!("{}.{class}", &declaration[1]),
        None => class.to_owned(),
    })
}

pub fn imports_junit(text: &str) -> bool {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)(?:^|;)[ \t]*import\s+(?:static\s+)?org\.junit").expect("a valid pattern"));
    IMPORT.is_match(text)
}

pub fn uses_temp_dir(text: &str) -> bool {
    text.contains("TempDir")
}
