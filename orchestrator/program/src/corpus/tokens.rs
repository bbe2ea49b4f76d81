//! Cuts Java into words, literals and single signs: as much as it takes to find its statements.

use std::ops::Range;

pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| is_in_word(c) && !c.is_ascii_digit())
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The tokens, and where the comments are. What is not closed ends with the text.
pub fn cut(text: &str) -> (Vec<Token<'_>>, Vec<Range<usize>>) {
    let (mut tokens, mut comments, mut start) = (Vec::new(), Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            '"' if rest.starts_with("\"\"\"") => quoted_length(rest, "\"\"\""),
            '"' | '\'' => quoted_length(rest, &rest[..1]),
            _ if is_in_word(first) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        if first == '/' && length > 1 {
            comments.push(start..start + length);
        } else if !first.is_whitespace() {
            tokens.push(Token { text: &rest[..length], start });
        }
        start += length;
    }
    (tokens, comments)
}

fn quoted_length(text: &str, quote: &str) -> usize {
    let mut characters = text.char_indices().skip(quote.len());
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if text[at..].starts_with(quote) {
            return at + quote.len();
        }
    }
    text.len()
}
