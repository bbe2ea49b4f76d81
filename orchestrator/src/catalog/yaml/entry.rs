//! Reads one entry of `tests` into a [`Test`], but for its name.

use std::path::PathBuf;

use super::document::{Fault, Node};
use super::fields::Fields;
use super::scope::{Scope, boolean};
use super::{keys, steps};
use crate::catalog::ValueError;
use crate::catalog::known::end_of_day_ms;
use crate::catalog::{Classes, Known, ModuleUse, Numa, Resources, Test, requires, tags};
use crate::units;

pub fn read(node: &Node, fields: &Fields, scope: &Scope) -> Result<Test, Fault> {
    let mut classes = Classes {
        sources: list(fields, "source", |node| source(node, scope))?,
        libraries: list(fields, "library", |node| library(node, scope))?,
        modules: list(fields, "modules", |node| scope.parse(node, ModuleUse::parse))?,
        whitebox: scope.switch(fields.one("whitebox"))?,
        ..Classes::default()
    };
    let steps = steps::read(node, fields, scope, &mut classes)?;
    Ok(Test {
        summary: scope.optional_text(fields.one("summary"))?.map(|text| text.trim().to_owned()),
        bugs: list(fields, "bug", |node| scope.text(node))?,
        tags: list(fields, "tags", |node| scope.parse(node, tags::check_tag))?,
        requires: scope
            .optional(fields.one("requires"), |text| requires::check(text).map(|()| text.trim().to_owned()))?,
        ignore: scope.optional_text(fields.one("ignore"))?.and_then(|text| ignore_reason(&text)),
        known: fields.one("known").map(|node| known(node, fields, scope).map(Box::new)).transpose()?,
        resources: resources(&Fields::new(fields.each("resources"), keys::RESOURCES)?, scope)?,
        timeout_ms: scope.timeout(fields.one("timeout"))?,
        classes,
        steps,
        ..Test::default()
    })
}

/// The items of the defaults' list and the test's, without repeats.
fn list<T: PartialEq>(fields: &Fields, key: &str, read: impl Fn(&Node) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
    let mut items = Vec::new();
    for node in fields.all(key) {
        let item = read(node)?;
        if !items.contains(&item) {
            items.push(item);
        }
    }
    items.shrink_to_fit();
    Ok(items)
}

fn source(node: &Node, scope: &Scope) -> Result<PathBuf, Fault> {
    let path = scope.path(node, "source")?;
    if path.extension().is_none_or(|extension| extension != "java") {
        return Err(node.fault("a source is a .java file; folders and jars belong under `library`"));
    }
    Ok(path)
}

fn library(node: &Node, scope: &Scope) -> Result<PathBuf, Fault> {
    let path = scope.path(node, "library")?;
    if path.extension().is_some_and(|extension| extension == "java") && path.is_file() {
        return Err(node.fault("a library is a folder or a jar; Java files belong under `source`"));
    }
    if path.as_os_str().as_encoded_bytes().contains(&b':') {
        return Err(node.fault(format!("a class path cannot hold the `:` in {}", path.display())));
    }
    Ok(path)
}

fn ignore_reason(text: &str) -> Option<String> {
    match boolean(text) {
        Some(ignored) => ignored.then(|| "no reason is given".to_owned()),
        None => Some(text.trim().to_owned()).filter(|reason| !reason.is_empty()),
    }
}

fn known(node: &Node, fields: &Fields, scope: &Scope) -> Result<Known, Fault> {
    let fields = Fields::new(fields.each("known"), keys::KNOWN)?;
    let known = Known {
        bug: fields.one("bug").map(|node| scope.text(node)).transpose()?,
        until: scope.optional(fields.one("until"), |date| end_of_day_ms(date).map(|_| date.to_owned()))?,
        when: scope.optional(fields.one("when"), |text| requires::check(text).map(|()| text.trim().to_owned()))?,
        signature: fields.one("signature").map(|node| scope.pattern(node)).transpose()?,
    };
    if known == Known::default() { Err(node.fault("`known` is empty; name its `bug`")) } else { Ok(known) }
}

fn resources(fields: &Fields, scope: &Scope) -> Result<Resources, Fault> {
    let cpus = |text: &str| text.parse().ok().filter(|&cpus| cpus > 0).ok_or_else(|| ValueError::Cpus(text.to_owned()));
    let memory = |text: &str| match units::parse_bytes(text)? {
        ..0x10_0000 => Err(ValueError::TooLittleMemory(text.to_owned())),
        bytes => Ok(bytes),
    };
    let numa = |text: &str| match text {
        "local" => Ok(Numa::Local),
        "interleave" => Ok(Numa::Interleave),
        _ => text.parse().map(Numa::Node).map_err(|_| ValueError::Numa(text.to_owned())),
    };
    let default = Resources::default();
    Ok(Resources {
        cpus: scope.optional(fields.one("cpus"), cpus)?.unwrap_or(default.cpus),
        memory: scope.optional(fields.one("memory"), memory)?,
        exclusive: scope.switch(fields.one("exclusive"))?,
        numa: scope.optional(fields.one("numa"), numa)?.unwrap_or(default.numa),
    })
}
