//! Looks for the patterns of `expect` in a stream of any length, through a window of bounded size.

use regex::bytes::Regex;

use crate::catalog::output_pattern;
use crate::error::{Error, Result};

const WINDOW: usize = 2 << 20;

/// A match that is no longer than this is found wherever it lies.
const OVERLAP: usize = 256 << 10;

pub struct Patterns {
    unmatched: Vec<Regex>,
    window: Vec<u8>,
    /// Where a match may begin. Once the window has moved, its first byte is only context for `^` and `\b`.
    start: usize,
}

impl Patterns {
    pub fn new(patterns: &[String]) -> Result<Patterns> {
        let unmatched = patterns.iter().map(|pattern| output_pattern(pattern)).collect::<Result<_, _>>();
        Ok(Patterns { unmatched: unmatched.map_err(Error::fault)?, window: Vec::new(), start: 0 })
    }

    pub fn push(&mut self, bytes: &[u8]) {
        if self.unmatched.is_empty() {
            return;
        }
        self.window.extend(bytes);
        if self.window.len() >= WINDOW {
            // A match that reaches the end of the window may owe a `$` to that end, so it waits for the next window.
            let (window, start) = (&self.window, self.start);
            self.unmatched
                .retain(|pattern| pattern.shortest_match_at(window, start).is_none_or(|end| end == window.len()));
            self.window.drain(..self.window.len() - OVERLAP - 1);
            self.start = 1;
        }
    }

    /// The patterns that never appeared.
    pub fn finish(self) -> Vec<String> {
        let missing = self.unmatched.iter().filter(|pattern| !pattern.is_match_at(&self.window, self.start));
        missing.map(|pattern| pattern.as_str().to_owned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_windows_edge_neither_hides_nor_invents_a_match() {
        let mut patterns = Patterns::new(&["needle", "nee$", "^x+needle"].map(String::from)).unwrap();
        patterns.push(b"y");
        patterns.push(&[vec![b'x'; WINDOW], b"nee".to_vec()].concat());
        patterns.push(b"dle\n");
        assert_eq!(patterns.finish(), ["nee$", "^x+needle"]);
    }
}
