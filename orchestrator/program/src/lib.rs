//! The Java programs that a hunt generates, as typed trees.
//!
//! A program is a function of its seed and a release of Java. It, and whatever it shrinks to, compiles, ends and prints one checksum that the
//! specification fixes: loops are bounded by their headers, and a method calls only those made before it.

mod generate;
mod grammar;
mod print;
mod shrink;

use self::grammar::{Rule, Sort};
pub use self::shrink::Grain;

/// What the name of every program's class starts with.
pub const CLASS_PREFIX: &str = "Hunt";

/// What the names of the methods that `main` calls start with.
const ENTRY_PREFIX: &str = "test";

/// A virtual method's receiver, with the type that every other term of its sort has.
const THIS: &str = "(A) this";

#[derive(Clone, Debug)]
pub struct Program {
    pub seed: u64,
    /// Programs that run first, for a failure that needs what they leave behind in the VM.
    pub earlier: Vec<Program>,
    fields: Vec<Field>,
    /// Callees come before their callers.
    methods: Vec<Method>,
    /// The block that `main` runs in each round.
    round: Term,
}

#[derive(Clone, Debug)]
struct Variable {
    name: String,
    sort: Sort,
    is_assignable: bool,
}

#[derive(Clone, Debug)]
struct Field {
    variable: Variable,
    value: Term,
}

#[derive(Clone, Debug)]
struct Method {
    name: String,
    role: Role,
    is_synchronized: bool,
    parameters: Vec<Variable>,
    body: Term,
    result: Term,
    returns: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    /// From two ints to an int, without calls: all that a handle or a lambda may lead to.
    Leaf,
    /// A leaf that is `apply` in that class.
    Virtual(&'static str),
    Plain,
    Entry,
}

#[derive(Clone, Debug)]
struct Term {
    sort: Sort,
    form: Form,
    /// A rule's holes, a call's arguments or a block's statements.
    parts: Vec<Term>,
}

#[derive(Clone, Debug)]
enum Form {
    Rule(&'static Rule),
    /// The sort's simplest term.
    Simplest,
    /// A variable or a method, by its name.
    Use(String),
    /// A new variable.
    Bind(String),
    Call(String),
    Block,
}

impl Program {
    pub fn class(&self) -> String {
        class_of(self.seed)
    }

    /// The methods that `main` calls.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.methods.iter().filter(|method| method.role == Role::Entry).map(|method| method.name.as_str())
    }
}

pub fn class_of(seed: u64) -> String {
    format!("{CLASS_PREFIX}{seed}")
}

impl Term {
    fn bare(sort: Sort, form: Form) -> Term {
        Term { sort, form, parts: Vec::new() }
    }

    /// Itself and all below it, parents first.
    fn walk(&self) -> impl Iterator<Item = &Term> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || waiting.pop().inspect(|term| waiting.extend(term.parts.iter().rev())))
    }
}
