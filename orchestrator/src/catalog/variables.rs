//! `${name}` in a catalog's text. `$${` stands for a plain `${`.
//!
//! A test's matrix values are put in when the catalog is read; the names in [`AT_LAUNCH`] when a step starts.

pub const AT_LAUNCH: [&str; 4] = ["test.src", "test.classes", "test.scratch", "test.jdk"];

enum Piece<'a> {
    Text(&'a str),
    Escape,
    Variable(&'a str),
}

fn pieces(mut text: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, rest) = if let Some(rest) = text.strip_prefix("$${") {
            (Piece::Escape, rest)
        } else if let Some((name, rest)) = text.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
            (Piece::Variable(name), rest)
        } else {
            let first = text.chars().next()?.len_utf8();
            let end = text[first..].find('$').map_or(text.len(), |at| first + at);
            (Piece::Text(&text[..end]), &text[end..])
        };
        text = rest;
        Some(piece)
    })
}

fn expand<'v>(text: &str, escape: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    let mut expanded = String::with_capacity(text.len());
    for piece in pieces(text) {
        match piece {
            Piece::Text(text) => expanded.push_str(text),
            Piece::Escape => expanded.push_str(escape),
            Piece::Variable(name) => match value_of(name) {
                Some(value) => expanded.push_str(value),
                None => expanded.extend(["${", name, "}"]),
            },
        }
    }
    expanded
}

/// Puts in the names that `value_of` knows, and leaves the rest and the escapes for [`finish`].
pub fn substitute<'v>(text: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    expand(text, "$${", value_of)
}

/// The last substitution: it also resolves the escapes.
pub fn finish<'v>(text: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    expand(text, "${", value_of)
}

/// Text that [`finish`] gives back as it is.
pub fn escape(text: &str) -> String {
    text.replace("${", "$${")
}

pub fn names(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter_map(|piece| if let Piece::Variable(name) = piece { Some(name) } else { None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escape_survives_both_rounds() {
        let first = substitute("é${a}-$${a}-${b}-$5-${open", |name| (name == "a").then_some("1"));
        assert_eq!(names(&first).collect::<Vec<_>>(), ["b"]);
        assert_eq!(finish(&first, |_| Some("2")), "é1-${a}-2-$5-${open");
    }
}
