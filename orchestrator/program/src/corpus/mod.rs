//! Mutants of programs that people wrote.
//!
//! A mutation adds code that touches only state of its own. The program does what it did, but other methods get hot,
//! other calls are inlined, and frames are deoptimized at other places. The file's classes are nested in the mutant's,
//! so that its compile commands reach them. The checksum is that of the output, the exit status and what is thrown.

mod outline;
mod tokens;

use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;

use self::outline::{Kind, Scope};
use self::tokens::Token;
use crate::Grain;
use crate::tree::chunks;

const DRIVER: &str = include_str!("../../grammar/corpus/driver.txt");
const MUTATIONS: &str = include_str!("../../grammar/corpus/mutations.txt");

/// A program that names one of these may rightly give another result when it is compiled.
const OPEN_NAMES: [&str; 7] = [
    "StackOverflowError",
    "OutOfMemoryError",
    "nanoTime",
    "currentTimeMillis",
    "identityHashCode",
    "freeMemory",
    "WhiteBox",
];

/// The visits of a place at which something rare happens.
const MOMENTS: [u32; 7] = [1, 2, 20, 150, 1000, 9000, 40_000];
const MOST_MUTATIONS: usize = 12;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error("its brackets do not match")]
    Unbalanced,
    #[error("it has no main method")]
    NoMain,
    #[error("it uses {0}, so its result is not fixed")]
    Open(&'static str),
}

/// One Java file with a `main` method. All ranges are of its text.
#[derive(Debug)]
pub struct Specimen {
    text: String,
    imports: String,
    main_class: String,
    /// Of its first `@run main` tag.
    arguments: Vec<String>,
    /// What makes its classes members of another, without comments.
    nesting: Vec<Edit>,
    places: Vec<Place>,
    /// The members of each class, and the statements of each block. Outer ones come first.
    lists: Vec<Vec<Range<usize>>>,
}

#[derive(Debug)]
struct Place {
    statement: Range<usize>,
    can_be_wrapped: bool,
}

#[derive(Clone, Debug)]
struct Edit {
    replaced: Range<usize>,
    text: String,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    specimen: Arc<Specimen>,
    mutations: Vec<Mutation>,
    /// What a reduction has taken out.
    removed: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
struct Mutation {
    statement: Range<usize>,
    before: String,
    after: String,
}

impl Specimen {
    /// Of several classes with a `main` method, the one that is called `name` runs, or else the first.
    pub fn parse(name: &str, text: &str) -> Result<Specimen, Unfit> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let (tokens, comments) = tokens::cut(&text);
        if let Some(open) = OPEN_NAMES.into_iter().find(|&name| tokens.iter().any(|token| token.text == name)) {
            return Err(Unfit::Open(open));
        }
        let scopes = outline::scopes(&tokens).ok_or(Unfit::Unbalanced)?;
        let span = |item: &Range<usize>| tokens[item.start].start..tokens[item.end - 1].end();
        let mut nesting: Vec<_> = comments.iter().map(|comment| Edit::new(comment.clone(), " ")).collect();
        let (mut imports, mut mains) = (String::new(), Vec::new());
        for item in &scopes.last().expect("the file is one").items {
            let (own, span) = (&tokens[item.clone()], span(item));
            match own[0].text {
                "package" => nesting.push(Edit::new(span, "")),
                "import" => {
                    imports.extend([&text[span.clone()], "\n"]);
                    nesting.push(Edit::new(span, ""));
                }
                _ => {
                    mains.extend(class_with_main(own));
                    nesting.push(Edit::new(span.start..span.start, "static "));
                }
            }
        }
        for call in tokens.windows(3).filter(|call| call.iter().map(|it| it.text).eq(["System", ".", "exit"])) {
            nesting.push(Edit::new(call[0].start..call[0].end(), "HuntNoise"));
        }
        let main_class = (*mains.iter().find(|&&it| it == name).or(mains.first()).ok_or(Unfit::NoMain)?).to_owned();
        let arguments = comments.iter().find_map(|it| arguments_in(&text[it.clone()], &main_class)).unwrap_or_default();

        let statements = scopes.iter().filter(|scope| scope.kind == Kind::Statements).flat_map(|scope| &scope.items);
        // Nothing may come before a constructor's call of another.
        let statements = statements.filter(|item| !["this", "super"].contains(&tokens[item.start].text));
        let can_be_wrapped = |item: &Range<usize>| outline::is_expression_statement(&tokens[item.clone()]);
        let places = statements.map(|item| Place { statement: span(item), can_be_wrapped: can_be_wrapped(item) });
        let places = places.collect();
        let mut listing: Vec<&Scope> =
            scopes.iter().filter(|it| ![Kind::Cases, Kind::Values].contains(&it.kind)).collect();
        listing.sort_by_key(|scope| scope.depth);
        let lists = listing.iter().map(|scope| scope.items.iter().map(span).collect()).collect();
        Ok(Specimen { text, imports, main_class, arguments, nesting, places, lists })
    }
}

fn class_with_main<'a>(declaration: &[Token<'a>]) -> Option<&'a str> {
    declaration.windows(3).find(|words| words.iter().map(|it| it.text).eq(["void", "main", "("]))?;
    let named = declaration.windows(2).find(|words| ["class", "interface", "enum", "record"].contains(&words[0].text));
    Some(named?[1].text)
}

/// The words after the class in a `@run main` tag, which ends at the next tag or with its comment.
fn arguments_in(comment: &str, class: &str) -> Option<Vec<String>> {
    let words = comment.split_once("@run main")?.1.split_whitespace().filter(|word| !["*", "*/"].contains(word));
    let mut words = words.take_while(|word| !word.starts_with('@'));
    words.find(|word| word.rsplit('.').next() == Some(class))?;
    Some(words.map(str::to_owned).collect())
}

impl Edit {
    fn new(replaced: Range<usize>, text: &str) -> Edit {
        Edit { replaced, text: text.to_owned() }
    }
}

impl Mutant {
    pub fn draw(specimen: Arc<Specimen>, random: &mut Rng) -> Mutant {
        let kinds: Vec<_> = MUTATIONS.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        let (count, mut mutations) = (random.usize(1..=MOST_MUTATIONS), Vec::new());
        for (number, place) in random.choose_multiple(&specimen.places, count).into_iter().enumerate() {
            let fitting = Vec::from_iter(kinds.iter().filter(|it| place.can_be_wrapped || it.ends_with("$statement")));
            let text = random.choice(fitting).expect("some fit anywhere");
            let text = text.replace("$visits", "HuntNoise.visits[$number]").replace("$number", &number.to_string());
            let text = text.replace("$moment", &MOMENTS[random.usize(..MOMENTS.len())].to_string());
            let (before, after) = text.split_once("$statement").expect("every mutation keeps its statement");
            let (statement, before, after) = (place.statement.clone(), before.to_owned(), after.to_owned());
            mutations.push(Mutation { statement, before, after });
        }
        Mutant { specimen, mutations, removed: Vec::new() }
    }

    pub fn source(&self, class: &str) -> String {
        let Specimen { imports, main_class, arguments, .. } = &*self.specimen;
        let quoted = |word: &String| format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""));
        let driver = DRIVER.replace("$class", class).replace("$most", &MOST_MUTATIONS.to_string());
        let (head, rest) = driver.split_once("$call").expect("the driver calls the program");
        let (middle, tail) = rest.split_once("$nested").expect("the driver holds the program");
        let arguments = Vec::from_iter(arguments.iter().map(quoted)).join(", ");
        format!("{imports}{head}{main_class}.main(new String[] {{{arguments}}}){middle}{}{tail}", self.classes())
    }

    fn classes(&self) -> String {
        let mut edits: Vec<_> = self.removed.iter().map(|range| Edit::new(range.clone(), "")).collect();
        let is_gone = |at: usize| self.removed.iter().any(|range| range.contains(&at));
        let mutations = || self.mutations.iter().filter(|mutation| !is_gone(mutation.statement.start));
        // Of two at one place, what ends a statement must come before what begins the next.
        edits.extend(mutations().map(|it| Edit::new(it.statement.end..it.statement.end, &it.after)));
        edits.extend(mutations().map(|it| Edit::new(it.statement.start..it.statement.start, &it.before)));
        edits.extend(self.specimen.nesting.iter().filter(|edit| !is_gone(edit.replaced.start)).cloned());
        edits.sort_by_key(|edit| (edit.replaced.start, edit.replaced.end));
        let (original, mut text, mut done) = (&self.specimen.text, String::new(), 0);
        for Edit { replaced, text: new } in &edits {
            text.extend([&original[done..replaced.start.max(done)], new]);
            done = done.max(replaced.end);
        }
        text += &original[done..];
        // An empty line in a text block is part of its value.
        if text.contains("\"\"\"") {
            return text;
        }
        text.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| [line, "\n"]).collect()
    }

    /// With fewer mutations, or with fewer members or statements. Many of the latter do not compile.
    pub fn simpler(&self, grain: Grain, place: usize) -> Option<Vec<Mutant>> {
        let changed = |change: &dyn Fn(&mut Mutant)| {
            let mut mutant = self.clone();
            change(&mut mutant);
            mutant
        };
        match grain {
            Grain::Declarations if place == 0 => {
                let fewer = |range: Range<usize>| changed(&|mutant| _ = mutant.mutations.drain(range.clone()));
                Some(chunks(self.mutations.len()).map(fewer).collect())
            }
            Grain::Statements => {
                let is_left = |item: &&Range<usize>| !self.removed.iter().any(|range| range.contains(&item.start));
                let left: Vec<_> = self.specimen.lists.get(place)?.iter().filter(is_left).cloned().collect();
                let fewer = |range: Range<usize>| changed(&|it| it.removed.extend_from_slice(&left[range.clone()]));
                Some(chunks(left.len()).map(fewer).collect())
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jtreg_test_gives_its_arguments_and_what_cannot_be_compared_is_refused() {
        let text = "\u{feff}/* @test\r\n * @run main/othervm -Xbatch\r\n *   p.B 7 x\r\n * @run main p.B 8 */ package p;\r\n\
                    class A { public static void main(String[] a) {} } class B { public static void main(String[] a) {} }";
        let specimen = Specimen::parse("B", text).unwrap();
        assert_eq!((specimen.main_class.as_str(), specimen.arguments.join(" ").as_str()), ("B", "7 x"));
        let refusal = |text| Specimen::parse("A", text).unwrap_err();
        assert_eq!(refusal("class A { long t = System.nanoTime(); }"), Unfit::Open("nanoTime"));
        assert_eq!(refusal("class A { /* void main( */ }"), Unfit::NoMain);
        assert_eq!(refusal("class A { } }"), Unfit::Unbalanced);
        assert_eq!(refusal(""), Unfit::NoMain);
    }
}
