//! The commands about classes and their loaders. Nothing here reaches a safepoint, so nothing is unloaded meanwhile.

use rustc_hash::FxHashMap;
use vm_runtime::library::field::{LOADER_NAME, LOADER_PARENT};
use vm_runtime::memory::strings;
use vm_runtime::{Class, ClassRef, JavaResult, Loader, LoaderRef, Thread};

use super::arguments::{Kind, Parameter};
use super::command::{Call, Command, Impact};

pub(super) const COMMANDS: &[Command] = &[
    Command::new("VM.class_hierarchy", "Print the loaded classes as a tree.", class_hierarchy)
        .with_impact(Impact::Medium)
        .taking(&[
            Parameter::optional("classname", Kind::Text, "Print only this class and its superclasses"),
            Parameter::option("-i", Kind::Boolean, "Print each class's interfaces"),
            Parameter::option("-s", Kind::Boolean, "Print the named class's subclasses too"),
        ]),
    Command::new("VM.classloader_stats", "Count each class loader's classes.", loader_statistics),
    Command::new("VM.classloaders", "Print the class loaders as a tree.", loader_tree)
        .with_impact(Impact::Medium)
        .taking(&[Parameter::option("show-classes", Kind::Boolean, "Print each loader's classes")]),
];

/// `None` for the boot loader.
fn parent_of(thread: &Thread, loader: LoaderRef) -> Option<LoaderRef> {
    Some(Loader::of(thread, loader.object(thread)?.get_reference(thread, &LOADER_PARENT)))
}

/// With the ancestors that have yet to load a class.
fn all_loaders(thread: &Thread) -> Vec<LoaderRef> {
    for loader in Loader::all() {
        thread.scope(|| std::iter::successors(Some(loader), |&loader| parent_of(thread, loader)).count());
    }
    Loader::all()
}

fn object_address(thread: &Thread, loader: LoaderRef) -> usize {
    thread.scope(|| loader.object(thread).map_or(0, |object| object.object().address()))
}

fn type_name(thread: &Thread, loader: LoaderRef) -> Option<String> {
    thread.scope(|| loader.object(thread).map(|object| object.class().external_name()))
}

fn loader_statistics(call: &Call) -> JavaResult<String> {
    let thread = call.thread;
    let mut text = format!("{:20}{:20}{:19}{:>7}  Type\n", "ClassLoader", "Parent", "CLD*", "Classes");
    let (loaders, mut total) = (all_loaders(thread), 0);
    for &loader in &loaders {
        let classes = loader.defined_classes();
        let hidden = classes.iter().filter(|class| class.is_hidden).count();
        let parent = thread.scope(|| parent_of(thread, loader)).map_or(0, |parent| object_address(thread, parent));
        let kind = type_name(thread, loader).unwrap_or_else(|| "<boot class loader>".into());
        text += &format!("{:#018x}  {parent:#018x}  {:#018x} ", object_address(thread, loader), loader.address());
        text += &format!("{:7}  {kind}\n", classes.len() - hidden);
        if hidden > 0 {
            text += &format!("{hidden:66}   + hidden classes\n");
        }
        total += classes.len();
    }
    Ok(text + &format!("Total = {:<51}{total:7}\n", loaders.len()))
}

fn loader_tree(call: &Call) -> JavaResult<String> {
    let thread = call.thread;
    let mut children = FxHashMap::<LoaderRef, Vec<LoaderRef>>::default();
    for loader in all_loaders(thread) {
        if let Some(parent) = thread.scope(|| parent_of(thread, loader)) {
            children.entry(parent).or_default().push(loader);
        }
    }
    let (mut text, mut unprinted) = (String::new(), vec![(Loader::boot(), 0)]);
    while let Some((loader, depth)) = unprinted.pop() {
        let indent = "      ".repeat(depth);
        let name = thread.scope(|| {
            let name = loader.object(thread)?.get_reference(thread, &LOADER_NAME)?;
            Some(format!("\"{}\", ", strings::to_text(thread, name)))
        });
        let kind = type_name(thread, loader).unwrap_or_else(|| "<bootstrap>".into());
        text += &format!("{indent}+-- {}{kind}\n", name.unwrap_or_default());
        if call.arguments.is_on("show-classes") {
            text.extend(loader.defined_classes().iter().map(|class| format!("{indent}    | {class}\n")));
        }
        unprinted.extend(children.remove(&loader).into_iter().flatten().rev().map(|child| (child, depth + 1)));
    }
    Ok(text)
}

fn name_with_loader(class: &Class) -> String {
    if class.loader.is_boot() { format!("{class}/null") } else { format!("{class}/{:#018x}", class.loader.address()) }
}

fn class_hierarchy(call: &Call) -> JavaResult<String> {
    let classes: Vec<ClassRef> = Loader::all().iter().flat_map(|loader| loader.defined_classes()).collect();
    let wanted = call.arguments.text("classname");
    let named: Vec<ClassRef> =
        classes.iter().copied().filter(|class| Some(&*class.external_name()) == wanted).collect();
    let is_shown = |class: ClassRef| {
        let is_above = named.iter().any(|named| named.ancestry().any(|ancestor| ancestor == class));
        let is_below = call.arguments.is_on("-s") && class.ancestry().any(|ancestor| named.contains(&ancestor));
        wanted.is_none() || is_above || is_below
    };
    let mut subclasses = FxHashMap::<Option<ClassRef>, Vec<ClassRef>>::default();
    for &class in classes.iter().filter(|&&class| is_shown(class)) {
        subclasses.entry(class.superclass).or_default().push(class);
    }
    let (mut text, mut unprinted) = (String::new(), subclasses.remove(&None).unwrap_or_default());
    while let Some(class) = unprinted.pop() {
        let indent = "|  ".repeat(class.ancestry().count() - 1);
        let branch = indent.strip_suffix("  ").map(|stem| format!("{stem}--")).unwrap_or_default();
        text += &format!("{branch}{}{}\n", name_with_loader(&class), if class.is_interface() { " (intf)" } else { "" });
        if call.arguments.is_on("-i") {
            let inherited = class.supertypes.iter().filter(|it| it.is_interface() && !class.interfaces.contains(it));
            for interface in class.interfaces.iter().chain(inherited) {
                let how = if class.interfaces.contains(interface) { "declared" } else { "inherited" };
                text += &format!("{indent}implements {} ({how} intf)\n", name_with_loader(interface));
            }
        }
        unprinted.extend(subclasses.remove(&Some(class)).unwrap_or_default());
    }
    Ok(text)
}
