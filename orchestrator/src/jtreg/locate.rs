//! Finds libraries, and the sources of the classes that tags name.

use std::path::{Path, PathBuf};

use super::TagError;
use super::options::Jars;
use super::suite::{Folder, normalize};
use crate::build::files_under;
use crate::catalog::jtreg::{Contents, JAVA_HOME, Layout, Location, Source};
use crate::process::text;

const SOURCE_KINDS: [&str; 3] = ["java", "jasm", "jcod"];

/// A source that `@build` asks for.
pub struct Found {
    pub location: Location,
    pub module: Option<String>,
    pub source: Source,
}

/// Adds one entry of `@library` to the end of the search order.
pub fn add_library(layout: &mut Layout, folder: &Folder, jars: &Jars, name: &str) -> Result<(), TagError> {
    if name.starts_with(JAVA_HOME) && name.ends_with(".jar") {
        layout.jars.push(name.into());
        return Ok(());
    }
    let beside_test = layout.own.sources.strip_prefix(&layout.root).unwrap_or(Path::new(""));
    let relative = name.strip_prefix('/').map_or_else(|| beside_test.join(name), PathBuf::from);
    let candidates: Vec<_> = match name.strip_prefix("${jtreg.home}/") {
        Some(jar) => vec![jars.home().join(jar)],
        None => {
            let external = folder.library_roots.iter().filter(|_| name.starts_with('/'));
            [&layout.root].into_iter().chain(external).map(|root| normalize(&root.join(&relative))).collect()
        }
    };
    let Some(sources) = candidates.iter().find(|path| path.exists()).cloned() else {
        let sought: Vec<_> = candidates.iter().map(text).collect();
        return Err(TagError::NoLibrary { name: name.to_owned(), sought });
    };
    if sources.is_file() {
        layout.jars.push(sources);
    } else if layout.libraries.iter().all(|library| library.sources != sources) {
        let on_boot_path = folder.on_boot_path.iter().any(|marked| sources.starts_with(marked));
        let holds = contents(&sources);
        layout.libraries.push(Location { classes: normalize(&relative), holds, on_boot_path, sources });
    }
    Ok(())
}

/// A library, or a test's folder, holds modules if all of its folders are modules.
pub fn contents(folder: &Path) -> Contents {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut kinds = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).map(|path| module_kind(&path));
    let first = kinds.next().unwrap_or_default();
    if first != Contents::Packages && kinds.all(|kind| kind == first) { first } else { Contents::Packages }
}

/// What a folder is one of. No package has a dot in its folder's name, so `java.base` can only be a module.
pub fn module_kind(folder: &Path) -> Contents {
    let name = text(folder.file_name().unwrap_or_default());
    if folder.join("module-info.java").exists() {
        Contents::Modules
    } else if name.starts_with("java.") || name.starts_with("jdk.") {
        Contents::Patches
    } else {
        Contents::Packages
    }
}

/// The test's own folder as the holder of a module, if it is.
pub fn own_module(layout: &Layout, module: &str) -> Option<Location> {
    let folder = Some(layout.own.sources.join(module)).filter(|folder| folder.is_dir())?;
    Some(match module_kind(&folder) {
        Contents::Patches => {
            Location { holds: Contents::Patches, classes: layout.own.classes.join("patches"), ..layout.own.clone() }
        }
        _ => own_modules(layout),
    })
}

/// The test's own folder as the holder of modules of its own.
pub fn own_modules(layout: &Layout) -> Location {
    Location { holds: Contents::Modules, classes: layout.own.classes.join("modules"), ..layout.own.clone() }
}

/// `name` is `[MODULE/]CLASS`, `[MODULE/]PACKAGE.*`, `*` for the unnamed package, or `MODULE/*`.
pub fn sources(layout: &Layout, name: &str) -> Result<Vec<Found>, TagError> {
    let (module, class) = name.split_once('/').map_or((None, name), |(module, class)| (Some(module), class));
    let locations: Vec<Location> = match module {
        None => layout.packages().cloned().collect(),
        Some(module) => {
            let libraries = layout.libraries.iter().filter(|library| library.holds != Contents::Packages);
            let holders = libraries.filter(|library| library.sources.join(module).is_dir()).cloned();
            let mut holders: Vec<_> = own_module(layout, module).into_iter().chain(holders).collect();
            // Several libraries may patch one of the JDK's modules, but any other module has one definition.
            if holders.first().is_some_and(|first| first.holds == Contents::Modules) {
                holders.truncate(1);
            }
            holders
        }
    };
    let path = class.replace('.', "/");
    let in_location = |location: &Location| {
        let folder = location.sources.join(module.unwrap_or_default());
        let files = match path.strip_suffix('*') {
            Some("") if module.is_some() => files_under(&folder, &SOURCE_KINDS),
            Some(package) => sources_in(&folder.join(package)),
            None => source_of(&folder.join(&path)).into_iter().collect(),
        };
        Vec::from_iter(files.into_iter().map(|file| found(location, module, file.strip_prefix(&folder).ok(), &file)))
    };
    let or_beside_test = |location: &Location| match in_location(location) {
        none if none.is_empty() && *location == layout.own => beside_test(layout, &path).unwrap_or(none),
        found => found,
    };
    let mut each = locations.iter().map(or_beside_test).filter(|found| !found.is_empty());
    let found = if class.ends_with('*') { Some(each.flatten().collect()) } else { each.next() };
    found.filter(|found| !found.is_empty()).ok_or_else(|| TagError::NoSource(name.to_owned()))
}

/// A class of any package may lie directly in the test's folder, and is found there before any library is searched.
fn beside_test(layout: &Layout, path: &str) -> Option<Vec<Found>> {
    let file = source_of(&layout.own.sources.join(path.rsplit('/').next()?))?;
    Some(vec![found(&layout.own, None, Some(Path::new(path)), &file)])
}

/// Every Java source of a location, in any package or module.
pub fn all_sources(location: &Location) -> Vec<Found> {
    let describe = |file: PathBuf| {
        let mut parts = file.strip_prefix(&location.sources).ok()?.iter();
        let module = if location.holds == Contents::Packages { None } else { parts.next()?.to_str() };
        Some(found(location, module, Some(parts.as_path()), &file))
    };
    files_under(&location.sources, &["java"]).into_iter().filter_map(describe).collect()
}

fn found(location: &Location, module: Option<&str>, class: Option<&Path>, file: &Path) -> Found {
    let unless =
        class.map(|class| location.classes.join(module.unwrap_or_default()).join(class).with_extension("class"));
    let source = Source { file: file.to_owned(), unless };
    Found { location: location.clone(), module: module.map(str::to_owned), source }
}

pub fn is_source(file: &Path) -> bool {
    file.extension().is_some_and(|end| SOURCE_KINDS.iter().any(|kind| end == *kind))
}

fn source_of(class: &Path) -> Option<PathBuf> {
    SOURCE_KINDS.iter().map(|kind| class.with_extension(kind)).find(|file| file.is_file())
}

fn sources_in(package: &Path) -> Vec<PathBuf> {
    let entries = package.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.map(|entry| entry.path()).filter(|file| is_source(file) && file.is_file()).collect();
    files.sort();
    files
}
