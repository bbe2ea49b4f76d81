//! Loading constraints (JVMS 5.3.4): loaders whose classes share a member must agree on the classes in its descriptor.

use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use vm_classfile::descriptor;

use crate::{ClassRef, Loader, LoaderRef};

/// For a class name, disjoint groups of loaders that must mean the same class by it.
static GROUPS: LazyLock<Mutex<FxHashMap<String, Vec<Vec<LoaderRef>>>>> = LazyLock::new(Mutex::default);

/// The types in a field's or a method's descriptor on which loaders could disagree. Only the JDK defines `java.*`.
pub(crate) fn contestable_names(member_descriptor: &str) -> impl Iterator<Item = &str> {
    let (parameters, last) = descriptor::split(member_descriptor).unzip();
    let types = parameters.into_iter().flatten().chain([last.unwrap_or(member_descriptor)]);
    let is_contestable = |text: &&str| text.ends_with(';') && !text.trim_start_matches('[').starts_with("Ljava/");
    types.filter(is_contestable).filter_map(descriptor::class_name)
}

fn element_name(name: &str) -> &str {
    name.strip_prefix('[').and_then(descriptor::class_name).map_or(name, element_name)
}

/// Returns the name on which the loaders disagree, if there is one.
pub(crate) fn impose(first: LoaderRef, second: LoaderRef, member_descriptor: &str) -> Option<&str> {
    if first == second || first.is_for_reflection() {
        return None;
    }
    contestable_names(member_descriptor).find(|name| !unite(first, second, element_name(name)))
}

fn unite(first: LoaderRef, second: LoaderRef, name: &str) -> bool {
    if let (Some(first), Some(second)) = (first.find_loaded(name), second.find_loaded(name)) {
        return first == second;
    }
    let mut table = GROUPS.lock();
    let groups = table.entry(name.into()).or_default();
    let is_affected = |group: &Vec<LoaderRef>| group.contains(&first) || group.contains(&second);
    let others = groups.iter().filter(|group| is_affected(group)).flatten().copied();
    let united: Vec<_> = others.filter(|&loader| loader != first && loader != second).chain([first, second]).collect();
    let mut loaded = united.iter().filter_map(|loader| loader.find_loaded(name));
    if loaded.next().is_some_and(|class| loaded.any(|other| other != class)) {
        return false;
    }
    groups.retain(|group| !is_affected(group));
    groups.push(united);
    true
}

pub(super) fn forget_dead() {
    GROUPS.lock().retain(|_, groups| {
        groups.iter_mut().for_each(|group| group.retain(|loader| loader.owner.is_alive()));
        groups.retain(|group| group.len() > 1);
        !groups.is_empty()
    });
}

impl Loader {
    /// Enters a class under its name, and returns the one that the name stands for from now on: the first one entered.
    /// The error is another class of that name, to which a constraint binds this loader.
    pub(super) fn enter(&self, class: ClassRef) -> Result<ClassRef, ClassRef> {
        let table = GROUPS.lock();
        let group =
            table.get(&*class.name).and_then(|groups| groups.iter().find(|group| group.contains(&self.to_ref())));
        match group.into_iter().flatten().find_map(|loader| loader.find_loaded(&class.name)) {
            Some(rival) if rival != class && self.find_loaded(&class.name).is_none() => Err(rival),
            _ => Ok(*self.dictionary.write().entry(class.name.clone()).or_insert(class)),
        }
    }
}
