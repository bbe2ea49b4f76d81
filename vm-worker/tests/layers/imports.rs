//! Which files of a crate name which others' items. A re-export leads to the file that has the item.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A module's path below the crate's root, or a path as the source spells it.
pub type Segments = Vec<String>;

/// For each file, those that it depends on. `memory/roots` is `memory/roots.rs`, and `memory` is `memory/mod.rs`.
pub type Graph = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Source {
    /// The paths of its `use` items.
    imports: Vec<Segments>,
    reexports: Vec<Segments>,
    /// The other paths of two segments or more, those in macros too.
    mentions: Vec<Segments>,
    macros: Vec<String>,
}

enum Target {
    Module(Segments),
    /// With the module that has it.
    Item(Segments),
}

/// The tokens of each file, by its module.
pub fn read_crate(sources: &Path) -> BTreeMap<Segments, TokenStream> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(sources) {
        let path = entry.unwrap().into_path();
        let Some(name) = path.strip_prefix(sources).unwrap().to_str().unwrap().strip_suffix(".rs") else { continue };
        let module: Segments =
            name.split('/').filter(|part| !["mod", "lib"].contains(part)).map(String::from).collect();
        files.insert(module, fs::read_to_string(&path).unwrap().parse().unwrap());
    }
    files
}

pub fn of_crate(sources: &Path) -> Graph {
    let mut files = BTreeMap::new();
    for (module, tokens) in read_crate(sources) {
        let mut source = Source::default();
        source.scan(tokens, 0);
        files.insert(module, source);
    }
    let macros: BTreeSet<&String> = files.values().flat_map(|source| &source.macros).collect();
    let is_macro = |path: &Segments| path.last().is_some_and(|name| macros.contains(name));
    let dependencies = |module: &Segments, source: &Source| {
        let holders =
            source.imports.iter().chain(&source.mentions).filter_map(|path| match resolve(&files, module, path)? {
                // An exported macro is named at the crate's root, wherever it is declared.
                Target::Item(holder) if holder != *module && !(holder.is_empty() && is_macro(path)) => {
                    Some(holder.join("/"))
                }
                _ => None,
            });
        holders.collect()
    };
    files.iter().map(|(module, source)| (module.join("/"), dependencies(module, source))).collect()
}

/// `None` for what is not this crate's.
fn resolve(files: &BTreeMap<Segments, Source>, from: &Segments, path: &[String]) -> Option<Target> {
    let mut module = from.clone();
    for (position, segment) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(segment)].concat();
        let source = &files[&module];
        let mut imports = source.imports.iter().chain(&source.reexports);
        match segment.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if files.contains_key(&child) => module = child,
            _ if let Some(import) = imports.find(|import| import.len() > 1 && import.last() == Some(segment)) => {
                // `use x::x` must not lead back to itself.
                if import[0] == *segment {
                    return None;
                }
                match resolve(files, &module, import)? {
                    Target::Module(found) => module = found,
                    item => return Some(item),
                }
            }
            _ => return (position > 0).then_some(Target::Item(module)),
        }
    }
    Some(Target::Module(module))
}

pub fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    token.is_some_and(|token| !matches!(token, TokenTree::Group(_)) && token.to_string() == word)
}

/// Takes one path, or all those of a tree such as `a::{b, c::{self, d}}`.
fn take_paths(tokens: &mut &[TokenTree]) -> Vec<Segments> {
    let mut stem = Vec::new();
    while let Some(token) = tokens.split_off_first() {
        if let TokenTree::Group(group) = token {
            let inner: Vec<TokenTree> = group.stream().into_iter().collect();
            let branches = inner.split(|token| is_word(Some(token), ",")).filter(|branch| !branch.is_empty());
            let leaves = branches.flat_map(|mut branch| take_paths(&mut branch));
            return leaves.map(|leaf| stem.iter().cloned().chain(leaf).filter(|it| it != "self").collect()).collect();
        }
        stem.push(token.to_string());
        if !is_word(tokens.first(), ":") || !is_word(tokens.get(1), ":") {
            break;
        }
        *tokens = &tokens[2..];
    }
    vec![stem]
}

impl Source {
    /// `depth` counts the modules that are written out in the file around these tokens.
    fn scan(&mut self, stream: TokenStream, depth: usize) {
        let all: Vec<TokenTree> = stream.into_iter().collect();
        let (mut tokens, mut is_public) = (&all[..], false);
        let from_file = |mut path: Segments| {
            path.drain(..path.iter().take(depth).take_while(|segment| *segment == "super").count());
            path
        };
        loop {
            match tokens {
                [] => return,
                [keyword, name, TokenTree::Group(body), rest @ ..] if is_word(Some(keyword), "mod") => {
                    if !is_word(Some(name), "tests") {
                        self.scan(body.stream(), depth + 1);
                    }
                    tokens = rest;
                }
                [keyword, rest @ ..] if is_word(Some(keyword), "pub") => {
                    let is_restricted =
                        matches!(rest, [TokenTree::Group(it), ..] if it.delimiter() == Delimiter::Parenthesis);
                    (tokens, is_public) = (&rest[usize::from(is_restricted)..], true);
                    continue;
                }
                [keyword, rest @ ..] if is_word(Some(keyword), "use") => {
                    tokens = rest;
                    let list = if is_public { &mut self.reexports } else { &mut self.imports };
                    list.extend(take_paths(&mut tokens).into_iter().map(from_file));
                }
                [keyword, _, name, rest @ ..] if is_word(Some(keyword), "macro_rules") => {
                    self.macros.push(name.to_string());
                    tokens = rest;
                }
                [TokenTree::Group(group), rest @ ..] => {
                    self.scan(group.stream(), depth);
                    tokens = rest;
                }
                _ => self
                    .mentions
                    .extend(take_paths(&mut tokens).into_iter().filter(|path| path.len() > 1).map(from_file)),
            }
            is_public = false;
        }
    }
}

fn reachable<'a>(graph: &'a Graph, start: &'a String) -> BTreeSet<&'a String> {
    let (mut seen, mut unvisited) = (BTreeSet::new(), vec![start]);
    while let Some(file) = unvisited.pop() {
        unvisited.extend(graph[file].iter().filter(|&next| seen.insert(next)));
    }
    seen
}

/// The sets of files that all depend on each other.
pub fn cycles(graph: &Graph) -> BTreeSet<Vec<&String>> {
    let reach: BTreeMap<_, _> = graph.keys().map(|file| (file, reachable(graph, file))).collect();
    let around = |file| reach[file].iter().copied().filter(|other| reach[other].contains(file)).collect::<Vec<_>>();
    graph.keys().map(around).filter(|cycle| !cycle.is_empty()).collect()
}
