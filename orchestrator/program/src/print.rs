//! Writes a program as one Java file, with only the helpers, classes and members that it mentions.

use std::collections::HashSet;

use super::grammar::{Declaration, GRAMMAR, Piece};
use super::{Field, Form, Method, Program, Role, Term};

const MAIN: &str = include_str!("main.txt");
const INDENT: &str = "    ";
const HANDLE_IMPORTS: &str = "import java.lang.invoke.*;\nimport static java.lang.invoke.MethodHandles.*;\n";

/// Each class, and what it extends.
const SUBCLASSES: [(&str, &str); 3] = [("B", "A"), ("C", "B"), ("D", "A")];

impl Program {
    /// Given the checksum that it should print as its argument, the program fails if it gets another.
    pub fn source(&self) -> String {
        let earlier: String = self.earlier.iter().map(Program::class_text).collect();
        let classes = format!("public {}{earlier}", self.class_text());
        let uses_handles = ["MethodHandle", "SwitchPoint"].iter().any(|name| classes.contains(name));
        let throws = if classes.contains(".invoke") { " throws Throwable" } else { "" };
        format!("{}{}", if uses_handles { HANDLE_IMPORTS } else { "" }, classes.replace("$throws", throws))
    }

    fn class_text(&self) -> String {
        let statics = self.methods.iter().filter(|method| !matches!(method.role, Role::Virtual(_)));
        let fields = self.fields.iter().map(Field::text);
        let own: Vec<_> = fields.chain(statics.map(Method::text)).chain([self.main_text()]).collect();
        // What is added may mention more.
        let (mut added, mut text) = (Vec::new(), String::new());
        loop {
            let all = added.iter().chain(&own).map(String::as_str);
            let longer = block(["static long sum;"].into_iter().chain(all));
            if longer == text {
                return format!("class $class {text}\n").replace("$class", &self.class());
            }
            text = longer;
            let words: HashSet<&str> = text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
            added = mentioned(&GRAMMAR.helpers, &words).chain(self.classes(&words)).collect();
        }
    }

    fn main_text(&self) -> String {
        let earlier = self.earlier.iter().map(|program| format!("{INDENT}{}.main(new String[0]);\n", program.class()));
        let main = MAIN.trim_end().replace(&format!("{INDENT}$earlier\n"), &earlier.collect::<String>());
        main.replace("$block", &self.round.text().replace('\n', &format!("\n{INDENT}")))
    }

    fn classes(&self, words: &HashSet<&str>) -> Vec<String> {
        let apply = |class| {
            let own = self.methods.iter().filter(move |method| method.role == Role::Virtual(class));
            own.filter(|_| words.contains("apply")).map(Method::text)
        };
        let body = |members: Vec<String>| block(members.iter().map(String::as_str));
        let mut classes = Vec::new();
        if words.contains("A") {
            let members = body(mentioned(&GRAMMAR.members, words).chain(apply("A")).collect());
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
    declarations.iter().filter(|declaration| words.contains(declaration.name)).map(|it| it.text.clone())
}

fn block<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    let lines: String = items.into_iter().flat_map(str::lines).flat_map(|line| [INDENT, line, "\n"]).collect();
    if lines.is_empty() { "{}".to_owned() } else { format!("{{\n{lines}}}") }
}

impl Field {
    fn text(&self) -> String {
        let (variable, modifier) = (&self.variable, if self.variable.is_assignable { "" } else { "final " });
        format!("static {modifier}{} {} = {};", variable.sort.facts().java, variable.name, self.value.text())
    }
}

impl Method {
    fn text(&self) -> String {
        let access = if let Role::Virtual(_) = self.role { "public" } else { "static" };
        let lock = if self.is_synchronized { " synchronized" } else { "" };
        let parameters: Vec<_> =
            self.parameters.iter().map(|it| format!("{} {}", it.sort.facts().java, it.name)).collect();
        let result = format!("return {};", self.result.text());
        let statements: Vec<_> = self.body.parts.iter().map(Term::text).collect();
        let body = match &statements[..] {
            [] => format!("{{ {result} }}"),
            _ => block(statements.iter().chain([&result]).map(String::as_str)),
        };
        format!("{access}{lock} {} {}({})$throws {body}", self.returns.facts().java, self.name, parameters.join(", "))
    }
}

impl Term {
    fn text(&self) -> String {
        let parts: Vec<_> = self.parts.iter().map(Term::text).collect();
        match &self.form {
            Form::Simplest => self.sort.facts().simplest.expect("only such a sort is simplified").to_owned(),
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
