//! Finds where a Java file's declarations and statements begin, from its brackets and a few keywords.
//!
//! It need not be right about every file: javac refuses a mutant that it has misled.

use std::ops::Range;

use super::tokens::Token;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    File,
    Members,
    Statements,
    /// Of a `switch`. The blocks inside it have statements again.
    Cases,
    /// An array's or an annotation's values.
    Values,
}

/// What stands between two braces.
pub struct Scope {
    pub kind: Kind,
    /// How many braces are around it.
    pub depth: usize,
    /// Ranges of tokens, in order.
    pub items: Vec<Range<usize>>,
}

struct Open {
    scope: Scope,
    /// The tokens of the parentheses that are open, and of the last that was closed.
    parentheses: Vec<usize>,
    last_parenthesis: usize,
    awaits_item: bool,
    awaits_members: bool,
    unfinished_dos: usize,
}

impl Open {
    fn new(kind: Kind, depth: usize) -> Open {
        let (scope, parentheses) = (Scope { kind, depth, items: Vec::new() }, Vec::new());
        Open { scope, parentheses, last_parenthesis: 0, awaits_item: true, awaits_members: false, unfinished_dos: 0 }
    }

    fn end_item(&mut self, at: usize) {
        if let Some(item) = self.scope.items.last_mut() {
            item.end = at;
        }
    }

    fn begins_item(&mut self, token: &Token) -> bool {
        if !std::mem::take(&mut self.awaits_item) || !self.parentheses.is_empty() {
            return false;
        }
        if token.text == "while" && self.unfinished_dos > 0 {
            self.unfinished_dos -= 1;
            return false;
        }
        let goes_on = ["else", "catch", "finally", "instanceof"].contains(&token.text);
        token.is_word() && !goes_on || ["{", "@"].contains(&token.text)
    }

    /// Of the brace at that token.
    fn kind_at(&mut self, tokens: &[Token], at: usize) -> Kind {
        if self.parentheses.is_empty() && std::mem::take(&mut self.awaits_members) {
            return Kind::Members;
        }
        match tokens[..at].last().map_or("", |token| token.text) {
            ")" => {
                let mut before = tokens[..self.last_parenthesis].iter().rev().peekable();
                if before.peek().is_some_and(|token| token.text == "switch") {
                    return Kind::Cases;
                }
                let mut name = before.take_while(|token| token.is_word() || ".<>,?[]".contains(token.text));
                if name.any(|token| token.text == "new") { Kind::Members } else { Kind::Statements }
            }
            "]" | "=" | "(" | "," | "default" => Kind::Values,
            _ if self.scope.kind == Kind::Values => Kind::Values,
            _ => Kind::Statements,
        }
    }
}

/// Inner scopes come first, and the file last. None if the braces do not match.
pub fn scopes(tokens: &[Token]) -> Option<Vec<Scope>> {
    let (mut closed, mut open) = (Vec::new(), vec![Open::new(Kind::File, 0)]);
    for (at, token) in tokens.iter().enumerate() {
        let depth = open.len();
        let inner = open.last_mut()?;
        if inner.begins_item(token) {
            inner.end_item(at);
            inner.scope.items.push(at..tokens.len());
        }
        match token.text {
            "(" => inner.parentheses.push(at),
            ")" => inner.last_parenthesis = inner.parentheses.pop()?,
            ";" => inner.awaits_item = true,
            "do" => inner.unfinished_dos += 1,
            "class" | "interface" | "enum" if at == 0 || tokens[at - 1].text != "." => inner.awaits_members = true,
            "record" if tokens.get(at + 1).is_some_and(Token::is_word) => inner.awaits_members = true,
            "{" => {
                let kind = inner.kind_at(tokens, at);
                open.push(Open::new(kind, depth));
            }
            "}" => {
                inner.end_item(at);
                let scope = open.pop()?.scope;
                open.last_mut()?.awaits_item = scope.kind != Kind::Values;
                closed.push(scope);
            }
            _ => {}
        }
    }
    closed.push(open.pop().filter(|_| open.is_empty())?.scope);
    Some(closed)
}

/// Whether the statement is an assignment or a call, which can be put in a block without hiding a name.
pub fn is_expression_statement(tokens: &[Token]) -> bool {
    const KEYWORDS: [&str; 15] = [
        "if",
        "for",
        "while",
        "do",
        "switch",
        "try",
        "synchronized",
        "return",
        "throw",
        "break",
        "continue",
        "yield",
        "assert",
        "case",
        "default",
    ];
    let name = tokens.iter().take_while(|token| token.is_word() || token.text == ".").count();
    let is_one_name = tokens[..name].windows(2).all(|pair| pair[0].is_word() != pair[1].is_word());
    let next = Vec::from_iter(tokens[name..].iter().take(2).map(|token| token.text));
    let is_operation = matches!(next[..], ["=" | "(" | "+" | "-" | "*" | "^" | "|" | "&", _])
        || matches!(next[..], ["[", index] if index != "]");
    name > 0 && is_one_name && is_operation && !KEYWORDS.contains(&tokens[0].text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_are_found_in_methods_and_nowhere_else() {
        let text = r#"class A { int[] t = {1, 2}; enum E { X, Y } void m() throws E {
            a = "};"; do { b(); } while (c); if (d) e(); else { int f; } // g();
            for (;;) h(new I<J>() { int k; }, () -> { l[0]++; }); switch (n) { case 1: o(); } } }"#;
        let (tokens, _) = super::super::tokens::cut(text);
        let scopes = scopes(&tokens).unwrap().into_iter().filter(|scope| scope.kind == Kind::Statements);
        let mut found: Vec<_> = scopes.flat_map(|scope| scope.items).collect();
        found.sort_by_key(|item| item.start);
        let firsts = |items: &[Range<usize>]| Vec::from_iter(items.iter().map(|it| tokens[it.start].text)).join(" ");
        assert_eq!(firsts(&found), "a do b if int for l switch");
        found.retain(|item| is_expression_statement(&tokens[item.clone()]));
        assert_eq!(firsts(&found), "a b l");
    }
}
