//! What can be wrong with one value that the user wrote. Whoever read it adds the file and line, or the option.

use std::sync::Arc;

use super::requires::MAX_TOKENS;
use crate::error::Error;
use crate::units::UnitError;

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    #[error("`{0}` is not MODULE, MODULE/PACKAGE, MODULE/PACKAGE:open or MODULE/PACKAGE:+open")]
    Module(String),
    #[error("`{0}` is not a tag: a tag is one word, and several are written [like, this]")]
    Tag(String),
    #[error("`{0}` is not a date such as 2027-01-31")]
    Date(String),
    #[error("expected true or false, found `{0}`")]
    Switch(String),
    #[error("a timeout must be more than zero")]
    ZeroTimeout,
    #[error("`cpus` is a whole number from 1, not `{0}`")]
    Cpus(String),
    #[error("`{0}` is less than 1 MiB; give a unit, as in 512m")]
    TooLittleMemory(String),
    #[error("`numa` is local, interleave or a number, not `{0}`")]
    Numa(String),
    #[error("an exit status is 0 to 255, not `{0}`")]
    ExitStatus(String),
    #[error("`{0}` is not a method's name")]
    Method(String),
    #[error(transparent)]
    Unit(#[from] UnitError),
}

#[derive(Debug, thiserror::Error)]
pub enum TagExpressionError {
    #[error("the expression is too long")]
    TooLong,
    #[error("expected `&` or `|` before `{0}`")]
    MissingOperator(String),
    #[error("expected a tag before `{0}`")]
    MissingTag(String),
    #[error("expected a tag at the end")]
    EndsEarly,
    #[error("a `(` is not closed")]
    OpenParenthesis,
}

/// Of reading a `requires` expression, or of evaluating it.
#[derive(Debug, thiserror::Error)]
pub enum ConditionError {
    #[error("an expression may have {MAX_TOKENS} parts at most")]
    TooLong,
    #[error("write `{0}`, not `{0}{0}`")]
    Doubled(char),
    #[error("write `==`, not `=`")]
    SingleEquals,
    #[error("unexpected `{0}`")]
    Unexpected(char),
    #[error("a quote is not closed")]
    OpenQuote,
    #[error("a `(` is not closed")]
    OpenParenthesis,
    #[error("expected an operator before `{0}`")]
    MissingOperator(String),
    #[error("expected a value before `{0}`")]
    MissingValue(String),
    #[error("the expression ends too early")]
    EndsEarly,
    #[error("`requires` knows no `{name}`{advice}")]
    UnknownName { name: String, advice: String },
    #[error("expected true or false, found `{0}`")]
    NotABoolean(String),
    #[error("expected a number, found `{0}`")]
    NotANumber(String),
    #[error("`{0}` is not a regular expression")]
    NotAPattern(String),
    #[error("{left} {operator} {right} has no value")]
    Undefined { left: i64, operator: String, right: i64 },
    #[error("the suite's properties cannot be computed: {0}")]
    ProbeFailed(Arc<Error>),
    #[error("the suite could not compute `{name}`: {cause}")]
    NotComputed { name: String, cause: String },
}
