//! Splits option files and environment variables into arguments. Neither syntax is a shell's.

use std::iter::Peekable;
use std::str::Chars;
use std::{fs, io};

pub fn read(path: &str) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).trim_start_matches('\u{feff}').to_owned())
}

/// The syntax of environment variables and `-XX:VMOptionsFile`: quotes group, and nothing else is special. `None` if a
/// quote is left open.
pub fn split_quoted(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for next in text.chars() {
        match quote {
            Some(open) if open == next => quote = None,
            None if next.is_ascii_whitespace() => words.extend(word.take()),
            None if matches!(next, '"' | '\'') => {
                quote = Some(next);
                word.get_or_insert_default();
            }
            _ => word.get_or_insert_default().push(next),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

/// The syntax of an `@argfile`, which adds `#` comments, and escapes within quotes. A line's end closes a quote.
pub fn split_argument_file(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let mut rest = text.chars().peekable();
    while let Some(next) = rest.next() {
        match next {
            '"' | '\'' => read_quoted(&mut rest, next, word.get_or_insert_default()),
            '#' => while rest.next_if(|&it| !ends_line(it)).is_some() {},
            _ if next.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(next),
        }
    }
    words.extend(word);
    words
}

fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

fn read_quoted(rest: &mut Peekable<Chars>, quote: char, word: &mut String) {
    while let Some(next) = rest.next_if(|&it| !ends_line(it)).filter(|&it| it != quote) {
        if next != '\\' {
            word.push(next);
            continue;
        }
        match rest.next() {
            Some('\n' | '\r') => while rest.next_if(char::is_ascii_whitespace).is_some() {},
            Some('n') => word.push('\n'),
            Some('r') => word.push('\r'),
            Some('t') => word.push('\t'),
            Some('f') => word.push('\x0c'),
            other => word.extend(other),
        }
    }
}
