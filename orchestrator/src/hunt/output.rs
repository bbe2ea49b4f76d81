//! Reads what a VM printed: the programs' checksums, and the lines of `-XX:+PrintCompilation`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

pub const PRINT_COMPILATION: &str = "-XX:+PrintCompilation";

#[derive(Debug, PartialEq)]
pub struct Compilation<'a> {
    /// `Class::method`
    pub method: &'a str,
    /// None if tiers are off, where HotSpot prints no level.
    pub level: Option<u8>,
    pub was_refused: bool,
}

/// By class. The VM's own output may come before one on its line, or between it and its line's end.
pub fn checksums(stdout: &str) -> HashMap<&str, i64> {
    static CHECKSUM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?-u)({}\w+) checksum (-?\d+)", hunt_program::CLASS_PREFIX)).expect("a valid pattern")
    });
    let found = CHECKSUM.captures_iter(stdout).map(|captures| captures.extract());
    found.filter_map(|(_, [class, sum])| Some((class, sum.parse().ok()?))).collect()
}

pub fn compilations(stdout: &str) -> impl Iterator<Item = Compilation<'_>> {
    static LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)^ *\d+ +\d+ [ %s!bn]+(?:([0-4]) +)?$").expect("a valid pattern"));
    stdout.lines().filter_map(|line| {
        let start = line[..line.find("::")?].rfind(' ')? + 1;
        let (method, rest) = line[start..].split_once(' ')?;
        let level = LINE.captures(&line[..start])?.get(1).and_then(|level| level.as_str().parse().ok());
        Some(Compilation { method, level, was_refused: rest.contains("COMPILE SKIPPED") })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_results_and_compilations_among_each_other() {
        let stdout = [
            "CompileCommand: compileonly Hunt*.* bool compileonly = true",
            "     31    7 %s!b  4       Hunt1$A::apply @ 12 (40 bytes)",
            "     32    8  Hunt1 checksum -5",
            "     33    9    b        Hunt2::test3 (9 bytes)   COMPILE SKIPPED: too large",
            "Hunt2 checksum 7",
            "Hunt3 checksum 9### Excluding compile: java.io.OutputStream::flush",
            "see Other::method for more",
        ]
        .join("\n");
        assert_eq!(checksums(&stdout), HashMap::from([("Hunt1", -5), ("Hunt2", 7), ("Hunt3", 9)]));
        let expected = [
            Compilation { method: "Hunt1$A::apply", level: Some(4), was_refused: false },
            Compilation { method: "Hunt2::test3", level: None, was_refused: true },
        ];
        assert_eq!(Vec::from_iter(compilations(&stdout)), expected);
    }
}
