//! Which files of a crate call methods that an `impl` block declares away from its type. No import shows those.
//!
//! Types are not inferred. A call is matched by the method's name, and by whether it is given a thread, which tells
//! `class.load(thread)` from `counter.load(Relaxed)`.

use std::collections::BTreeSet;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::imports::{self, Graph, is_word};

/// What the runtime calls a `&Thread`.
const THREAD_NAMES: [&str; 6] = ["thread", "reader", "writer", "parent", "notifier", "stopped"];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Signature {
    name: String,
    has_thread: bool,
}

#[derive(Default)]
struct Source {
    /// Each with whether it is seen outside its folder.
    types: Vec<(String, bool)>,
    /// Those that other files can call, each with its type.
    methods: Vec<(String, Signature)>,
    /// A call through a path has its type.
    calls: BTreeSet<(Option<String>, Signature)>,
}

pub fn add_to(graph: &mut Graph, sources: &Path) {
    let mut files = Vec::new();
    for (module, tokens) in imports::read_crate(sources) {
        let mut source = Source::default();
        source.scan(tokens, None);
        files.push((module, source));
    }
    for (module, source) in &files {
        for (owner, signature) in &source.methods {
            let homes = files.iter().flat_map(|(home, it)| it.types.iter().map(move |declared| (home, declared)));
            let homes: Vec<_> = homes.filter(|(_, (name, _))| name == owner).collect();
            if homes.iter().any(|(home, _)| *home == module) {
                continue;
            }
            for (caller, other) in files.iter().filter(|(caller, _)| caller != module) {
                let sees_type = homes
                    .iter()
                    .any(|(home, (_, is_public))| *is_public || caller.starts_with(&home[..home.len() - 1]));
                let is_call = |(path, called): &(Option<String>, Signature)| match path {
                    Some(path) => path == owner && called.name == signature.name,
                    None => called == signature,
                };
                if sees_type && other.calls.iter().any(is_call) {
                    graph.get_mut(&caller.join("/")).unwrap().insert(module.join("/"));
                }
            }
        }
    }
}

fn is_parenthesized(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis)
}

/// The last word of the first argument.
fn first_argument(arguments: &TokenTree) -> Option<TokenTree> {
    let TokenTree::Group(group) = arguments else { return None };
    group.stream().into_iter().take_while(|token| !is_word(Some(token), ",")).last()
}

impl Source {
    /// `owner` is the type of the inherent `impl` block around these tokens.
    fn scan(&mut self, stream: TokenStream, owner: Option<&str>) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let is_thread = |token: Option<&TokenTree>| {
            THREAD_NAMES.iter().any(|name| is_word(token, name)) || is_word(token, "self") && owner == Some("Thread")
        };
        let mut next_owner = None;
        for (index, token) in tokens.iter().enumerate() {
            let (before, after) = (|distance| tokens.get(index.wrapping_sub(distance)), &tokens[index + 1..]);
            // What stands between the end of the previous item and this token.
            let modifiers = || {
                let is_end = |token: &TokenTree| is_word(Some(token), ";") || token.to_string().starts_with('{');
                tokens[..index].iter().rev().take_while(move |token| !is_end(token)).map(ToString::to_string)
            };
            match token {
                TokenTree::Group(_) if is_word(before(1), "tests") => {}
                TokenTree::Group(group) => self.scan(group.stream(), next_owner.take().as_deref().or(owner)),
                _ if is_word(Some(token), "struct") || is_word(Some(token), "enum") => {
                    self.types.push((after[0].to_string(), modifiers().all(|word| word != "(super)")));
                }
                _ if is_word(Some(token), "impl") && modifiers().all(|word| word == "#" || word.starts_with('[')) => {
                    next_owner = inherent_type(after);
                }
                _ if is_word(before(1), "fn") => {
                    if let Some(owner) = owner
                        && let Some(parameters) = after.iter().find(|token| is_parenthesized(token))
                        && modifiers().any(|word| word == "pub")
                    {
                        let has_thread = owner == "Thread" || parameters.to_string().contains("Thread");
                        self.methods.push((owner.into(), Signature { name: token.to_string(), has_thread }));
                    }
                }
                TokenTree::Ident(name) if is_word(before(1), ":") && is_word(before(2), ":") => {
                    let path = before(3).map(ToString::to_string).unwrap_or_default();
                    self.calls.insert((Some(path), Signature { name: name.to_string(), has_thread: false }));
                }
                TokenTree::Ident(name) if is_word(before(1), ".") && after.first().is_some_and(is_parenthesized) => {
                    let has_thread = is_thread(before(2)) || is_thread(first_argument(&after[0]).as_ref());
                    self.calls.insert((None, Signature { name: name.to_string(), has_thread }));
                }
                _ => {}
            }
        }
    }
}

/// `header` follows the word `impl`. `None` for a trait's implementation.
fn inherent_type(header: &[TokenTree]) -> Option<String> {
    let (mut depth, mut words) = (0, Vec::new());
    for token in header.iter().take_while(|token| !matches!(token, TokenTree::Group(_))) {
        match token.to_string().as_str() {
            "<" => depth += 1,
            ">" => depth -= 1,
            word if depth == 0 => words.push(word.to_owned()),
            _ => {}
        }
    }
    if words.iter().any(|word| word == "for") { None } else { words.pop() }
}
