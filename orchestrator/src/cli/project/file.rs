//! Reads a project file, and checks each value as its option would, so that a mistake is shown with its line.

use std::error::Error as _;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, Command};
use indexmap::IndexMap;

use super::Values;
use crate::catalog::Mistakes;
use crate::catalog::yaml::document::{Fault, File, Node};
use crate::cli::error::CommandError;
use crate::error::{Result, nearest_or_all};
use crate::process::{anchor_command, text};

pub const PATHS: &str = "paths";
pub const PROFILES: &str = "profiles";

/// A key that is `false`, empty or null is None, which lets a profile take back what the top level sets.
type Layer = IndexMap<String, Option<Vec<OsString>>>;

pub struct Project {
    path: PathBuf,
    top: Layer,
    profiles: IndexMap<String, Layer>,
}

struct Reader<'a> {
    folder: &'a Path,
    options: IndexMap<&'a str, &'a Arg>,
}

impl Project {
    pub fn read(path: &Path, cli: &Command) -> Result<Project> {
        let file = File::read(path).map_err(|mistake| Mistakes(vec![mistake]))?;
        let reader = Reader { folder: path.parent().unwrap_or(Path::new("")), options: super::keys(cli).collect() };
        let mut project = Project { path: path.to_owned(), top: Layer::new(), profiles: IndexMap::new() };
        let mut documents = file.documents.iter().filter(|document| !document.is_null());
        let mut read = || {
            let Some(document) = documents.next() else { return Ok(()) };
            project.top = reader.layer(document, Some(PROFILES))?;
            if let Some((_, profiles)) = document.entries()?.get(PROFILES) {
                for (name, (_, profile)) in profiles.entries()? {
                    project.profiles.insert(name.to_owned(), reader.layer(profile, None)?);
                }
            }
            documents.next().map_or(Ok(()), |second| Err(second.fault("a project file is one YAML document")))
        };
        read().map_err(|fault| Mistakes(vec![file.mistake(fault)]))?;
        Ok(project)
    }

    /// The top level's values, with the profile's in their place.
    pub fn values(mut self, profile: Option<&str>) -> Result<Values> {
        if let Some(name) = profile {
            let Some(layer) = self.profiles.shift_remove(name) else {
                let advice = match self.profiles.is_empty() {
                    true => String::new(),
                    false => nearest_or_all(name, self.profiles.keys().map(String::as_str), "its profiles are"),
                };
                return Err(CommandError::UnknownProfile { file: self.path, name: name.to_owned(), advice }.into());
            };
            self.top.extend(layer);
        }
        Ok(self.top.into_iter().filter_map(|(key, values)| Some((key, values?))).collect())
    }
}

impl Reader<'_> {
    /// `passed_over` is a key that the caller reads.
    fn layer(&self, mapping: &Node, passed_over: Option<&str>) -> Result<Layer, Fault> {
        let mut layer = Layer::new();
        for (name, (key, value)) in mapping.entries()? {
            let values = match self.options.get(name) {
                Some(option) => self.values(name, option, value)?,
                None if name == PATHS => {
                    let paths = value.items().iter().map(|path| Ok(self.folder.join(path.text()?).into()));
                    Some(paths.collect::<Result<Vec<_>, _>>()?).filter(|paths| !paths.is_empty())
                }
                None if Some(name) == passed_over || name.starts_with("x-") || name.starts_with('.') => continue,
                None => {
                    let known = [PATHS].into_iter().chain(passed_over).chain(self.options.keys().copied());
                    let advice = nearest_or_all(name, known, "the keys here are");
                    return Err(key.fault(format!("unknown key `{name}`{advice}")));
                }
            };
            layer.insert(name.to_owned(), values);
        }
        Ok(layer)
    }

    fn values(&self, name: &str, option: &Arg, node: &Node) -> Result<Option<Vec<OsString>>, Fault> {
        if node.items().is_empty() {
            return Ok(None);
        }
        if !option.get_action().takes_values() {
            return match node.text()?.to_lowercase().as_str() {
                "true" => Ok(Some(Vec::new())),
                "false" => Ok(None),
                _ => Err(node.fault(format!("`{name}` is true or false"))),
            };
        }
        let items = match option.get_action() {
            ArgAction::Append => node.items(),
            _ => std::slice::from_ref(node),
        };
        let mut values = Vec::new();
        for item in items {
            let value = self.anchored(option, item.text()?);
            if let Some(objection) = objection(option, &value) {
                return Err(item.fault(format!("`{name}`: {objection}")));
            }
            values.push(value.into());
        }
        Ok(Some(values))
    }

    /// A path in the file starts at the file's folder. An option's help says whether it takes one.
    fn anchored(&self, option: &Arg, value: &str) -> String {
        let kind = option.get_value_names().and_then(<[_]>::first).map_or("", |name| name.as_str());
        let (label, target) = match value.split_once('=').filter(|(label, _)| !label.contains('/')) {
            Some((label, _)) => value.split_at(label.len() + 1),
            None => ("", value),
        };
        let is_labelled_path = kind.ends_with("|PATH") || kind == "DIR" && option.get_long() == Some("jdk");
        match kind {
            _ if is_labelled_path && target.contains('/') => format!("{label}{}", text(self.folder.join(target))),
            "FILE" | "DIR" | "PATH" | "RUN" => text(self.folder.join(value)),
            "CMD" => anchor_command(value, self.folder),
            _ => value.to_owned(),
        }
    }
}

/// What the option would say against this value.
fn objection(option: &Arg, value: &str) -> Option<String> {
    let alone = Arg::new("value").long("value").value_parser(option.get_value_parser().clone());
    let error = Command::new("").arg(alone).try_get_matches_from(["", &format!("--value={value}")]).err()?;
    let choices: Vec<_> = option.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
    Some(match error.source() {
        Some(cause) => cause.to_string(),
        None if choices.is_empty() => format!("`{value}` is not valid"),
        None => format!("`{value}` is none of {}", choices.join(", ")),
    })
}
