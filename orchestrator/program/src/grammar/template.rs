//! Makes many lines of one, by putting each row of a table in place of the names between backticks.

use std::collections::HashMap;

#[derive(Default)]
pub struct Tables(HashMap<String, Table>);

struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// The parts of a text between backslashes that stand alone.
pub fn choices(text: &str) -> Vec<String> {
    text.replace(" \\\n", " \\ ").split(" \\ ").map(|choice| choice.trim().to_owned()).collect()
}

impl Tables {
    pub fn add(&mut self, name: &str, columns: &[&str], text: &str) {
        let cells = |row: &String| Vec::from_iter(row.split(";;").map(|cell| cell.trim().to_owned()));
        let rows: Vec<_> = choices(text).iter().map(cells).collect();
        assert!(rows.iter().all(|row| row.len() == columns.len().max(1)), "a row of `{name}` has the wrong length");
        self.0.insert(name.to_owned(), Table { columns: columns.iter().map(|&it| it.to_owned()).collect(), rows });
    }

    /// Each text that this one stands for, with its share of the weight.
    pub fn expand(&self, text: &str) -> Vec<(String, f64)> {
        let mut texts = Vec::new();
        self.fill(text, 1.0, &mut Vec::new(), &mut texts);
        texts
    }

    /// `chosen` has the row of each name that has been met, so all mentions of a name agree.
    fn fill(&self, text: &str, share: f64, chosen: &mut Vec<(String, usize)>, texts: &mut Vec<(String, f64)>) {
        let Some((before, rest)) = text.split_once('`') else { return texts.push((text.to_owned(), share)) };
        let (mention, after) = rest.split_once('`').expect("backticks come in pairs");
        let (name, column) = mention.split_once('.').unwrap_or((mention, ""));
        let table = self.0.get(name.trim_end_matches(|c: char| c.is_ascii_digit()));
        let table = table.unwrap_or_else(|| panic!("no table is called `{name}`"));
        let at = table.columns.iter().position(|it| it == column).or(table.columns.is_empty().then_some(0));
        let at = at.unwrap_or_else(|| panic!("`{name}` has no column `{column}`"));
        if let Some(&(_, row)) = chosen.iter().find(|(met, _)| met == name) {
            return self.fill(&[before, &table.rows[row][at], after].concat(), share, chosen, texts);
        }
        for row in 0..table.rows.len() {
            chosen.push((name.to_owned(), row));
            self.fill(text, share / table.rows.len() as f64, chosen, texts);
            chosen.pop();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_of_one_name_agree_and_a_digit_makes_another() {
        let mut tables = Tables::default();
        tables.add("t", &["type", "zero"], "int ;; 0 \\ long ;; `suffix`");
        tables.add("suffix", &[], "0L \\\n0l");
        let expected = [("int x = 0", 0.5), ("long x = 0L", 0.25), ("long x = 0l", 0.25)];
        assert_eq!(tables.expand("`t.type` x = `t.zero`"), expected.map(|(text, share)| (text.to_owned(), share)));
        assert_eq!(tables.expand("(`t.type`) (`t2.type`)").len(), 4);
    }
}
