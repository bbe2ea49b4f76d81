//! `TEST.ROOT` and `TEST.properties`: what holds for the tests of a suite, and of each folder in it.
//!
//! Going down the tree, lists accumulate and single values override.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex};

use java_properties::PropertiesIter;

use super::error::{NumberError, SuiteError};
use super::read_text;
use super::version::Version;
use crate::catalog::DEFAULT_TIMEOUT_MS;
use crate::catalog::jtreg::{Declarations, Runner};
use crate::error::Result;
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
    /// For the tests under `framework_roots`: their `@library`, from the root, and their `@build`.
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
    pub output_limit: Option<u64>,
    pub disallowed_actions: Vec<String>,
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
            .map_err(|cause| SuiteError::Malformed { file: file.to_owned(), cause })?;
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

    /// Paths from this file's folder, or from `root` if they are not there or begin with a slash. One in brackets need
    /// not exist.
    pub fn paths(&self, key: &str, root: &Path) -> Vec<PathBuf> {
        let resolve = |word: &str| {
            let beside = normalize(&self.file.with_file_name("").join(word));
            let is_beside = !word.starts_with('/') && beside.exists();
            if is_beside { beside } else { normalize(&root.join(word.trim_start_matches('/'))) }
        };
        let path = |word: String| match word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(optional) => Some(resolve(optional)).filter(|path| path.exists()),
            None => Some(resolve(&word)),
        };
        self.words(key).filter_map(path).collect()
    }

    fn parsed<T>(&self, key: &'static str, parse: impl Fn(&str) -> Result<T, NumberError>) -> Result<Option<T>> {
        let mistake = |cause| SuiteError::Property { file: self.file.clone(), key, cause }.into();
        self.get(key).map(parse).transpose().map_err(mistake)
    }

    pub fn switch(&self, key: &str) -> Option<bool> {
        self.get(key).map(|value| value.eq_ignore_ascii_case("true"))
    }
}

impl Suite {
    /// `version` is that of the jtreg which stressctl stands in for.
    pub fn open(root: &Path, name: String, version: &Version) -> Result<Suite> {
        let properties = Properties::read(&root.join(ROOT_FILE))?;
        let required = properties.parsed("requiredVersion", str::parse::<Version>)?;
        if let Some(required) = required.as_ref().filter(|required| *required > version) {
            let (file, required, followed) = (properties.file, required.clone(), version.clone());
            return Err(SuiteError::TooNew { file, required, followed }.into());
        }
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
            expands_arguments: required.is_some_and(|required| required >= Version::with_variables()),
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
        let outside = || SuiteError::Outside { path: path.to_owned(), root: self.root.clone() };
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
        add_new(&mut self.modules, properties.words("modules"));
        add_new(&mut self.library_classes, properties.words("lib.build"));
        let from_root = |path: PathBuf| format!("/{}", text(path.strip_prefix(root).unwrap_or(&path)));
        add_new(&mut self.libraries, properties.paths("lib.dirs", root).into_iter().map(from_root));
        self.library_roots.extend(properties.paths("external.lib.roots", root));
        for (key, runner) in [("TestNG.dirs", Runner::TestNg), ("JUnit.dirs", Runner::JUnit)] {
            self.framework_roots.extend(properties.paths(key, root).into_iter().map(|path| (path, runner)));
        }
        self.exclusive.extend(properties.paths("exclusiveAccess.dirs", root));
        self.on_boot_path.extend(properties.paths("bootclasspath.dirs", root));
        self.expands_arguments = properties.switch("allowSmartActionArgs").unwrap_or(self.expands_arguments);
        self.preview = properties.switch("enablePreview").unwrap_or(self.preview);
        self.timeout_ms = properties.parsed("timeout.default.seconds", timeout_ms)?.unwrap_or(self.timeout_ms);
        let size = |text: &str| text.parse().map_err(|_| NumberError::OutputSize(text.to_owned()));
        self.output_limit = properties.parsed("maxOutputSize", size)?.or(self.output_limit);
        if let Some(actions) = properties.get("disallowedActions") {
            self.disallowed_actions = actions.split(',').map(|action| action.trim().to_owned()).collect();
        }
        Ok(self)
    }

    /// The package root that makes `file` a test of TestNG or JUnit. The outermost counts, and TestNG's come first.
    pub fn framework_of(&self, file: &Path) -> Option<&(PathBuf, Runner)> {
        let roots = self.framework_roots.iter().filter(|(root, _)| file.starts_with(root));
        roots.min_by_key(|(root, runner)| (*runner != Runner::TestNg, root.as_os_str().len()))
    }
}

fn add_new(list: &mut Vec<String>, words: impl Iterator<Item = String>) {
    for word in words {
        if !list.contains(&word) {
            list.push(word);
        }
    }
}

/// Zero means no limit.
pub fn timeout_ms(seconds: &str) -> Result<u64, NumberError> {
    let seconds: u32 = seconds.parse().map_err(|_| NumberError::Timeout(seconds.to_owned()))?;
    Ok(u64::from(if seconds == 0 { u32::MAX } else { seconds }) * 1000)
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
