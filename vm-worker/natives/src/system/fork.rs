//! Brings the class library of a forked child to where its own start-up would have left it.

use std::collections::BTreeMap;

use vm_classfile::BasicType;
use vm_runtime::library::class::SYSTEM;
use vm_runtime::library::fork::{self as known, Content};
use vm_runtime::library::system::PROPERTIES_PUT;
use vm_runtime::memory::{allocate, strings};
use vm_runtime::{ClassRef, FieldRef, Handle, JavaResult, Loader, Thread, Value, exception, process};

use super::properties;

/// What the library was told when the template booted.
pub struct BootedLibrary {
    properties: BTreeMap<String, String>,
    has_utf8_file_names: bool,
}

impl BootedLibrary {
    /// Call at the end of the warm-up. `None` if the library holds something that a child could not replace.
    pub fn inspect(thread: &Thread) -> Option<BootedLibrary> {
        thread.scope(|| {
            let can_reset =
                |(class, way, _)| initialized(class).is_none_or(|class| locate(thread, class, way).is_some());
            let is_untouched = |class: &&str| initialized(class).is_none();
            let is_fit =
                known::RESET_FIELDS.into_iter().all(can_reset) && known::UNTOUCHED_CLASSES.iter().all(is_untouched);
            let encoding = saved_property(thread, known::FILE_NAME_ENCODING).ok()??;
            let has_utf8_file_names = strings::to_text(thread, encoding) == "UTF-8";
            is_fit.then(|| BootedLibrary { properties: properties::all().collect(), has_utf8_file_names })
        })
    }

    /// Whether the library would have read this working directory's name as we do.
    pub fn can_name(&self, directory: &str) -> bool {
        self.has_utf8_file_names || directory.is_ascii()
    }

    /// The options are the child's by now. A failure ends the process, as it would have ended the start-up.
    pub fn reset(&self, thread: &Thread, directory: &str) {
        thread.scope(|| {
            if self.set_properties(thread, directory).and_then(|()| set_fields(thread, directory)).is_err() {
                process::fail(&exception::describe_pending(thread));
            }
            if extend_modules(thread).is_err() {
                _ = report_module_failure(thread);
                process::halt(1);
            }
        });
    }

    fn set_properties(&self, thread: &Thread, directory: &str) -> JavaResult<()> {
        let mut wanted: BTreeMap<_, _> = properties::all().collect();
        wanted.insert("user.dir".into(), directory.into());
        let public = SYSTEM.java_class(thread).get_value(thread, &known::PROPERTIES);
        let saved = known::VM.java_class(thread).get_value(thread, &known::SAVED_PROPERTIES);
        for (name, value) in wanted.iter().filter(|&(name, value)| self.properties.get(name) != Some(value)) {
            let (key, value) = (strings::new(thread, name)?.into(), strings::new(thread, value)?.into());
            known::MAP_PUT.call_virtual(thread, &[saved, key, value])?;
            if name != known::BOOT_CLASS_PATH {
                PROPERTIES_PUT.call_virtual(thread, &[public, key, value])?;
            }
        }
        Ok(())
    }
}

fn initialized(class: &str) -> Option<ClassRef> {
    Loader::boot().find_loaded(class).filter(|class| class.is_initialized())
}

/// The last field on the way, and the object that has it.
fn locate(thread: &Thread, class: ClassRef, way: &[&str]) -> Option<(Handle, FieldRef)> {
    let field_of = |class: ClassRef, names: &str| {
        let is_wanted = |field: &&FieldRef| names.split('|').any(|name| field.name() == name);
        class.ancestry().find_map(|class| class.fields.iter().find(is_wanted).copied())
    };
    let (first, rest) = way.split_first()?;
    rest.iter().try_fold((class.java_class(thread), field_of(class, first)?), |(owner, field), name| {
        let next = owner.get_reference(thread, &field)?;
        Some((next, field_of(next.class(), name)?))
    })
}

fn set_fields(thread: &Thread, directory: &str) -> JavaResult<()> {
    for &(class, way, content) in &known::RESET_FIELDS {
        if let Some((owner, field)) = initialized(class).and_then(|class| locate(thread, class, way))
            && let Some(value) = make(thread, content, directory)?
        {
            owner.set_value(thread, &field, value);
        }
    }
    Ok(())
}

/// `None` if the template's value holds for the child too.
fn make(thread: &Thread, content: Content, directory: &str) -> JavaResult<Option<Value>> {
    let directory_bytes = || allocate::primitive_array(thread, BasicType::Byte, directory.as_bytes());
    let search_path = |property: &str, skips_empty_entries: bool| {
        let Some(path) = saved_property(thread, property)? else { return Ok(None) };
        Ok(Some(known::URL_CLASS_PATH_INIT.construct(thread, &[path.into(), skips_empty_entries.into()])?.into()))
    };
    Ok(match content {
        Content::Property(name) => Some(saved_property(thread, name)?.into()),
        Content::DirectoryBytes => Some(directory_bytes()?.into()),
        Content::DirectoryPath => {
            let arguments = [known::FILE_SYSTEM.call(thread, &[])?, directory_bytes()?.into()];
            Some(known::UNIX_PATH_INIT.construct(thread, &arguments)?.into())
        }
        Content::DirectMemoryLimit => {
            let follows_heap =
                matches!(process::options().property(known::DIRECT_MEMORY_LIMIT), None | Some("" | "-1"));
            follows_heap.then(|| (vm_heap::usage().maximum as i64).into())
        }
        Content::ClassPath => return search_path(known::CLASS_PATH, false),
        Content::BootClassPath => return search_path(known::BOOT_CLASS_PATH, true),
    })
}

fn saved_property(thread: &Thread, name: &str) -> JavaResult<Option<Handle>> {
    Ok(known::SAVED_PROPERTY.call(thread, &[strings::new(thread, name)?.into()])?.reference())
}

/// The library takes `--add-reads`, `--add-exports` and `--add-opens` out of the properties.
fn extend_modules(thread: &Thread) -> JavaResult<()> {
    if process::options().properties.iter().any(|(name, _)| name.starts_with(known::MODULE_PROPERTIES)) {
        let layer = SYSTEM.java_class(thread).get_value(thread, &known::BOOT_LAYER);
        known::ADD_READS.call(thread, &[layer])?;
        known::ADD_EXPORTS_AND_OPENS.call(thread, &[layer])?;
    }
    Ok(())
}

fn report_module_failure(thread: &Thread) -> JavaResult<Value> {
    let cause = thread.take_exception();
    let message = strings::new(thread, "Error occurred during initialization of boot layer")?;
    known::LOG_INIT_EXCEPTION.call(thread, &[false.into(), false.into(), message.into(), cause.into()])
}
