//! Named sets of tests, from the files that `groups` in `TEST.ROOT` lists. An exclusion wins wherever it stands.

use std::path::{Path, PathBuf};

use super::error::SuiteError;
use super::suite::{Properties, Suite, normalize};
use crate::error::{Result, did_you_mean};

#[derive(Default)]
pub struct Group {
    included: Vec<Member>,
    excluded: Vec<Member>,
}

enum Member {
    Path(PathBuf),
    Group(Group),
}

impl Group {
    pub fn read(suite: &Suite, name: &str) -> Result<Group> {
        let files = suite.properties.paths("groups", &suite.root);
        let files: Vec<_> = files.iter().map(|file| Properties::read(file)).collect::<Result<_>>()?;
        Ok(Group::resolve(&suite.root, &files, name, &[])?)
    }

    /// A group that several files define has the entries of all. `within` are the groups that led here.
    fn resolve(root: &Path, files: &[Properties], name: &str, within: &[&str]) -> Result<Group, SuiteError> {
        let within = [within, &[name]].concat();
        if within[..within.len() - 1].contains(&name) {
            let chain = within.into_iter().map(str::to_owned).collect();
            return Err(SuiteError::CircularGroup { name: name.to_owned(), chain });
        }
        if files.iter().all(|file| file.get(name).is_none()) {
            let advice = did_you_mean(name, files.iter().flat_map(Properties::keys));
            return Err(SuiteError::UnknownGroup { root: root.to_owned(), name: name.to_owned(), advice });
        }
        let mut group = Group::default();
        for (file, word) in files.iter().flat_map(|file| file.words(name).map(move |word| (&file.file, word))) {
            let (members, entry) = match word.strip_prefix('-') {
                Some(entry) => (&mut group.excluded, entry),
                None => (&mut group.included, &word[..]),
            };
            let path = normalize(&root.join(entry.trim_start_matches('/')));
            members.push(match entry.strip_prefix(':') {
                Some(inner) => Member::Group(Group::resolve(root, files, inner, &within)?),
                None if path.exists() && path.starts_with(root) => Member::Path(path),
                None => {
                    return Err(SuiteError::StrayMember {
                        file: file.clone(),
                        entry: entry.to_owned(),
                        group: name.to_owned(),
                    });
                }
            });
        }
        Ok(group)
    }

    pub fn contains(&self, file: &Path) -> bool {
        let holds = |member: &Member| match member {
            Member::Path(path) => file.starts_with(path),
            Member::Group(group) => group.contains(file),
        };
        self.included.iter().any(holds) && !self.excluded.iter().any(holds)
    }

    /// Every file of the group is under one of these.
    pub fn starts(&self) -> Vec<&Path> {
        let mut starts = Vec::new();
        for member in &self.included {
            match member {
                Member::Path(path) => starts.push(path.as_path()),
                Member::Group(group) => starts.extend(group.starts()),
            }
        }
        starts.sort();
        starts.dedup_by(|later, earlier| later.starts_with(earlier));
        starts
    }
}
