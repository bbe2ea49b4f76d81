//! Reads values out of a [`Node`] tree: mappings with merge keys, lists that may be one scalar, and keys from a table.

use indexmap::IndexMap;

use super::document::{Fault, Node, Value};
use super::keys::Key;
use crate::error::nearest_or_all;

pub type Entries<'a> = IndexMap<&'a str, (&'a Node, &'a Node)>;

impl Node {
    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault { place: self.place, cause: cause.into() }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null(_))
    }

    pub fn text(&self) -> Result<&str, Fault> {
        match &self.value {
            Value::Null(text) | Value::Scalar(text) if text.contains('\0') => {
                Err(self.fault("a value cannot hold NUL"))
            }
            Value::Null(text) | Value::Scalar(text) => Ok(text),
            Value::List(_) => Err(self.fault("expected one value, found a list; if it is text, put it in quotes")),
            Value::Map(_) => Err(self.fault("expected one value, found a mapping; if it is text, put it in quotes")),
        }
    }

    /// Splits this node's line of flags as a shell would.
    pub fn split_flags(&self, line: &str) -> Result<Vec<String>, Fault> {
        if line.contains("\u{a0}-") {
            return Err(self.fault("a no-break space stands between two flags; replace it with a space"));
        }
        shlex::split(line).ok_or_else(|| self.fault("a quote in the flags is not closed"))
    }

    /// Roughly the bytes that a copy of it takes.
    pub fn weight(&self) -> usize {
        size_of::<String>()
            + match &self.value {
                Value::Null(text) | Value::Scalar(text) => text.len(),
                Value::List(items) => items.iter().map(Node::weight).sum(),
                Value::Map(pairs) => pairs.iter().map(|(key, value)| key.weight() + value.weight()).sum(),
            }
    }

    /// A list's items. Anything else stands for a list of itself.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null(_) => &[],
            Value::Scalar(_) | Value::Map(_) => std::slice::from_ref(self),
        }
    }

    /// A mapping's key and value nodes by name, with `<<` resolved: its own keys win, then the earlier merge.
    pub fn entries(&self) -> Result<Entries<'_>, Fault> {
        let pairs = match &self.value {
            Value::Map(pairs) => pairs.as_slice(),
            Value::Null(_) => &[],
            Value::Scalar(_) | Value::List(_) => return Err(self.fault("expected a mapping of `key: value`")),
        };
        let (mut entries, mut merged) = (Entries::new(), Vec::new());
        for (key, value) in pairs {
            match key.text()? {
                "<<" => merged.extend(value.items()),
                name if entries.insert(name, (key, value)).is_some() => {
                    return Err(key.fault(format!("the key `{name}` is repeated")));
                }
                _ => {}
            }
        }
        for source in merged {
            for (name, entry) in source.entries()? {
                entries.entry(name).or_insert(entry);
            }
        }
        Ok(entries)
    }
}

/// Mappings that hold only known keys, laid over one another: a test over its file's `defaults`.
#[derive(Clone, Default)]
pub struct Fields<'a> {
    layers: Vec<Entries<'a>>,
}

impl<'a> Fields<'a> {
    /// Later nodes lie over earlier ones. Keys that begin with `x-` or `.` are the user's own, to hold anchors.
    pub fn new(nodes: impl IntoIterator<Item = &'a Node>, known: &[Key]) -> Result<Self, Fault> {
        nodes.into_iter().try_fold(Fields::default(), |fields, node| fields.under(node, known))
    }

    pub fn under(mut self, node: &'a Node, known: &[Key]) -> Result<Self, Fault> {
        let entries = node.entries()?;
        for (&name, (key, _)) in &entries {
            if !known.iter().any(|key| key.name == name) && !name.starts_with("x-") && !name.starts_with('.') {
                let advice = nearest_or_all(name, known.iter().map(|key| key.name), "the keys here are");
                return Err(key.fault(format!("unknown key `{name}`{advice}")));
            }
        }
        self.layers.push(entries);
        Ok(self)
    }

    /// The key's value in each layer that sets it, lowest first.
    pub fn each(&self, key: &str) -> impl DoubleEndedIterator<Item = &'a Node> {
        self.layers.iter().filter_map(move |layer| Some(layer.get(key)?.1)).filter(|value| !value.is_null())
    }

    /// The topmost value.
    pub fn one(&self, key: &str) -> Option<&'a Node> {
        self.each(key).next_back()
    }

    /// The value in the top layer itself.
    pub fn own(&self, key: &str) -> Option<&'a Node> {
        Some(self.layers.last()?.get(key)?.1).filter(|value| !value.is_null())
    }

    /// The items of every layer's list.
    pub fn all(&self, key: &str) -> impl Iterator<Item = &'a Node> {
        self.each(key).flat_map(Node::items)
    }

    /// The entries of every layer's mapping, with upper layers winning.
    pub fn entries(&self, key: &str) -> Result<Entries<'a>, Fault> {
        let mut entries = Entries::new();
        for layer in self.each(key) {
            entries.extend(layer.entries()?);
        }
        Ok(entries)
    }
}
