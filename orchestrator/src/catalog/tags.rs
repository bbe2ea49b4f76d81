//! Tag expressions: `indy & !(slow | flaky)`. A comma means `|`; `and`, `or` and `not` may be spelled out.

use super::{TagExpressionError, ValueError};

const OPERATORS: [char; 6] = ['&', '|', '!', '(', ')', ','];

#[derive(Debug, PartialEq)]
pub enum TagExpression {
    Tag(String),
    Not(Box<TagExpression>),
    All(Vec<TagExpression>),
    Any(Vec<TagExpression>),
}

/// A tag must be one word of an expression.
pub fn check_tag(text: &str) -> Result<String, ValueError> {
    match tokens(text)[..] {
        [word] if word == text && !word.starts_with(OPERATORS) => Ok(text.to_owned()),
        _ => Err(ValueError::Tag(text.to_owned())),
    }
}

impl TagExpression {
    pub fn parse(text: &str) -> Result<Self, TagExpressionError> {
        let tokens = tokens(text);
        if tokens.len() > super::requires::MAX_TOKENS {
            return Err(TagExpressionError::TooLong);
        }
        let mut rest = &tokens[..];
        let expression = any(&mut rest)?;
        rest.first().map_or(Ok(expression), |extra| Err(TagExpressionError::MissingOperator(extra.to_string())))
    }

    pub fn matches(&self, tags: &[String]) -> bool {
        match self {
            Self::Tag(tag) => tags.contains(tag),
            Self::Not(inner) => !inner.matches(tags),
            Self::All(parts) => parts.iter().all(|part| part.matches(tags)),
            Self::Any(parts) => parts.iter().any(|part| part.matches(tags)),
        }
    }

    pub fn tags(&self) -> Vec<&str> {
        match self {
            Self::Tag(tag) => vec![tag],
            Self::Not(inner) => inner.tags(),
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tags).collect(),
        }
    }
}

fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for mut rest in text.split_whitespace() {
        while !rest.is_empty() {
            let doubled = rest.starts_with("&&") || rest.starts_with("||");
            let length = if doubled { 2 } else { rest.find(OPERATORS).unwrap_or(rest.len()).max(1) };
            let (token, after) = rest.split_at(length);
            tokens.push(match token {
                "and" | "&&" => "&",
                "or" | "||" | "," => "|",
                "not" => "!",
                other => other,
            });
            rest = after;
        }
    }
    tokens
}

fn take(rest: &mut &[&str], token: &str) -> bool {
    rest.first() == Some(&token) && rest.split_off_first().is_some()
}

fn any(rest: &mut &[&str]) -> Result<TagExpression, TagExpressionError> {
    joined(rest, "|", |rest| joined(rest, "&", operand).map(TagExpression::All)).map(TagExpression::Any)
}

fn joined(
    rest: &mut &[&str],
    operator: &str,
    part: fn(&mut &[&str]) -> Result<TagExpression, TagExpressionError>,
) -> Result<Vec<TagExpression>, TagExpressionError> {
    let mut parts = vec![part(rest)?];
    while take(rest, operator) {
        parts.push(part(rest)?);
    }
    Ok(parts)
}

fn operand(rest: &mut &[&str]) -> Result<TagExpression, TagExpressionError> {
    match rest.split_off_first().copied() {
        Some("!") => Ok(TagExpression::Not(Box::new(operand(rest)?))),
        Some("(") => any(rest)
            .and_then(|inner| if take(rest, ")") { Ok(inner) } else { Err(TagExpressionError::OpenParenthesis) }),
        Some(operator) if operator.starts_with(OPERATORS) => Err(TagExpressionError::MissingTag(operator.to_owned())),
        Some(tag) => Ok(TagExpression::Tag(tag.to_owned())),
        None => Err(TagExpressionError::EndsEarly),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn and_binds_tighter_than_or() {
        let tags = ["a".to_owned(), "é".to_owned()];
        let table = [
            ("a", true),
            ("!a", false),
            ("b & c | é", true),
            ("b & (c | é)", false),
            ("b,a", true),
            ("a and not b", true),
            ("a&&!é", false),
        ];
        for (text, expected) in table {
            assert_eq!(TagExpression::parse(text).unwrap().matches(&tags), expected, "{text}");
        }
    }

    #[test]
    fn refuses_what_is_not_an_expression() {
        for text in ["", "a b", "a &", "(a", "a)", "& a"] {
            assert!(TagExpression::parse(text).is_err(), "{text}");
        }
    }
}
