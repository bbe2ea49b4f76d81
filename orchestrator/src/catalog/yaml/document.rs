//! YAML text as a tree whose scalars keep their spelling. The only module that knows serde_yaml.
//!
//! serde_yaml gives a scalar's text only when asked for a string, and a position only with an error. So the text is read
//! once for its shape, again for its scalars, and once more, up to a given node, when that node's line is needed.

use std::cell::Cell;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::catalog::{Mistake, Position};

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_NODES: usize = 2_000_000;
const MAX_TEXT_BYTES: usize = 64 << 20;

/// A node's number in the order of reading, with aliases expanded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(usize);

#[derive(Debug)]
pub struct Node {
    pub place: Place,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    /// Nothing, `~` or `null`, as spelled.
    Null(String),
    Scalar(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// A mistake whose line has not been looked up yet.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub place: Place,
    pub cause: String,
}

pub struct File {
    path: PathBuf,
    text: String,
    pub documents: Vec<Node>,
}

impl File {
    pub fn read(path: &Path) -> Result<File, Mistake> {
        let mistake = |cause: String| Mistake { file: path.to_owned(), position: None, cause };
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| mistake(format!("cannot be read: {error}")))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(mistake(format!("is larger than the limit of {} MiB; split it", MAX_FILE_BYTES >> 20)));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let mut file = File { path: path.to_owned(), text: text.into_owned(), documents: Vec::new() };
        if malformed {
            let before = file.text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            let (line, text) = before.split('\n').enumerate().last().unwrap_or_default();
            return Err(
                file.mistake_at(Some((line + 1, text.chars().count() + 1)), "not UTF-8; save it as UTF-8".into())
            );
        }
        file.documents =
            check_nesting(&file.text).and_then(|()| parse(&file.text)).map_err(|error| file.syntax_mistake(&error))?;
        Ok(file)
    }

    pub fn mistake(&self, fault: Fault) -> Mistake {
        self.mistake_at(self.position(fault.place), fault.cause)
    }

    pub fn line(&self, place: Place) -> Option<usize> {
        self.position(place).map(|(line, _)| line)
    }

    fn position(&self, place: Place) -> Option<(usize, usize)> {
        let tally = Tally { stop_at: Some(place), ..Tally::default() };
        let mut documents = serde_yaml::Deserializer::from_str(&self.text);
        let error = documents.find_map(|document| Shape(&tally).deserialize(document).err())?;
        error.location().map(|at| (at.line(), at.column()))
    }

    fn syntax_mistake(&self, error: &serde_yaml::Error) -> Mistake {
        let position = error.location().map(|at| (at.line(), at.column()));
        let mut cause = error.to_string();
        if let Some((line, column)) = position {
            cause = cause.replacen(&format!(" at line {line} column {column}"), "", 1);
        }
        if cause.contains("repetition limit") {
            cause = "aliases expand past the limit of 100 uses for each value in the file".into();
        } else if cause.contains("recursion limit") {
            cause = "values nest past the limit of 128 levels".into();
        } else if position.and_then(|(line, _)| self.text.lines().nth(line - 1)).is_some_and(|at| at.starts_with('\t'))
        {
            cause.push_str("; YAML is indented with spaces, not tabs");
        }
        self.mistake_at(position, cause)
    }

    fn mistake_at(&self, position: Option<(usize, usize)>, cause: String) -> Mistake {
        let position = position.map(|(line, column)| Position {
            line,
            column,
            text: self.text.lines().nth(line - 1).unwrap_or_default().to_owned(),
        });
        Mistake { file: self.path.clone(), position, cause }
    }
}

/// The scanner's time grows with the square of the depth of brackets, and the limit on depth applies only after it. So
/// where brackets pile up, the text is first read that far. They may be inside strings, and then all is well.
fn check_nesting(text: &str) -> Result<(), serde_yaml::Error> {
    const SUSPICIOUS_DEPTH: usize = 1000;
    let mut depth = 0usize;
    let too_deep = text.bytes().position(|byte| {
        depth = (depth + usize::from(b"[{".contains(&byte))).saturating_sub(b"]}".contains(&byte).into());
        depth > SUSPICIOUS_DEPTH
    });
    match too_deep.map(|end| parse(&text[..end])) {
        Some(Err(error)) if error.to_string().contains("recursion limit") => Err(error),
        _ => Ok(()),
    }
}

fn parse(text: &str) -> Result<Vec<Node>, serde_yaml::Error> {
    let tally = Tally::default();
    let mut documents: Vec<Node> = serde_yaml::Deserializer::from_str(text)
        .map(|document| Shape(&tally).deserialize(document))
        .collect::<Result<_, _>>()?;
    for (node, document) in documents.iter_mut().zip(serde_yaml::Deserializer::from_str(text)) {
        if !matches!(node.value, Value::Null(_)) {
            Spelling(node).deserialize(document)?;
        }
    }
    Ok(documents)
}

/// Numbers the nodes, and bounds what aliases can expand to.
#[derive(Default)]
struct Tally {
    nodes: Cell<usize>,
    text_bytes: Cell<usize>,
    stop_at: Option<Place>,
}

impl Tally {
    fn next<E: de::Error>(&self, text_bytes: usize) -> Result<Place, E> {
        let place = Place(self.nodes.replace(self.nodes.get() + 1));
        self.text_bytes.set(self.text_bytes.get() + text_bytes);
        if self.stop_at == Some(place) {
            Err(E::custom("here"))
        } else if place.0 >= MAX_NODES || self.text_bytes.get() > MAX_TEXT_BYTES {
            let megabytes = MAX_TEXT_BYTES >> 20;
            Err(E::custom(format!(
                "with its aliases expanded, the file is past the limit of {MAX_NODES} values or {megabytes} MiB"
            )))
        } else {
            Ok(place)
        }
    }
}

/// The first reading: the tree, with its scalars left empty.
#[derive(Clone, Copy)]
struct Shape<'a>(&'a Tally);

impl<'de> DeserializeSeed<'de> for Shape<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_as_scalar {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E: de::Error>(self, _: $type) -> Result<Node, E> {
            self.visit_str("")
        }
    )*};
}

impl<'de> Visitor<'de> for Shape<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value, a list or a mapping")
    }

    visit_as_scalar!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_i128(i128),
        visit_u128(u128),
        visit_f64(f64)
    );

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        Ok(Node { place: self.0.next(text.len())?, value: Value::Scalar(String::new()) })
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        Ok(Node { place: self.0.next(0)?, value: Value::Null(String::new()) })
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let place = self.0.next(0)?;
        let items = std::iter::from_fn(|| list.next_element_seed(self).transpose()).collect::<Result<_, _>>()?;
        Ok(Node { place, value: Value::List(items) })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let place = self.0.next(0)?;
        let entries = std::iter::from_fn(|| map.next_entry_seed(self, self).transpose()).collect::<Result<_, _>>()?;
        Ok(Node { place, value: Value::Map(entries) })
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, _: A) -> Result<Node, A::Error> {
        Err(de::Error::custom("YAML reads a leading `!` as a tag; put the value in quotes"))
    }
}

/// The second reading: fills in each scalar as it was written, so that `1.10` stays `1.10`.
struct Spelling<'a>(&'a mut Node);

impl<'de> DeserializeSeed<'de> for Spelling<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match &mut self.0.value {
            Value::Null(text) | Value::Scalar(text) => {
                de::Deserialize::deserialize(deserializer).map(|read| *text = read)
            }
            Value::List(_) | Value::Map(_) => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Spelling<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the shape of the first reading")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if let Value::List(items) = &mut self.0.value {
            items.iter_mut().try_for_each(|item| list.next_element_seed(Spelling(item)).map(drop))?;
        }
        list.next_element::<IgnoredAny>().map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        if let Value::Map(entries) = &mut self.0.value {
            for (key, value) in entries {
                map.next_entry_seed(Spelling(key), Spelling(value))?;
            }
        }
        map.next_key::<IgnoredAny>().map(drop)
    }
}
