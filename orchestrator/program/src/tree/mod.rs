//! A generated program as a typed tree, in either language.
//!
//! It, and whatever it shrinks to, compiles, ends and prints one checksum that the specification fixes: loops are
//! bounded by their headers, and a method calls only those made before it.

mod generate;
mod rules;
mod shrink;
mod terms;

use std::sync::Arc;

pub use self::shrink::chunks;
use crate::grammar::{Language, Rule, Sort};

/// What the names of the methods that `main` calls start with.
const ENTRY_PREFIX: &str = "test";

/// A virtual method's receiver, with the type that every other term of its sort has.
const THIS: &str = "(A) this";

#[derive(Clone, Debug)]
pub struct Tree {
    pub language: Language,
    pub fields: Vec<Field>,
    /// Callees come before their callers.
    pub methods: Vec<Method>,
    /// The block that `main` runs in each round.
    pub round: Term,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub sort: Sort,
    pub is_assignable: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub variable: Variable,
    pub value: Term,
}

#[derive(Clone, Debug)]
pub struct Method {
    pub name: String,
    pub role: Role,
    pub is_synchronized: bool,
    pub parameters: Vec<Variable>,
    pub body: Term,
    pub result: Term,
    pub returns: Sort,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// From two ints to an int, without calls or fields: all that a handle or a lambda may lead to.
    Leaf,
    /// A leaf that is `apply` in that class.
    Virtual(&'static str),
    /// Like a leaf, but it makes calls. Nothing that it reaches names a field, so threads can share it.
    Task,
    Plain,
    Entry,
}

#[derive(Clone, Debug)]
pub struct Term {
    pub sort: Sort,
    pub form: Form,
    /// A rule's holes, a call's arguments or a block's statements.
    pub parts: Vec<Term>,
}

#[derive(Clone, Debug)]
pub enum Form {
    Rule(Arc<Rule>),
    /// The sort's simplest term.
    Simplest,
    Number(i64),
    /// A variable or a method, by its name.
    Use(String),
    /// A new variable.
    Bind(String),
    Call(String),
    Block,
}

impl Tree {
    /// The methods that `main` calls.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.methods.iter().filter(|method| method.role == Role::Entry).map(|method| method.name.as_str())
    }
}

impl Variable {
    fn used(&self) -> Term {
        Term::bare(self.sort, Form::Use(self.name.clone()))
    }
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

    fn mentions(&self, name: &str) -> bool {
        self.walk().any(|term| matches!(&term.form, Form::Use(used) if used == name))
    }
}
