//! A test's text in a form that XML, Markdown or a terminal can hold.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// One line. Each control character becomes its picture, as NUL does `␀`.
pub fn line(text: &str) -> Cow<'_, str> {
    pictured(text, |_| false)
}

/// A program's output: as [`line`], but it keeps its lines and tabs, and loses the sequences that only set a colour.
pub fn block(text: &str) -> String {
    static DECORATION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m|\r(\n)").expect("a valid pattern"));
    pictured(&DECORATION.replace_all(text, "$1"), |c| c == '\n' || c == '\t').into_owned()
}

/// The first line, and no more of it than `most` characters.
pub fn headline(text: &str, most: usize) -> String {
    let first = text.lines().next().unwrap_or_default();
    let kept: String = first.chars().take(most).collect();
    line(&kept).into_owned() + if kept.len() < text.trim_end().len() { " …" } else { "" }
}

/// One line of a test's text, bounded, in a form that cannot steer a terminal.
pub fn printable(text: &str) -> String {
    const LONGEST_LINE: usize = 1000;
    let mut chars = text.chars();
    let mut line = String::new();
    for c in chars.by_ref().take(LONGEST_LINE) {
        if c.is_control() && c != '\t' { line.extend(c.escape_debug()) } else { line.push(c) }
    }
    line + if chars.next().is_some() { " ..." } else { "" }
}

fn pictured(text: &str, is_kept: fn(char) -> bool) -> Cow<'_, str> {
    const PICTURE_OF_NUL: u32 = 0x2400;
    let is_replaced = |c: char| (c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}')) && !is_kept(c);
    if !text.contains(is_replaced) {
        return text.into();
    }
    let picture = |c: char| match c {
        _ if !is_replaced(c) => c,
        ..' ' => char::from_u32(PICTURE_OF_NUL + c as u32).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ => char::REPLACEMENT_CHARACTER,
    };
    text.chars().map(picture).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_keeps_its_words_and_lines() {
        assert_eq!(block("\x1b[1;31mred\x1b[0m\r\n\ta\0b\x1b[2J\u{ffff}"), "red\n\ta␀b␛[2J\u{fffd}");
        assert_eq!(line("a\nb"), "a␊b");
        assert_eq!([headline("one\ntwo", 9), headline("été", 2), headline("whole\n", 9)], ["one …", "ét …", "whole"]);
    }

    #[test]
    fn every_character_comes_out_as_one_that_xml_allows() {
        let is_allowed = |c| matches!(c, '\t' | '\n' | ' '..='\u{fffd}' | '\u{10000}'..);
        let all: String = ('\0'..'\u{10100}').collect();
        assert!(block(&all).chars().all(is_allowed));
        assert_eq!(line(&all).chars().count(), all.chars().count());
    }
}
