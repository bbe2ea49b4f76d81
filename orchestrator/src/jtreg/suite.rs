//! `TEST.ROOT` and `TEST.properties`: what holds for the tests of a suite, and of each folder in it.
//!
//! Going down the tree, lists accumulate and single values override.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use java_properties::PropertiesIter;

use super::read_text;
use crate::catalog::DEFAULT_TIMEOUT_MS;
use crate::catalog::jtreg::{Declarations, Runner};
use crate::error::{Error, Result};
use crate::process::text;

const ROOT_FILE: &str = "TEST.ROOT";
const FOLDER_FILE: &str = "TEST.properties";

pub fn is_root(folder: &Path) -> bool {
    folder.join(ROOT_FILE).is_file()
}

pub struct Suite {
    pub root: PathBuf,
    /// How its tests' names begin.
    pub name: String,
    pub properties: Properties,
    folders: Mutex<HashMap<PathBuf, Arc<Folder>>>,
}

/// What holds in one folder.
#[derive(Clone, Default)]
pub struct Folder {
    pub declarations: Arc<Declarations>,
    pub modules: Vec<String>,
    pub library_roots: Vec<PathBuf>,
    /// For the tests under `framework_roots`: their `@library` and their `@build`.
    pub libraries: Vec<String>,
    pub library_classes: Vec<String>,
    /// Package roots in which every class is a test.
    pub framework_roots: Vec<(PathBuf, Runner)>,
    pub exclusive: Vec<PathBuf>,
    pub on_boot_path: Vec<PathBuf>,
    pub expands_arguments: bool,
    pub preview: bool,
    pub checks_bugs: bool,
    pub timeout_ms: u64,
}

/// A file in the syntax of `java.util.Properties`.
#[derive(Default)]
pub struct Properties {
    pub file: PathBuf,
    values: HashMap<String, String>,
}

impl Properties {
    pub fn read(file: &Path) -> Result<Properties> {
        let mut properties = Properties { file: file.to_owned(), values: HashMap::new() };
        PropertiesIter::new_with_encoding(read_text(file)?.as_bytes(), encoding_rs::UTF_8)
            .read_into(|key, value| _ = properties.values.insert(key, value))
            .map_err(|error| Error::Usage(format!("{}: {error}", file.display())))?;
        Ok(properties)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(|value| value.trim())
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(String::as_str)
    }

    pub fn words(&self, key: &str) -> impl Iterator<Item = String> {
        self.get(key).unwrap_or_default().split_whitespace().map(str::to_owned)
    }

    /// Paths from this file's folder, or with a leading slash from `root`. One in brackets need not exist.
    pub fn paths(&self, key: &str, root: &Path) -> Vec<PathBuf> {
        let resolve = |word: &str| match word.strip_prefix('/') {
            Some(from_root) => normalize(&root.join(from_root)),
            None => normalize(&self.file.with_file_name("").join(word)),
        };
        let path = |word: String| match word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(optional) => Some(resolve(optional)).filter(|path| path.exists()),
            None => Some(resolve(&word)),
        };
        self.words(key).filter_map(path).collect()
    }

    fn switch(&self, key: &str) -> Option<bool> {
        self.get(key).map(|value| value.eq_ignore_ascii_case("true"))
    }
}

impl Suite {
    pub fn open(root: &Path, name: String) -> Result<Suite> {
        let properties = Properties::read(&root.join(ROOT_FILE))?;
        let paths = |key: &str| properties.paths(&format!("requires.extraPropDefns{key}"), root);
        let words = |key: &str| properties.words(&format!("requires.extraPropDefns{key}")).collect();
        let declarations = Declarations {
            definitions: paths(""),
            libraries: paths(".libs"),
            boot_libraries: paths(".bootlibs"),
            javac_options: words(".javacOpts"),
            vm_options: words(".vmOpts"),
            ..Declarations::default()
        };
        let defaults = Folder {
            declarations: Arc::new(declarations),
            expands_arguments: properties.get("requiredVersion").is_some_and(expands_arguments),
            checks_bugs: properties.switch("checkBugID").unwrap_or(true),
            timeout_ms: DEFAULT_TIMEOUT_MS,
            ..Folder::default()
        };
        let top = defaults.with(&properties, root)?;
        let folders = Mutex::new(HashMap::from([(root.to_owned(), Arc::new(top))]));
        Ok(Suite { root: root.to_owned(), name, properties, folders })
    }

    pub fn folder(&self, path: &Path) -> Result<Arc<Folder>> {
        let folders = || self.folders.lock().expect("nothing panics under this lock");
        if let Some(known) = folders().get(path) {
            return Ok(known.clone());
        }
        let outside = || Error::Usage(format!("{} is outside the suite {}", path.display(), self.root.display()));
        let mut folder = self.folder(path.parent().ok_or_else(outside)?)?;
        let file = path.join(FOLDER_FILE);
        if file.is_file() {
            folder = Arc::new(Folder::clone(&folder).with(&Properties::read(&file)?, &self.root)?);
        }
        folders().insert(path.to_owned(), folder.clone());
        Ok(folder)
    }

    pub fn relative(&self, path: &Path) -> String {
        text(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

impl Folder {
    fn with(mut self, properties: &Properties, root: &Path) -> Result<Folder> {
        let declarations = Arc::make_mut(&mut self.declarations);
        declarations.keys.extend(properties.words("keys").map(|key| key.replace('-', "_")));
        declarations.names.extend(properties.words("requires.properties"));
        self.modules.extend(properties.words("modules"));
        self.libraries.extend(properties.words("lib.dirs"));
        self.library_classes.extend(properties.words("lib.build"));
        let here = properties.file.with_file_name("");
        self.library_roots.extend(properties.words("external.lib.roots").map(|word| normalize(&here.join(word))));
        for (key, runner) in [("TestNG.dirs", Runner::TestNg), ("JUnit.dirs", Runner::JUnit)] {
            self.framework_roots.extend(properties.paths(key, root).into_iter().map(|path| (path, runner)));
        }
        self.exclusive.extend(properties.paths("exclusiveAccess.dirs", root));
        self.on_boot_path.extend(properties.paths("bootclasspath.dirs", root));
        self.expands_arguments = properties.switch("allowSmartActionArgs").unwrap_or(self.expands_arguments);
        self.preview = properties.switch("enablePreview").unwrap_or(self.preview);
        if let Some(seconds) = properties.get("timeout.default.seconds") {
            self.timeout_ms =
                timeout_ms(seconds).map_err(|cause| Error::Usage(format!("{}: {cause}", properties.file.display())))?;
        }
        Ok(self)
    }
}

/// Zero means no limit.
pub fn timeout_ms(seconds: &str) -> Result<u64, String> {
    let seconds: u32 = seconds.parse().map_err(|_| format!("a timeout is a number of seconds, not `{seconds}`"))?;
    Ok(u64::from(if seconds == 0 { u32::MAX } else { seconds }) * 1000)
}

/// `${name}` came with jtreg 4.2 b14. Later versions are written as `6+1` or `7.3.1+1`.
fn expands_arguments(required_version: &str) -> bool {
    let numbers = required_version.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    numbers.collect::<Vec<u32>>() >= vec![4, 2, 14]
}

/// Resolves `.` and `..` without following links.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
