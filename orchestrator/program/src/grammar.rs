//! Reads `grammar.txt`, the table of all that a generated program can hold.
//!
//! | line | meaning |
//! | --- | --- |
//! | `[FEATURE...] COST` | What follows needs all those features, and takes about so many bytecodes to run. |
//! | `sort NAME TYPE PERCENT SIMPLEST` | A kind of term: its Java type (`-` for a token), how often it is a variable, and what it shrinks to. |
//! | `SORT WEIGHT: TEXT \ TEXT` | Rules, which share the weight. Indented lines continue the text. |
//! | `since RELEASE: TEXT \ TEXT` | A rule that holds one of the texts needs that release of Java. |
//! | `helper NAME: TEXT`, `member NAME: TEXT` | A declaration of the program's class, or of its class `A`, printed if the name is used. |
//!
//! [`Hole`] lists what `$` stands for in a rule.

use std::sync::LazyLock;

use regex::Regex;

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::parse(include_str!("grammar.txt")));

pub struct Grammar {
    sorts: Vec<SortFacts>,
    pub rules: Vec<Rule>,
    pub helpers: Vec<Declaration>,
    pub members: Vec<Declaration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort(usize);

pub struct SortFacts {
    pub name: &'static str,
    pub java: &'static str,
    pub variable_percent: u32,
    pub simplest: Option<&'static str>,
    pub features: Vec<&'static str>,
}

pub struct Declaration {
    pub name: &'static str,
    pub text: String,
}

#[derive(Debug)]
pub struct Rule {
    pub sort: Sort,
    pub weight: f64,
    pub cost: u64,
    pub features: Vec<&'static str>,
    /// The oldest release of Java that compiles it.
    pub since: u32,
    pub pieces: Vec<Piece>,
    pub holes: Vec<Hole>,
    /// Whether it is a `break` or a `continue`.
    pub needs_loop: bool,
}

#[derive(Debug)]
pub enum Piece {
    Text(String),
    /// An index into the rule's holes.
    Hole(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hole {
    /// `$int`: any term of the sort.
    Term(Sort),
    /// `$=int`, a variable that may be assigned, or `$&int`, any variable.
    Variable { sort: Sort, is_assigned: bool },
    /// `$+int`: a new variable, for the rest of the enclosing block.
    Declare(Sort),
    /// `$@int`: a new variable that only this rule may assign, for its blocks. `$@` names it again.
    Bind(Sort),
    /// `$block`, or `$loop16` for a loop's body that runs about so often.
    Block { trips: u64 },
    /// `$result`: a term of the enclosing method's type.
    Result,
    /// `$leaf`: the name of a static method from two ints to an int, which calls no other.
    Leaf,
}

impl Sort {
    pub fn named(name: &str) -> Sort {
        Sort::find(&GRAMMAR.sorts, name)
    }

    fn find(sorts: &[SortFacts], name: &str) -> Sort {
        Sort(sorts.iter().position(|sort| sort.name == name).unwrap_or_else(|| panic!("no sort is called `{name}`")))
    }

    pub fn all() -> impl Iterator<Item = Sort> {
        (0..GRAMMAR.sorts.len()).map(Sort)
    }

    pub fn index(self) -> usize {
        self.0
    }

    pub fn facts(self) -> &'static SortFacts {
        &GRAMMAR.sorts[self.0]
    }

    pub fn is_token(self) -> bool {
        self.facts().java == "-"
    }

    pub fn is_expression(self) -> bool {
        !self.is_token() && self.facts().java != "statement"
    }
}

impl Rule {
    /// Whether it can end a term's growth.
    pub fn is_terminal(&self) -> bool {
        self.holes.iter().all(|hole| match hole {
            Hole::Term(sort) => sort.is_token(),
            Hole::Block { .. } | Hole::Result => false,
            _ => true,
        })
    }
}

impl Grammar {
    fn parse(text: &'static str) -> Grammar {
        let mut grammar = Grammar { sorts: Vec::new(), rules: Vec::new(), helpers: Vec::new(), members: Vec::new() };
        let (mut features, mut cost, mut rules) = (Vec::new(), 1, Vec::new());
        let mut newer = Vec::<(String, u32)>::new();
        let mut lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
        while let Some(line) = lines.next() {
            if let Some((names, number)) = line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
                (features, cost) = (names.split_whitespace().collect(), number.parse().expect("a cost"));
            } else if let Some(rest) = line.strip_prefix("sort ") {
                let mut words = rest.splitn(4, ' ');
                let [name, java, percent] = [(); 3].map(|()| words.next().expect("a sort has three columns"));
                let (variable_percent, simplest) = (percent.parse().expect("a percentage"), words.next());
                grammar.sorts.push(SortFacts { name, java, variable_percent, simplest, features: features.clone() });
            } else {
                let (head, first) = line.split_once(": ").expect("a rule or a declaration");
                let mut text = first.to_owned();
                while let Some(more) = lines.next_if(|line| line.starts_with(' ')) {
                    text.extend(["\n", &more[4..]]);
                }
                match head.split_once(' ').expect("two words before the colon") {
                    ("since", release) => {
                        let release = release.parse().expect("a release");
                        newer.extend(text.split(" \\ ").map(|mark| (mark.to_owned(), release)));
                    }
                    ("helper", name) => grammar.helpers.push(Declaration { name, text }),
                    ("member", name) => grammar.members.push(Declaration { name, text }),
                    (sort, weight) => rules.push((sort, weight, text, features.clone(), cost)),
                }
            }
        }
        for (sort, weight, text, features, cost) in rules {
            let choices: Vec<_> = text.split(" \\ ").collect();
            let weight = weight.parse::<f64>().expect("a weight") / choices.len() as f64;
            for choice in choices {
                let (sort, (pieces, holes)) = (Sort::find(&grammar.sorts, sort), cut(choice, &grammar.sorts));
                let needs_loop = choice.ends_with("break;") || choice.ends_with("continue;");
                let since = newer.iter().filter(|(mark, _)| choice.contains(mark)).map(|&(_, release)| release).max();
                let (since, features) = (since.unwrap_or(0), features.clone());
                grammar.rules.push(Rule { sort, weight, cost, features, since, pieces, holes, needs_loop });
            }
        }
        grammar
    }
}

/// `$class` stays in the text, for the printer.
fn cut(text: &str, sorts: &[SortFacts]) -> (Vec<Piece>, Vec<Hole>) {
    static HOLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$([=&+@]?)([a-z]*)([0-9]*)").expect("a valid pattern"));
    let (mut pieces, mut holes, mut done) = (Vec::new(), Vec::new(), 0);
    for found in HOLE.captures_iter(text).filter(|found| &found[0] != "$class") {
        pieces.push(Piece::Text(text[done..found.get_match().start()].to_owned()));
        done = found.get_match().end();
        let sort = || Sort::find(sorts, &found[2]);
        let hole = match (&found[1], &found[2]) {
            ("@", "") => {
                let bound = holes.iter().position(|hole| matches!(hole, Hole::Bind(_)));
                pieces.push(Piece::Hole(bound.expect("`$@` follows a binding")));
                continue;
            }
            ("@", _) => Hole::Bind(sort()),
            ("+", _) => Hole::Declare(sort()),
            (mark @ ("=" | "&"), _) => Hole::Variable { sort: sort(), is_assigned: mark == "=" },
            (_, "block") => Hole::Block { trips: 1 },
            (_, "loop") => Hole::Block { trips: found[3].parse().expect("a number of trips") },
            (_, "result") => Hole::Result,
            (_, "leaf") => Hole::Leaf,
            _ => Hole::Term(sort()),
        };
        pieces.push(Piece::Hole(holes.len()));
        holes.push(hole);
    }
    pieces.push(Piece::Text(text[done..].to_owned()));
    (pieces, holes)
}
