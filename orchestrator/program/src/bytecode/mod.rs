//! Writes a tree as a class file, by way of assembly text that also serves as its listing.

mod assemble;
mod pool;

use crate::grammar::{Hole, Language, Piece, Sort};
use crate::tree::{Form, Method, Term, Tree};

const MAIN: &str = include_str!("../../grammar/bytecode/main.txt");
const LAUNCHER: &str = include_str!("../../grammar/bytecode/launcher.txt");

/// Well below the 65,535 bytes that a class file allows a string.
const LONGEST_LITERAL: usize = 30_000;

pub fn class_file(tree: &Tree, class: &str) -> Vec<u8> {
    assemble::assemble(class, &format!("{}{}", listing(tree), MAIN.replace("$class", class)))
}

/// A Java class that defines the class file in a loader of its own, under the same name, and runs it.
pub fn launcher(tree: &Tree, class: &str) -> String {
    let encoded: String = class_file(tree, class).iter().map(|byte| format!("{byte:02x}")).collect();
    let starts = (0..encoded.len()).step_by(LONGEST_LITERAL);
    let literals = starts.map(|start| format!("\"{}\"", &encoded[start..encoded.len().min(start + LONGEST_LITERAL)]));
    let listing = Vec::from_iter(listing(tree).lines().map(|line| format!("    {line}"))).join("\n");
    LAUNCHER.replace("$listing", &listing).replace("$encoded", &Vec::from_iter(literals).join(", "))
}

fn listing(tree: &Tree) -> String {
    let (mut text, mut initializer) = (String::new(), String::new());
    for field in &tree.fields {
        let (name, sort) = (&field.variable.name, field.variable.sort);
        text += &format!("field {name} {}\n", sort.type_name());
        initializer += &format!("{} {}store {name}\n", code(&field.value), prefix(sort));
    }
    text += &method("method <clinit> V", &initializer, "return");
    text.extend(tree.methods.iter().map(method_text));
    text += &method("method play V", &code(&tree.round), "return");
    let is_used = |name: &str| text.split_whitespace().any(|word| word == name);
    let helpers = Language::Bytecode.grammar().helpers.iter().filter(|helper| is_used(&helper.name));
    helpers.flat_map(|helper| [&helper.text, "\n"]).collect::<String>() + &text
}

fn method_text(Method { name, is_synchronized, parameters, body, result, returns, .. }: &Method) -> String {
    let keyword = if *is_synchronized { "synchronized" } else { "method" };
    let parameters: String = parameters.iter().map(|it| format!(" {} {}", it.sort.type_name(), it.name)).collect();
    let header = format!("{keyword} {name} {}{parameters}", returns.type_name());
    method(&header, &code(body), &format!("{} {}return", code(result), prefix(*returns)))
}

fn method(header: &str, body: &str, last: &str) -> String {
    let lines = body.lines().chain([last]).filter(|line| !line.trim().is_empty());
    format!("{header}\n{}end\n", String::from_iter(lines.map(|line| format!("    {}\n", line.trim_end()))))
}

/// The letter that the sort's loads, stores and returns start with.
fn prefix(sort: Sort) -> char {
    match sort.type_name() {
        "I" => 'i',
        "J" => 'l',
        "F" => 'f',
        "D" => 'd',
        _ => 'a',
    }
}

fn code(term: &Term) -> String {
    match &term.form {
        Form::Simplest => term.sort.facts().simplest.clone().expect("only such a sort is simplified"),
        Form::Number(number) => number.to_string(),
        Form::Bind(name) => name.clone(),
        Form::Use(name) => format!("{}load {name}", prefix(term.sort)),
        Form::Call(name) => String::from_iter(term.parts.iter().map(|it| code(it) + " ")) + "invokestatic " + name,
        Form::Block => term.parts.iter().map(|statement| code(statement) + "\n").collect(),
        Form::Rule(rule) => {
            let mut text = String::new();
            for piece in &rule.pieces {
                match *piece {
                    Piece::Text(ref plain) if text.ends_with('\n') => text += plain.trim_start(),
                    Piece::Text(ref plain) => text += plain,
                    Piece::Hole(hole) => match (rule.holes[hole], &term.parts[hole]) {
                        (Hole::Variable { .. }, Term { form: Form::Use(name), .. }) => text += name,
                        (Hole::Block { .. }, block) => {
                            text += "\n";
                            text.extend(code(block).lines().flat_map(|line| ["    ", line, "\n"]));
                        }
                        (_, part) => text += &code(part),
                    },
                }
            }
            text
        }
    }
}
