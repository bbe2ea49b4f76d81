//! The module options, which reach the library's `ModuleBootstrap` as `jdk.module.*` properties.

use crate::error::{OptionError, Result};
use crate::{Options, class_path};

const PREFIX: &str = "jdk.module.";

/// Each option, its property, and what its value is. A property that ends in a dot is numbered, once for each use.
const OPTIONS: [(&str, &str, &str); 9] = [
    ("--module-path", "path", "module path specification"),
    ("--upgrade-module-path", "upgrade.path", "module path specification"),
    ("--limit-modules", "limitmods", "modules to be specified"),
    ("--add-modules", "addmods.", "modules to be specified"),
    ("--add-reads", "addreads.", "modules to be specified"),
    ("--add-exports", "addexports.", "modules to be specified"),
    ("--add-opens", "addopens.", "modules to be specified"),
    ("--patch-module", "patch.", "modules to be specified"),
    ("--enable-native-access", "enable.native.access.", "modules to be specified"),
];

/// What a module option's value is, or `None` for any other option.
pub fn required_value(option: &str) -> Option<&'static str> {
    OPTIONS.iter().find(|entry| entry.0 == option).map(|entry| entry.2)
}

/// Whether only a module option may set this property.
pub fn is_reserved(property: &str) -> bool {
    let Some(property) = property.strip_prefix(PREFIX) else { return false };
    let mut stems = OPTIONS.iter().map(|entry| entry.1.trim_end_matches('.'));
    stems.any(|stem| property.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}

/// Applies `--name=value`. `false` if it is no module option.
pub fn apply(option: &str, options: &mut Options) -> Result<bool> {
    let Some((name, value)) = option.split_once('=') else { return Ok(false) };
    let Some((_, property, _)) = OPTIONS.iter().find(|entry| entry.0 == name) else { return Ok(false) };
    if name == "--patch-module" {
        add_patch(value, options)?;
    }
    let mut property = format!("{PREFIX}{property}");
    if property.ends_with('.') {
        property += &options.properties.iter().filter(|(name, _)| name.starts_with(&property)).count().to_string();
    }
    options.set_property(property, value);
    Ok(true)
}

fn add_patch(value: &str, options: &mut Options) -> Result<()> {
    let (module, path) =
        value.split_once('=').ok_or_else(|| OptionError::Vm("Missing '=' in --patch-module specification".into()))?;
    // The library refuses a second patch of any other module.
    if module == "java.base" && options.patched_modules.iter().any(|(patched, _)| patched == module) {
        return Err(OptionError::Initialization("Cannot specify java.base more than once to --patch-module".into()));
    }
    options.patched_modules.push((module.into(), class_path::split(path).collect()));
    Ok(())
}
