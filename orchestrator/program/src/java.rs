//! Writes a tree as Java, with only the helpers, classes and members that it mentions.

use std::collections::HashSet;

use crate::VECTOR_MODULE;
use crate::grammar::{Declaration, Language, Piece};
use crate::tree::{Field, Form, Method, Role, Term, Tree};

const MAIN: &str = include_str!("../grammar/java/main.txt");
const INDENT: &str = "    ";

/// Each class, and what it extends.
const SUBCLASSES: [(&str, &str); 3] = [("B", "A"), ("C", "B"), ("D", "A")];

/// The classes, after the imports that they need.
pub fn file(classes: &str) -> String {
    let mut imports: Vec<_> = mentioned(&Language::Java.grammar().imports, &words_of(classes)).collect();
    imports.dedup();
    if imports.iter().any(|line| line.contains(VECTOR_MODULE)) {
        imports.insert(0, format!("// javac and java need --add-modules {VECTOR_MODULE}"));
    }
    let throws = if classes.contains(".invoke") { " throws Throwable" } else { "" };
    imports.iter().flat_map(|line| [line, "\n"]).collect::<String>() + &classes.replace("$throws", throws)
}

pub fn class(tree: &Tree) -> String {
    let statics = tree.methods.iter().filter(|method| !matches!(method.role, Role::Virtual(_)));
    let main = MAIN.trim_end().replace("$block", &tree.round.text().replace('\n', &format!("\n{INDENT}")));
    let own: Vec<_> = tree.fields.iter().map(Field::text).chain(statics.map(Method::text)).chain([main]).collect();
    // What is added may mention more.
    let (mut added, mut text) = (Vec::new(), String::new());
    loop {
        let all = added.iter().chain(&own).map(String::as_str);
        let longer = block(["static long sum;"].into_iter().chain(all));
        if longer == text {
            return format!("class $class {text}\n");
        }
        text = longer;
        let words = words_of(&text);
        added = mentioned(&Language::Java.grammar().helpers, &words).chain(tree.classes(&words)).collect();
    }
}

fn words_of(text: &str) -> HashSet<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').collect()
}

impl Tree {
    fn classes(&self, words: &HashSet<&str>) -> Vec<String> {
        let apply = |class| {
            let own = self.methods.iter().filter(move |method| method.role == Role::Virtual(class));
            own.filter(|_| words.contains("apply")).map(Method::text)
        };
        let body = |members: Vec<String>| block(members.iter().map(String::as_str));
        let mut classes = Vec::new();
        if words.contains("A") {
            let members = body(mentioned(&Language::Java.grammar().members, words).chain(apply("A")).collect());
            let implements = if words.contains("Op") && apply("A").next().is_some() { "implements Op " } else { "" };
            classes.push(format!("static class A {implements}{members}"));
        }
        for (class, parent) in SUBCLASSES.into_iter().filter(|(class, _)| words.contains(class)) {
            classes.push(format!("static class {class} extends {parent} {}", body(apply(class).collect())));
        }
        classes
    }
}

fn mentioned(declarations: &[Declaration], words: &HashSet<&str>) -> impl Iterator<Item = String> {
    let applies = |it: &&Declaration| words.contains(&*it.name) && it.beside.iter().all(|word| words.contains(&**word));
    let applying: Vec<_> = declarations.iter().filter(applies).collect();
    let is_replaced = |at: usize| applying[at + 1..].iter().any(|later| later.name == applying[at].name);
    Vec::from_iter((0..applying.len()).filter(|&at| !is_replaced(at)).map(|at| applying[at].text.clone())).into_iter()
}

fn block<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    let lines: String = items.into_iter().flat_map(str::lines).flat_map(|line| [INDENT, line, "\n"]).collect();
    if lines.is_empty() { "{}".to_owned() } else { format!("{{\n{lines}}}") }
}

impl Field {
    fn text(&self) -> String {
        let (variable, modifier) = (&self.variable, if self.variable.is_assignable { "" } else { "final " });
        format!("static {modifier}{} {} = {};", variable.sort.type_name(), variable.name, self.value.text())
    }
}

impl Method {
    fn text(&self) -> String {
        let access = if let Role::Virtual(_) = self.role { "public" } else { "static" };
        let lock = if self.is_synchronized { " synchronized" } else { "" };
        let parameters: Vec<_> =
            self.parameters.iter().map(|it| format!("{} {}", it.sort.type_name(), it.name)).collect();
        let result = format!("return {};", self.result.text());
        let statements: Vec<_> = self.body.parts.iter().map(Term::text).collect();
        let body = match &statements[..] {
            [] => format!("{{ {result} }}"),
            _ => block(statements.iter().chain([&result]).map(String::as_str)),
        };
        format!("{access}{lock} {} {}({})$throws {body}", self.returns.type_name(), self.name, parameters.join(", "))
    }
}

impl Term {
    fn text(&self) -> String {
        let parts: Vec<_> = self.parts.iter().map(Term::text).collect();
        match &self.form {
            Form::Simplest => self.sort.facts().simplest.clone().expect("only such a sort is simplified"),
            Form::Number(number) => number.to_string(),
            Form::Use(name) | Form::Bind(name) => name.clone(),
            Form::Call(name) => format!("{name}({})", parts.join(", ")),
            Form::Block => block(parts.iter().map(String::as_str)),
            Form::Rule(rule) => {
                let mut text = String::new();
                for (at, piece) in rule.pieces.iter().enumerate() {
                    match (piece, rule.pieces.get(at + 1)) {
                        (Piece::Text(plain), _) => text += plain,
                        (&Piece::Hole(hole), Some(Piece::Text(after)))
                            if self.parts[hole].sort.is_expression()
                                && needs_parentheses(&text, &parts[hole], after) =>
                        {
                            text.extend(["(", &parts[hole], ")"]);
                        }
                        (&Piece::Hole(hole), _) => {
                            let line = text.rsplit('\n').next().unwrap_or_default();
                            let indentation = &line[..line.len() - line.trim_start().len()];
                            text += &parts[hole].replace('\n', &format!("\n{indentation}"));
                        }
                    }
                }
                text
            }
        }
    }
}

/// Unless it is one primary expression, or stands between delimiters.
fn needs_parentheses(before: &str, expression: &str, after: &str) -> bool {
    let mut depth = 0;
    let is_compound = expression.starts_with(['-', '~', '!'])
        || expression.ends_with("++")
        || expression.chars().any(|c| {
            depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
            c == ' ' && depth == 0
        });
    let is_opened = ["(", "[", ", ", " = ", "return "].iter().any(|opener| before.ends_with(opener));
    let is_alone = before.is_empty() && after.is_empty();
    is_compound && !is_alone && !(is_opened && after.starts_with([')', ']', ',', ';']))
}
