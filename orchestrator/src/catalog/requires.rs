//! `requires` expressions, in the grammar of jtreg's `@requires`.
//!
//! Every value is a string. Loosest first, the operators are `|`, `&`, `== != ~=`, `< <= > >=`, `+ -`, `* / %` and `!`.
//! `&` and `|` stop at a left side that decides, so `x == null | x > 1` is sound. Between double quotes, a backslash
//! escapes as in Java.

use super::ConditionError;
use super::properties::Properties;

/// Bounds the recursion of parsing and evaluation.
pub const MAX_TOKENS: usize = 500;

const LEVELS: [&[&str]; 6] =
    [&["|"], &["&"], &["==", "!=", "~="], &["<=", ">=", "<", ">"], &["+", "-"], &["*", "/", "%"]];

#[derive(Debug)]
pub enum Expression {
    Literal(String),
    Name(String),
    Not(Box<Expression>),
    Binary(Box<Expression>, &'static str, Box<Expression>),
}

/// The value of a name, or why it has none.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Result<String, ConditionError>;

/// Checks the grammar and the names.
pub fn check(text: &str) -> Result<(), ConditionError> {
    let known = |name: &str| Properties::check_name(name);
    Expression::parse(text).and_then(|expression| expression.names().into_iter().try_for_each(known))
}

impl Expression {
    pub fn parse(text: &str) -> Result<Self, ConditionError> {
        let tokens = tokens(text)?;
        let mut rest = &tokens[..];
        let expression = binary(&mut rest, 0)?;
        rest.first().map_or(Ok(expression), |extra| Err(ConditionError::MissingOperator(extra.to_string())))
    }

    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Literal(_) => Vec::new(),
            Self::Name(name) => vec![name],
            Self::Not(inner) => inner.names(),
            Self::Binary(left, _, right) => [left.names(), right.names()].concat(),
        }
    }

    pub fn holds(&self, lookup: Lookup) -> Result<bool, ConditionError> {
        boolean(&self.value(lookup)?)
    }

    fn value(&self, lookup: Lookup) -> Result<String, ConditionError> {
        match self {
            Self::Literal(text) => Ok(text.clone()),
            Self::Name(name) => lookup(name),
            Self::Not(inner) => Ok((!inner.holds(lookup)?).to_string()),
            Self::Binary(left, "|", right) => Ok((left.holds(lookup)? || right.holds(lookup)?).to_string()),
            Self::Binary(left, "&", right) => Ok((left.holds(lookup)? && right.holds(lookup)?).to_string()),
            Self::Binary(left, operator, right) => apply(&left.value(lookup)?, operator, &right.value(lookup)?),
        }
    }
}

fn apply(left: &str, operator: &str, right: &str) -> Result<String, ConditionError> {
    let truth = match operator {
        "==" => left.eq_ignore_ascii_case(right),
        "!=" => !left.eq_ignore_ascii_case(right),
        "~=" => matches(left, right)?,
        "<" => number(left)? < number(right)?,
        "<=" => number(left)? <= number(right)?,
        ">" => number(left)? > number(right)?,
        ">=" => number(left)? >= number(right)?,
        _ => return arithmetic(number(left)?, operator, number(right)?),
    };
    Ok(truth.to_string())
}

/// As Java's `String.matches`: the whole text, by a pattern that may look around and refer back.
fn matches(text: &str, pattern: &str) -> Result<bool, ConditionError> {
    let whole = fancy_regex::Regex::new(&format!("^(?:{pattern})$"));
    whole.and_then(|whole| whole.is_match(text)).map_err(|_| ConditionError::NotAPattern(pattern.to_owned()))
}

fn arithmetic(left: i64, operator: &str, right: i64) -> Result<String, ConditionError> {
    let result = match operator {
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        _ => left.checked_rem(right),
    };
    result.map(|value| value.to_string()).ok_or_else(|| ConditionError::Undefined {
        left,
        operator: operator.to_owned(),
        right,
    })
}

fn boolean(text: &str) -> Result<bool, ConditionError> {
    text.to_ascii_lowercase().parse().map_err(|_| ConditionError::NotABoolean(text.to_owned()))
}

fn number(text: &str) -> Result<i64, ConditionError> {
    let with_suffix = || crate::units::parse_bytes(text).ok().and_then(|bytes| i64::try_from(bytes).ok());
    text.parse().ok().or_else(with_suffix).ok_or_else(|| ConditionError::NotANumber(text.to_owned()))
}

fn tokens(text: &str) -> Result<Vec<&str>, ConditionError> {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '$');
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        if rest.starts_with("&&") || rest.starts_with("||") {
            return Err(ConditionError::Doubled(first));
        }
        let mut operators = LEVELS.iter().copied().flatten().chain(&["!", "(", ")"]);
        let length = match operators.find(|operator| rest.starts_with(**operator)) {
            Some(operator) => operator.len(),
            None if first == '"' || first == '\'' => string(rest)?.1,
            None if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            None if first == '=' => return Err(ConditionError::SingleEquals),
            None => return Err(ConditionError::Unexpected(first)),
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    if tokens.len() > MAX_TOKENS { Err(ConditionError::TooLong) } else { Ok(tokens) }
}

/// The value and the length of the string that `text` starts with. A backslash that escapes nothing stands for itself.
fn string(text: &str) -> Result<(String, usize), ConditionError> {
    const ESCAPES: [(char, char); 8] =
        [('b', '\x08'), ('f', '\x0c'), ('n', '\n'), ('r', '\r'), ('t', '\t'), ('\\', '\\'), ('\'', '\''), ('"', '"')];
    let (mut value, mut characters) = (String::new(), text.char_indices().skip(1).peekable());
    while let Some((at, character)) = characters.next() {
        if text.starts_with(character) {
            return Ok((value, at + 1));
        }
        let next = characters.peek().map(|&(_, next)| next);
        match ESCAPES.iter().find(|(letter, _)| Some(*letter) == next) {
            Some(&(_, escaped)) if character == '\\' && text.starts_with('"') => {
                value.push(escaped);
                characters.next();
            }
            _ => value.push(character),
        }
    }
    Err(ConditionError::OpenQuote)
}

fn binary(rest: &mut &[&str], level: usize) -> Result<Expression, ConditionError> {
    let Some(operators) = LEVELS.get(level) else { return operand(rest) };
    let mut left = binary(rest, level + 1)?;
    while let Some(operator) = operators.iter().find(|&operator| rest.first() == Some(operator)) {
        rest.split_off_first();
        left = Expression::Binary(Box::new(left), operator, Box::new(binary(rest, level + 1)?));
    }
    Ok(left)
}

fn operand(rest: &mut &[&str]) -> Result<Expression, ConditionError> {
    match *rest.split_off_first().ok_or(ConditionError::EndsEarly)? {
        "!" => Ok(Expression::Not(Box::new(operand(rest)?))),
        "(" => {
            let inner = binary(rest, 0)?;
            if rest.split_off_first() == Some(&")") { Ok(inner) } else { Err(ConditionError::OpenParenthesis) }
        }
        word if word == "null" || boolean(word).is_ok() => Ok(Expression::Literal(word.to_owned())),
        quoted if quoted.starts_with(['"', '\'']) => Ok(Expression::Literal(string(quoted)?.0)),
        digits if digits.starts_with(|c: char| c.is_ascii_digit()) => {
            Ok(Expression::Literal(number(digits)?.to_string()))
        }
        name if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => Ok(Expression::Name(name.to_owned())),
        other => Err(ConditionError::MissingValue(other.to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(text: &str) -> Result<bool, ConditionError> {
        let lookup = |name: &str| match name {
            "mode" => Ok("Xint".to_owned()),
            "memory" => Ok((2u64 << 30).to_string()),
            _ => Ok("null".to_owned()),
        };
        Expression::parse(text)?.holds(&lookup)
    }

    #[test]
    fn follows_jtregs_grammar() {
        let truths = [
            r#"mode == "xint""#,
            r#"mode ~= "X.*" & !(mode ~= "in")"#,
            r#"unset == null & unset == "null""#,
            "memory >= 2g & memory < 2049M & memory == 2G",
            r#""6.1" ~= "[0-9]+\\..*" & !("61" ~= "[0-9]+\\..*") & "6.1" ~= "\d\.\d""#,
            r#""a\"b\\" == 'a"b\' & "\t" ~= "\\s""#,
            r#"mode ~= "(?!Xcomp).*" & !(mode ~= "(?i)(?!xint).*")"#,
            "TRUE | false & False",
            "(unset == null | unset > 1) & !(unset != null & unset > 1)",
            "1 + 2 * 3 == 7 & 10 - 4 - 3 == 3 & 7 % 4 == 3 & 1 - 2 < 0",
        ];
        for text in truths {
            assert!(evaluate(text).unwrap(), "{text}");
            assert!(!evaluate(&format!("!({text})")).unwrap(), "{text}");
        }
    }

    #[test]
    fn names_each_mistake() {
        let table = [
            ("a && b", "write `&`"),
            ("a = 1", "write `==`"),
            ("mode", "true or false"),
            ("mode > 1", "a number"),
            ("1 / 0 == 1", "no value"),
            ("(true", "not closed"),
            ("true true", "an operator"),
        ];
        for (text, cause) in table {
            assert!(evaluate(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
