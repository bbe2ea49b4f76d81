//! The tables of all that a generated program can hold. `grammar/README.md` describes their notation.

mod parse;
mod template;

use std::sync::{Arc, LazyLock};

const JAVA: [&str; 8] = [
    include_str!("../../grammar/java/core.txt"),
    include_str!("../../grammar/java/heap.txt"),
    include_str!("../../grammar/java/handles.txt"),
    include_str!("../../grammar/java/guards.txt"),
    include_str!("../../grammar/java/kernels.txt"),
    include_str!("../../grammar/java/intrinsics.txt"),
    include_str!("../../grammar/java/releases.txt"),
    include_str!("../../grammar/java/threads.txt"),
];
const BYTECODE: [&str; 1] = [include_str!("../../grammar/bytecode/core.txt")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Java,
    Bytecode,
}

pub struct Grammar {
    language: Language,
    sorts: Vec<SortFacts>,
    /// With the percentage of programs that have each.
    pub features: Vec<(String, u32)>,
    /// The sorts that fields and parameters can have, once for each field.
    pub stored: Vec<Sort>,
    pub rules: Vec<Arc<Rule>>,
    pub helpers: Vec<Declaration>,
    pub members: Vec<Declaration>,
    pub imports: Vec<Declaration>,
    /// What is known of the library's intrinsics, by patterns of their names.
    pub intrinsics: Vec<(String, Treatment)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Treatment {
    /// A rule of the grammar leads to it.
    Covered,
    /// The specification leaves its result open.
    Open,
    /// It throws for many operands.
    Partial,
}

/// A kind of term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    language: Language,
    index: usize,
}

pub struct SortFacts {
    pub name: String,
    /// A Java type or a descriptor. Terms of one type can stand in for each other.
    pub type_name: String,
    pub variable_percent: u32,
    pub simplest: Option<String>,
    pub needs: Needs,
}

/// What a section's header asks for.
#[derive(Clone, Debug, Default)]
pub struct Needs {
    pub features: Vec<String>,
    /// The oldest release of Java that has it, and the first that has a better way.
    pub since: u32,
    pub before: Option<u32>,
}

pub struct Declaration {
    pub name: String,
    /// It replaces an earlier one of its name where this word is used.
    pub beside: Option<String>,
    pub text: String,
}

#[derive(Debug)]
pub struct Rule {
    pub sort: Sort,
    pub weight: f64,
    pub cost: u64,
    pub needs: Needs,
    /// The features whose rules must not fill its holes.
    pub excludes: Vec<String>,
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
    /// `$@int`: a new variable that only this rule may assign, for its blocks.
    Bind(Sort),
    /// `$block`, or `$loop16` for a loop's body that runs about so often, or `$kernel16` for one of that sort.
    Block { sort: Sort, trips: u64 },
    /// `$result`: a term of the enclosing method's type.
    Result,
    /// `$leaf`: the name of a static method from two ints to an int, which calls no other.
    Leaf,
    /// `$task`: likewise, of one that threads can run side by side.
    Task,
    /// `$anyint` and `$anylong`: a number of so many bits.
    Number { bits: u32 },
}

impl Language {
    pub fn grammar(self) -> &'static Grammar {
        static OF_JAVA: LazyLock<Grammar> = LazyLock::new(|| Grammar::parse(Language::Java, &JAVA));
        static OF_BYTECODE: LazyLock<Grammar> = LazyLock::new(|| Grammar::parse(Language::Bytecode, &BYTECODE));
        match self {
            Language::Java => &OF_JAVA,
            Language::Bytecode => &OF_BYTECODE,
        }
    }
}

impl Grammar {
    pub fn find(&self, name: &str) -> Option<Sort> {
        let index = self.sorts.iter().position(|sort| sort.name == name)?;
        Some(Sort { language: self.language, index })
    }

    pub fn sort(&self, name: &str) -> Sort {
        self.find(name).unwrap_or_else(|| panic!("no sort is called `{name}`"))
    }

    pub fn sort_count(&self) -> usize {
        self.sorts.len()
    }
}

impl Needs {
    pub fn are_met(&self, features: &[&str], release: u32) -> bool {
        self.since <= release
            && self.before.is_none_or(|before| release < before)
            && self.features.iter().all(|needed| features.contains(&needed.as_str()))
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|needed| needed == feature)
    }
}

impl Sort {
    pub fn index(self) -> usize {
        self.index
    }

    pub fn facts(self) -> &'static SortFacts {
        &self.language.grammar().sorts[self.index]
    }

    pub fn type_name(self) -> &'static str {
        &self.facts().type_name
    }

    pub fn is_token(self) -> bool {
        self.type_name() == "-"
    }

    pub fn is_expression(self) -> bool {
        !self.is_token() && self.type_name() != "statement"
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
