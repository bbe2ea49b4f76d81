//! Turns scalars into values, for one point of a test's matrix: text with `${axis}` replaced, paths, numbers, patterns.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::document::{Fault, Node};
use crate::catalog::ValueError;
use crate::catalog::{output_pattern, variables};
use crate::error::did_you_mean;
use crate::units;

pub struct Scope<'a> {
    /// The catalog's folder, to which its paths are relative.
    pub folder: &'a Path,
    pub parameters: &'a IndexMap<String, String>,
    pub checked: &'a Checked,
}

/// What has been found good in a file so far. Thousands of tests repeat a few paths and patterns.
#[derive(Default)]
pub struct Checked {
    paths: RefCell<HashMap<String, PathBuf>>,
    patterns: RefCell<HashSet<String>>,
}

impl Scope<'_> {
    /// Text for a shell, whose own `${variables}` are left alone.
    pub fn shell_text(&self, node: &Node) -> Result<String, Fault> {
        Ok(variables::substitute(node.text()?, |name| self.parameters.get(name).map(String::as_str)))
    }

    /// Text that is completed when its step starts.
    pub fn launch_text(&self, node: &Node) -> Result<String, Fault> {
        self.text_leaving(node, &variables::AT_LAUNCH)
    }

    pub fn text(&self, node: &Node) -> Result<String, Fault> {
        Ok(variables::finish(&self.text_leaving(node, &[])?, |_| None))
    }

    fn text_leaving(&self, node: &Node, later: &[&str]) -> Result<String, Fault> {
        let text = self.shell_text(node)?;
        let Some(unknown) = variables::names(&text).find(|name| !later.contains(name)).map(str::to_owned) else {
            return Ok(text);
        };
        let mut advice =
            did_you_mean(&unknown, self.parameters.keys().map(String::as_str).chain(later.iter().copied()));
        if advice.is_empty() {
            advice = format!("; for the text itself write `$${{{unknown}}}`");
        }
        Err(node.fault(format!("`${{{unknown}}}` is not an axis of the test's `matrix`{advice}")))
    }

    pub fn parse<T, E: std::error::Error>(
        &self,
        node: &Node,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, Fault> {
        parse(&self.text(node)?).map_err(|cause| node.fault(cause.to_string()))
    }

    pub fn optional_text(&self, node: Option<&Node>) -> Result<Option<String>, Fault> {
        node.map(|node| self.text(node)).transpose()
    }

    pub fn optional<T, E: std::error::Error>(
        &self,
        node: Option<&Node>,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<Option<T>, Fault> {
        node.map(|node| self.parse(node, parse)).transpose()
    }

    pub fn switch(&self, node: Option<&Node>) -> Result<bool, Fault> {
        let parse = |text: &str| boolean(text).ok_or_else(|| ValueError::Switch(text.to_owned()));
        Ok(self.optional(node, parse)?.unwrap_or(false))
    }

    pub fn timeout(&self, node: Option<&Node>) -> Result<Option<u64>, Fault> {
        self.optional(node, |text| match units::parse_millis(text)? {
            0 => Err(ValueError::ZeroTimeout),
            millis => Ok(millis),
        })
    }

    /// A file or folder that must exist. `role` says what it is for.
    pub fn path(&self, node: &Node, role: &str) -> Result<PathBuf, Fault> {
        let written = self.text(node)?;
        if let Some(known) = self.checked.paths.borrow().get(&written) {
            return Ok(known.clone());
        }
        let path = self.folder.join(&written);
        let found = path.canonicalize().map_err(|error| {
            node.fault(format!("the {role} `{written}` cannot be found: {error}{}", similar_file(&path)))
        })?;
        if found.to_str().is_none() {
            return Err(node.fault(format!("the path {} is not valid UTF-8", found.display())));
        }
        self.checked.paths.borrow_mut().insert(written, found.clone());
        Ok(found)
    }

    pub fn pattern(&self, node: &Node) -> Result<String, Fault> {
        let pattern = self.text(node)?;
        if !self.checked.patterns.borrow().contains(&pattern) {
            output_pattern(&pattern).map_err(|error| {
                let cause = error.to_string().lines().last().unwrap_or_default().replace("error: ", "");
                node.fault(format!("`{pattern}` is not a regular expression: {cause}"))
            })?;
            self.checked.patterns.borrow_mut().insert(pattern.clone());
        }
        Ok(pattern)
    }
}

pub fn boolean(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn similar_file(missing: &Path) -> String {
    let siblings = missing.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    let names: Vec<String> = siblings.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    did_you_mean(&missing.file_name().unwrap_or_default().to_string_lossy(), names.iter().map(String::as_str))
}
