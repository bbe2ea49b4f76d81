//! HotSpot's method patterns: `a/b/C.m(I)V` or `a.b.C::m(I)V`, with `*` at either end of a name.

use std::fmt;

/// What may stand between the parts of a command.
pub const SEPARATORS: [char; 3] = [',', ' ', '\t'];

#[derive(Clone, Debug)]
pub struct MethodPattern {
    class: NamePattern,
    method: NamePattern,
    /// The start of the descriptor.
    descriptor: String,
}

impl MethodPattern {
    /// Also returns what follows the pattern.
    pub fn parse(text: &str) -> Result<(MethodPattern, &str), String> {
        let (first, rest) = next_name(text);
        let (class, (method, rest)) = match (first.split_once("::"), first.split_once('.')) {
            (Some(_), _) if first.contains('/') => return Err("Method pattern uses '/' together with '::'".into()),
            (Some((class, method)), _) | (None, Some((class, method))) => (class, (method, rest)),
            (None, None) => (first, next_name(rest)),
        };
        if method.contains('.') {
            return Err("Method pattern uses multiple '.' in pattern".into());
        }
        let (descriptor, rest) = match rest.trim_start_matches(SEPARATORS) {
            rest if rest.starts_with('(') => rest.split_once(SEPARATORS).unwrap_or((rest, "")),
            rest => ("", rest),
        };
        Ok((MethodPattern::new(class, method, descriptor)?, rest))
    }

    /// An entry of `-XX:CompileOnly`, where the class or the method may be left out.
    pub fn parse_abbreviated(text: &str) -> Result<MethodPattern, String> {
        let (names, descriptor) = next_name(text);
        let by_dot = || names.split_once('.').filter(|(_, method)| !method.contains('.'));
        let (class, method) = names.split_once("::").or_else(by_dot).unwrap_or((names, ""));
        let [class, method] = [class, method].map(|name| if name.is_empty() { "*" } else { name });
        MethodPattern::new(class, method, descriptor)
    }

    fn new(class: &str, method: &str, descriptor: &str) -> Result<MethodPattern, String> {
        if descriptor.contains('*') {
            return Err("Wildcard * not allowed in signature".into());
        }
        if method.contains(['<', '>']) && !matches!(method.trim_matches('*'), "<init>" | "<clinit>") {
            return Err("Chars '<' and '>' only allowed in <init> and <clinit>".into());
        }
        let (class, method) = (NamePattern::new(class.replace('.', "/"))?, NamePattern::new(method.into())?);
        Ok(MethodPattern { class, method, descriptor: descriptor.replace('.', "/") })
    }

    pub fn matches(&self, class: &str, method: &str, descriptor: &str) -> bool {
        self.class.matches(class) && self.method.matches(method) && descriptor.starts_with(&self.descriptor)
    }
}

impl fmt::Display for MethodPattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}.{}{}", self.class.0, self.method.0, self.descriptor)
    }
}

fn next_name(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(SEPARATORS);
    text.split_at(text.find(|it| it == '(' || SEPARATORS.contains(&it)).unwrap_or(text.len()))
}

#[derive(Clone, Debug)]
struct NamePattern(String);

impl NamePattern {
    fn new(text: String) -> Result<NamePattern, String> {
        if text.is_empty() || text.contains(':') {
            Err("Could not parse method pattern".into())
        } else if text.trim_matches('*').contains('*') {
            Err("Embedded * not allowed".into())
        } else {
            Ok(NamePattern(text))
        }
    }

    fn matches(&self, name: &str) -> bool {
        let fixed = self.0.trim_matches('*');
        match (self.0.starts_with('*'), self.0.ends_with('*')) {
            (true, true) => name.contains(fixed),
            (true, false) => name.ends_with(fixed),
            (false, true) => name.starts_with(fixed),
            (false, false) => name == fixed,
        }
    }
}
