//! Reads the grammar's files. They are part of the program, so a mistake in one is a panic.

use std::sync::Arc;

use super::template::{Tables, choices};
use super::{Declaration, Grammar, Hole, Language, Needs, Piece, Rule, Sort, SortFacts, Treatment};

#[derive(Clone, Default)]
struct Section {
    needs: Needs,
    excludes: Vec<String>,
    cost: u64,
}

/// A rule may name a sort that is declared further down, so its text is cut up last.
struct Draft {
    sort: String,
    weight: f64,
    text: String,
    section: Section,
}

struct Parser {
    grammar: Grammar,
    tables: Tables,
    section: Section,
    drafts: Vec<Draft>,
    /// Texts that need a release of Java.
    newer: Vec<(String, u32)>,
}

impl Grammar {
    pub(super) fn parse(language: Language, files: &[&str]) -> Grammar {
        let (sorts, features, stored, rules, helpers, members, imports, intrinsics) = Default::default();
        let grammar = Grammar { language, sorts, features, stored, rules, helpers, members, imports, intrinsics };
        let (tables, section, drafts, newer) = Default::default();
        let mut parser = Parser { grammar, tables, section, drafts, newer };
        let lines = files.iter().flat_map(|file| file.lines());
        let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
        while let Some(line) = lines.next() {
            let mut entry = line.to_owned();
            while let Some(more) = lines.next_if(|line| line.starts_with(' ')) {
                entry.extend(["\n", &more[4..]]);
            }
            parser.read(&entry);
        }
        let Parser { mut grammar, drafts, newer, .. } = parser;
        for Draft { sort, weight, text, section: Section { mut needs, excludes, cost } } in drafts {
            let releases = newer.iter().filter(|(mark, _)| text.contains(mark)).map(|&(_, release)| release);
            needs.since = releases.fold(needs.since, u32::max);
            let rule = Rule { weight, cost, needs, excludes, ..grammar.rule(&sort, &text) };
            grammar.rules.push(Arc::new(rule));
        }
        grammar
    }

    /// One that needs nothing, of weight and cost 1. `$class` and `$throws` stay in the text, for the printer.
    pub fn rule(&self, sort: &str, text: &str) -> Rule {
        let (mut pieces, mut holes) = (Vec::new(), Vec::new());
        let mut parts = text.split('$');
        let mut plain = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (mark, rest) = part.split_at(usize::from(part.starts_with(['=', '&', '+', '@'])));
            let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(rest.len()));
            let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
            if ["class", "throws"].contains(&name) {
                plain.extend(["$", part]);
                continue;
            }
            let index = self.repeated(&holes, mark, name, digits).unwrap_or_else(|| {
                holes.push(self.hole(mark, name, digits));
                holes.len() - 1
            });
            pieces.extend([Piece::Text(std::mem::replace(&mut plain, after.to_owned())), Piece::Hole(index)]);
        }
        pieces.push(Piece::Text(plain));
        let needs_loop = text.ends_with("break;") || text.ends_with("continue;");
        let (needs, excludes) = Default::default();
        Rule { sort: self.sort(sort), weight: 1.0, cost: 1, needs, excludes, pieces, holes, needs_loop }
    }

    /// The earlier hole that this names again.
    fn repeated(&self, holes: &[Hole], mark: &str, name: &str, digits: &str) -> Option<usize> {
        match (mark, name) {
            ("@", "") => holes.iter().position(|hole| matches!(hole, Hole::Bind(_))),
            ("@", _) => holes.iter().position(|&hole| hole == Hole::Bind(self.sort(name))),
            ("", "") => digits.parse::<usize>().ok().map(|number| number - 1),
            _ => None,
        }
    }

    fn hole(&self, mark: &str, name: &str, digits: &str) -> Hole {
        match (mark, name, digits.parse()) {
            ("@", ..) => Hole::Bind(self.sort(name)),
            ("+", ..) => Hole::Declare(self.sort(name)),
            ("=" | "&", ..) => Hole::Variable { sort: self.sort(name), is_assigned: mark == "=" },
            (_, "block", _) => Hole::Block { sort: self.sort("stmt"), trips: 1 },
            (_, "loop", Ok(trips)) => Hole::Block { sort: self.sort("stmt"), trips },
            (_, _, Ok(trips)) => Hole::Block { sort: self.sort(name), trips },
            (_, "result", _) => Hole::Result,
            (_, "leaf", _) => Hole::Leaf,
            (_, "task", _) => Hole::Task,
            (_, "anyint", _) => Hole::Number { bits: 32 },
            (_, "anylong", _) => Hole::Number { bits: 64 },
            _ => Hole::Term(self.sort(name)),
        }
    }
}

impl Section {
    fn parse(words: &str, cost: &str) -> Section {
        let mut section = Section { cost: number(cost), ..Section::default() };
        for word in words.split_whitespace() {
            if let Some(release) = word.strip_prefix(">=") {
                section.needs.since = number(release);
            } else if let Some(release) = word.strip_prefix('<') {
                section.needs.before = Some(number(release));
            } else if let Some(feature) = word.strip_prefix('!') {
                section.excludes.push(feature.to_owned());
            } else {
                section.needs.features.push(word.to_owned());
            }
        }
        section
    }
}

impl Parser {
    fn read(&mut self, entry: &str) {
        if let Some((words, cost)) = entry.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
            self.section = Section::parse(words, cost);
        } else if let Some((head, text)) = entry.strip_prefix("table ").and_then(|rest| rest.split_once(':')) {
            let words: Vec<_> = head.split(' ').collect();
            self.tables.add(words[0], &words[1..], text);
        } else {
            for (entry, share) in self.tables.expand(entry) {
                match entry.split_once(": ").filter(|_| !entry.starts_with("sort ")) {
                    Some((head, text)) => self.read_text(head, text, share),
                    None => self.read_words(&entry),
                }
            }
        }
    }

    fn read_words(&mut self, entry: &str) {
        let grammar = &mut self.grammar;
        match Vec::from_iter(entry.splitn(5, ' '))[..] {
            ["feature", name, percent] => grammar.features.push((name.to_owned(), number(percent))),
            ["fields", sort, count] => {
                let sort: Sort = grammar.sort(sort);
                grammar.stored.extend(std::iter::repeat_n(sort, number(count)));
            }
            ["sort", name, type_name, percent, ref simplest @ ..] => {
                assert!(grammar.find(name).is_none(), "two sorts are called `{name}`");
                grammar.sorts.push(SortFacts {
                    name: name.to_owned(),
                    type_name: type_name.to_owned(),
                    variable_percent: number(percent),
                    simplest: simplest.first().map(|&text| text.to_owned()),
                    needs: self.section.needs.clone(),
                });
            }
            _ => panic!("the grammar has no such line: {entry}"),
        }
    }

    fn read_text(&mut self, head: &str, text: &str, share: f64) {
        let grammar = &mut self.grammar;
        let declaration = |name: &str, beside: Option<&str>| Declaration {
            name: name.to_owned(),
            beside: beside.map(str::to_owned),
            text: text.to_owned(),
        };
        let treated = |treatment| text.split_whitespace().map(move |pattern| (pattern.to_owned(), treatment));
        match Vec::from_iter(head.split(' '))[..] {
            ["since", release] => self.newer.extend(choices(text).into_iter().map(|mark| (mark, number(release)))),
            ["helper", name] => grammar.helpers.push(declaration(name, None)),
            ["helper", name, "beside", word] => grammar.helpers.push(declaration(name, Some(word))),
            ["member", name] => grammar.members.push(declaration(name, None)),
            ["import", ref names @ ..] => grammar.imports.extend(names.iter().map(|name| declaration(name, None))),
            ["covered"] => grammar.intrinsics.extend(treated(Treatment::Covered)),
            ["open"] => grammar.intrinsics.extend(treated(Treatment::Open)),
            ["partial"] => grammar.intrinsics.extend(treated(Treatment::Partial)),
            [sort, weight] => {
                let texts = choices(text);
                let weight = number::<f64>(weight) * share / texts.len() as f64;
                let draft = |text| Draft { sort: sort.to_owned(), weight, text, section: self.section.clone() };
                self.drafts.extend(texts.into_iter().map(draft));
            }
            _ => panic!("the grammar has no such line: {head}"),
        }
    }
}

fn number<T: std::str::FromStr>(text: &str) -> T {
    text.parse().unwrap_or_else(|_| panic!("`{text}` in the grammar is not a number"))
}
