//! Which names mark a secret, and where its value stands in a flag or a line of text.

use std::ops::Range;

/// A word of the name ends in one of these: `db.password`, `PGPASSWORD`, `apiToken`.
const MARKS: [&str; 12] = [
    "password",
    "passwords",
    "passwd",
    "passphrase",
    "storepass",
    "keypass",
    "secret",
    "secrets",
    "token",
    "credential",
    "credentials",
    "creds",
];

/// The name ends in one of these, whatever separates the words: `API_KEY`, `privateKey`.
const ENDINGS: [&str; 9] = [
    "apikey",
    "accesskey",
    "privatekey",
    "signingkey",
    "encryptionkey",
    "licensekey",
    "sshkey",
    "authkey",
    "authorization",
];

/// A last word that makes the value a fact about a secret: `password.file`, `TOKEN_COUNT`.
const QUALIFIERS: [&str; 9] = ["file", "path", "dir", "length", "count", "size", "limit", "timeout", "type"];

/// A secret in a text.
#[derive(Debug)]
pub struct Found {
    pub name: String,
    pub value: Range<usize>,
}

pub fn is_secret(name: &str, value: &str) -> bool {
    let is_switch = ["", "true", "false"].contains(&value);
    !is_switch && !value.starts_with("${") && marks_a_secret(name)
}

fn marks_a_secret(name: &str) -> bool {
    let words = words(name);
    let Some(last) = words.last().map(String::as_str).filter(|last| !QUALIFIERS.contains(last)) else { return false };
    // In a flag, a `pass` is more often a compiler's. `PWD` alone is the shell's.
    let is_variable = !name.contains(char::is_lowercase);
    let is_abbreviated = words.len() > 1 && (last == "pwd" || (last == "pass" && is_variable));
    let joined = words.concat();
    is_abbreviated
        || words.iter().any(|word| MARKS.iter().any(|mark| word.ends_with(mark)))
        || ENDINGS.iter().any(|ending| joined.ends_with(ending))
}

/// In lower case. They end at punctuation, at digits and where camel case rises.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for letter in name.chars() {
        if letter.is_alphabetic() {
            match words.last_mut() {
                Some(word) if previous.is_uppercase() || (previous.is_lowercase() && letter.is_lowercase()) => {
                    word.extend(letter.to_lowercase())
                }
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        previous = letter;
    }
    words
}

/// `db.password` for `-Ddb.password`, and `token` for `--token`.
pub fn without_dashes(option: &str) -> &str {
    let option = option.strip_prefix("-J").unwrap_or(option);
    option.strip_prefix("-D").unwrap_or(option).trim_start_matches('-')
}

/// Each `NAME=`, with where its value starts.
fn assignments(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.match_indices('=').map(|(at, _)| {
        let before = text[..at].trim_end_matches(|c: char| c.is_alphanumeric() || "._-".contains(c));
        (without_dashes(&text[before.len()..at]), at + 1)
    })
}

/// In one word of a command line, where a value may hold anything and so lasts to the end.
pub fn in_word(word: &str) -> Option<Found> {
    let (name, start) = assignments(word).find(|&(name, start)| is_secret(name, &word[start..]))?;
    Some(Found { name: name.to_owned(), value: start..word.len() })
}

/// In a line for a shell, or a list of options. What a shell would expand only refers to a secret.
pub fn in_line(line: &str) -> Vec<Found> {
    let mut found: Vec<Found> = Vec::new();
    for (name, start) in assignments(line) {
        if found.last().is_some_and(|last| start <= last.value.end) {
            continue;
        }
        let is_quote = |c: &char| ['"', '\''].contains(c);
        let own_quote = line[start..].chars().next().filter(is_quote);
        // The quotes may also stand around the whole assignment.
        let word = line[..start].rsplit(char::is_whitespace).next().unwrap_or_default();
        let quote = own_quote.or(word.chars().next().filter(is_quote));
        let start = start + usize::from(own_quote.is_some());
        let ends = |c: char| quote.map_or(c.is_whitespace() || ";&|".contains(c), |quote| c == quote);
        let value = line[start..].split(ends).next().unwrap_or_default();
        if is_secret(name, value) && (quote == Some('\'') || !value.starts_with(['$', '`'])) {
            found.push(Found { name: name.to_owned(), value: start..start + value.len() });
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_names_of_secrets_from_their_neighbours() {
        let secret = "db.password PGPASSWORD GITHUB_TOKEN javax.net.ssl.keyStorePassword AWS_SECRET_ACCESS_KEY api-key \
                      apiKey DB_PASS MYSQL_PWD storepass client_secret password2 TOKEN_PROD";
        let plain = "PWD OLDPWD PATH tokenizer max.tokens password.file TOKEN_PATH compiler.pass BYPASS key keySize \
                     SSH_AUTH_SOCK test.classes secretary";
        for (names, expected) in [(secret, true), (plain, false)] {
            for name in names.split(' ') {
                assert_eq!(marks_a_secret(name), expected, "{name}");
            }
        }
    }

    #[test]
    fn finds_a_value_however_it_is_quoted() {
        let table: [(&str, &[&str]); 6] = [
            ("TOKEN=abc; run -Dn=1 --password=x=y", &["abc", "x=y"]),
            (r#"A_TOKEN="a b" B_TOKEN='$c d' run"#, &["a b", "$c d"]),
            (r#"-Xint "-Ddb.password=a b" -ea"#, &["a b"]),
            (r#"TOKEN=$1 run --secret="$SECRET" --token=true"#, &[]),
            ("SECRET='token=é' next", &["token=é"]),
            ("curl host?token=abc&user=me", &["abc"]),
        ];
        for (line, values) in table {
            assert_eq!(Vec::from_iter(in_line(line).into_iter().map(|found| &line[found.value])), values);
        }
        let found = in_word("--vm-flag=-Ddb.password=a b;c").unwrap();
        assert_eq!((found.name.as_str(), found.value), ("db.password", 24..29));
    }
}
