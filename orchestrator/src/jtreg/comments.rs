//! Finds the comments that describe tests, and splits them into tags.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Java,
    Shell,
    Html,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    /// Without the `@`.
    pub name: String,
    /// Up to the next tag. Only white space splits them; quotes mean nothing.
    pub words: Vec<String>,
    pub line: usize,
}

/// A comment whose first tag is `@test`.
#[derive(Debug)]
pub struct Block {
    pub id: Option<String>,
    pub tags: Vec<Tag>,
}

#[derive(Debug, Default)]
pub struct Scan {
    pub blocks: Vec<Block>,
    /// The first tag of each comment that has `@test` further down, and so is no test.
    pub hiding: Vec<Tag>,
    /// The line of a comment that would be a test if it were closed.
    pub unclosed: Option<usize>,
}

/// Its first line's number, and its text with the comment's own marks still on each line.
type Comment<'a> = (usize, &'a str);

impl Syntax {
    pub fn of(file: &Path) -> Option<Syntax> {
        match file.extension()?.to_str()? {
            "java" | "jasm" | "jcod" => Some(Syntax::Java),
            "sh" => Some(Syntax::Shell),
            "html" => Some(Syntax::Html),
            _ => None,
        }
    }

    pub fn scan(self, text: &str) -> Scan {
        let mut scan = Scan::default();
        let Some(last) = memchr::memmem::rfind(text.as_bytes(), b"@test") else { return scan };
        let mut comments = self.comments(text, last).into_iter().peekable();
        while let Some(comment) = comments.next() {
            let mut tags = self.tags(comment);
            match tags.iter().position(|tag| tag.name == "test") {
                Some(0) if self != Syntax::Shell && ends_text(comment.1, text) => scan.unclosed = Some(tags[0].line),
                Some(0) => {
                    // jtreg looks only one comment ahead to see whether the first test needs an id.
                    let opens_test = |next: &Comment| self.words(*next).next().is_some_and(|(_, word)| word == "@test");
                    let has_id = !scan.blocks.is_empty() || comments.peek().is_some_and(opens_test);
                    scan.blocks.push(Block { id: has_id.then(|| id(&tags[0], scan.blocks.len())), tags });
                }
                Some(_) => scan.hiding.push(tags.swap_remove(0)),
                None => {}
            }
        }
        scan
    }

    /// The tags of the first test's comment, if no code comes before it. jtreg reads no further in a framework's class.
    pub fn leading_tags(self, text: &str) -> Vec<Tag> {
        let mut rest = text.trim_start();
        while rest.starts_with("/*") || rest.starts_with("//") {
            rest = rest[self.token(rest).0..].trim_start();
        }
        let blocks = self.scan(&text[..text.len() - rest.len()]).blocks;
        blocks.into_iter().next().map(|block| block.tags).unwrap_or_default()
    }

    /// Those that start no later than the offset `last`.
    fn comments(self, text: &str, last: usize) -> Vec<Comment<'_>> {
        let (mut comments, mut at, mut line) = (Vec::new(), 0, 1);
        while at <= last {
            let rest = &text[at..];
            let (length, content) = self.token(rest);
            comments.extend(content.map(|content| (line, content)));
            line += memchr::memchr_iter(b'\n', &rest.as_bytes()[..length]).count();
            at += length;
        }
        comments
    }

    /// The length of what `rest` starts with, and its content if that is a comment.
    fn token(self, rest: &str) -> (usize, Option<&str>) {
        let enclosed = |open: &str, close: &str| {
            let content = rest[open.len()..].split(close).next().unwrap_or_default();
            ((open.len() + content.len() + close.len()).min(rest.len()), Some(content))
        };
        let first = rest.chars().next().map_or(0, char::len_utf8);
        let up_to = |marks: &[char]| (rest[first..].find(marks).map_or(rest.len(), |at| first + at), None);
        match self {
            Syntax::Java if rest.starts_with("/*") => enclosed("/*", "*/"),
            Syntax::Java if rest.starts_with("//") => up_to(&['\n', '\r']),
            Syntax::Java if rest.starts_with(['"', '\'']) => (literal_length(rest), None),
            Syntax::Java => up_to(&['/', '"', '\'']),
            Syntax::Html if rest.starts_with("<!--") => enclosed("<!--", "-->"),
            Syntax::Html => up_to(&['<']),
            Syntax::Shell => {
                let lines = || rest.split_inclusive('\n');
                match lines().take_while(|line| line.trim_start().starts_with('#')).map(str::len).sum() {
                    0 => (lines().next().map_or(0, str::len), None),
                    length => (length, Some(&rest[..length])),
                }
            }
        }
    }

    fn words(self, (first_line, text): Comment<'_>) -> impl Iterator<Item = (usize, &str)> {
        let mark = if self == Syntax::Shell { '#' } else { '*' };
        (first_line..).zip(text.trim_end_matches('*').lines()).flat_map(move |(line, text)| {
            text.trim_start_matches([mark, ' ', '\t']).split_whitespace().map(move |word| (line, word))
        })
    }

    fn tags(self, comment: Comment) -> Vec<Tag> {
        let mut tags: Vec<Tag> = Vec::new();
        for (line, word) in self.words(comment) {
            // `@(#)` is a version stamp of SCCS.
            match (word.strip_prefix('@').filter(|name| !name.is_empty() && !name.starts_with("(#)")), tags.last_mut())
            {
                (Some(name), _) => tags.push(Tag { name: name.to_owned(), words: Vec::new(), line }),
                (None, Some(tag)) => tag.words.push(word.to_owned()),
                (None, None) => {}
            }
        }
        tags
    }
}

/// Whether `part`, which is a slice of `text`, reaches its end.
fn ends_text(part: &str, text: &str) -> bool {
    part.as_bytes().as_ptr_range().end == text.as_bytes().as_ptr_range().end
}

/// Of the string, character or text block that `rest` starts with. One that is not closed ends with its line.
fn literal_length(rest: &str) -> usize {
    let quote = if rest.starts_with("\"\"\"") { &rest[..3] } else { &rest[..1] };
    let mut characters = rest.char_indices().skip(quote.len());
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '\n' if quote.len() == 1 => return at,
            _ if rest[at..].starts_with(quote) => return at + quote.len(),
            _ => {}
        }
    }
    rest.len()
}

fn id(test: &Tag, number: usize) -> String {
    let written = test.words.first().and_then(|word| word.strip_prefix("id="));
    let name = written.and_then(|name| name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').next());
    name.filter(|name| !name.is_empty()).map_or_else(|| format!("id{number}"), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(syntax: Syntax, text: &str) -> String {
        let Scan { blocks, hiding, .. } = syntax.scan(text);
        let tag = |tag: &Tag| format!("{}:{}({})", tag.line, tag.name, tag.words.join(" "));
        let block = |block: &Block| {
            format!(
                "#{} {}",
                block.id.as_deref().unwrap_or_default(),
                Vec::from_iter(block.tags.iter().map(tag)).join(" ")
            )
        };
        Vec::from_iter(blocks.iter().map(block).chain(hiding.iter().map(|first| format!("!{}", tag(first))))).join("; ")
    }

    #[test]
    fn finds_what_jtreg_finds() {
        let table = [
            (
                Syntax::Java,
                "/** prose\r\n * @test\r\n * @run a \"b\n *  c\" x@y @ **/",
                "# 2:test() 3:run(a \"b c\" x@y @)",
            ),
            (Syntax::Java, "// /* @test */\n\"/* @test */\" '\"' \"\"\"\n/* @test */\"\"\" /* @Test */", ""),
            (
                Syntax::Java,
                "'\\'' /*@test*/ /* @test id=a.b */\n/* @test */",
                "#id0 1:test(); #a 1:test(id=a.b); #id2 2:test()",
            ),
            (Syntax::Java, "/* @test id=x */ /* plain */ /* @test */", "# 1:test(id=x); #id1 1:test()"),
            (Syntax::Java, "/* @test\nclass Unclosed {}", ""),
            (Syntax::Java, "/* @ignore why\n @test */", "!1:ignore(why)"),
            (Syntax::Shell, "#!/bin/sh\n\n# @test\n## @run shell a.sh\necho @x\n# @y", "# 3:test() 4:run(shell a.sh)"),
            (Syntax::Html, "<p>\n<!-- @test\n@run applet A.html -->", "# 2:test() 3:run(applet A.html)"),
        ];
        for (syntax, text, expected) in table {
            assert_eq!(show(syntax, text), expected, "{text}");
        }
    }

    #[test]
    fn any_text_is_scanned_to_its_end() {
        let pieces = ["/*", "*/", "*", "/", "\"", "'", "\\", "\n", "#", "<!--", "-->", "é", " ", "@test", "@"];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let text: String = (0..12).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for syntax in [Syntax::Java, Syntax::Shell, Syntax::Html] {
                let tags = syntax.scan(&text).blocks.into_iter().flat_map(|block| block.tags);
                tags.for_each(|tag| assert!(text.lines().nth(tag.line - 1).unwrap().contains(&tag.name), "{text:?}"));
            }
        }
    }
}
