//! The types of events and constants. The installed JDK's `metadata.bin` gives their ids and layouts, and is extended
//! with this VM's own before the library reads it.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use vm_classfile::{Reader, Truncated};
use vm_runtime::library::recorder::{METADATA_FILE, MODULE};
use vm_runtime::{loader, process};

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let installed = loader::read_image(MODULE, METADATA_FILE).expect("the recorder's module has its metadata");
    let samples_allocations = process::options().recorder.allocation_interval.is_some();
    extend(&installed, samples_allocations).and_then(Schema::read).expect("the recorder's metadata is complete")
});

pub struct Schema {
    /// What the library reads in place of the installed file.
    pub file: Vec<u8>,
    types: FxHashMap<String, Type>,
}

pub struct Type {
    pub id: u64,
    /// An event's begin with those that the library adds.
    pub(super) fields: Vec<Field>,
}

pub(super) struct Field {
    pub name: String,
    pub type_name: String,
    /// The value is a key into its type's pool.
    pub is_constant: bool,
    pub is_array: bool,
}

/// A type as the file has it.
struct Declaration<'a> {
    name: String,
    id: u64,
    implicit_fields: Vec<Field>,
    fields: Vec<Field>,
    encoded_fields: &'a [u8],
    encoded_rest: &'a [u8],
}

/// A field's name, type, label and annotation.
type Addition = (&'static str, &'static str, &'static str, &'static str);

const CLASS: &str = "java.lang.Class";
const BYTES: &str = "jdk.jfr.DataAmount(BYTES)";
const IS_ARRAY: Addition = ("isArray", "boolean", "Array", "");
const OBJECT_SIZE: Addition = ("objectSize", "int", "Instance Size", "");
const ALLOCATION_FIELDS: [Addition; 4] =
    [("objectClass", CLASS, "Object Class", ""), IS_ARRAY, OBJECT_SIZE, ("allocationSize", "long", "Size", BYTES)];
/// The events that this VM adds, each with its name and label.
pub const ALLOCATION_EVENTS: [(&str, &str); 2] = [
    ("jdk.OptoInstanceObjectAllocation", "Instance Allocation in Optimized Code"),
    ("jdk.OptoArrayObjectAllocation", "Array Allocation in Optimized Code"),
];

impl Schema {
    fn read(file: Vec<u8>) -> Result<Schema, Truncated> {
        let entry = |Declaration { name, id, mut implicit_fields, fields, .. }| {
            implicit_fields.extend(fields);
            (name, Type { id, fields: implicit_fields })
        };
        let types = declarations(&file)?.0.into_iter().map(entry).collect();
        Ok(Schema { file, types })
    }

    pub fn find(&self, name: &str) -> Option<&Type> {
        self.types.get(name)
    }

    pub(super) fn get(&self, name: &str) -> &Type {
        self.find(name).unwrap_or_else(|| panic!("the recorder's metadata has no type {name}"))
    }
}

fn text(reader: &mut Reader) -> Result<String, Truncated> {
    let length = reader.u16()?;
    Ok(String::from_utf8_lossy(reader.take(length.into())?).into_owned())
}

fn flags<const N: usize>(reader: &mut Reader) -> Result<[bool; N], Truncated> {
    Ok(reader.array()?.map(|byte: u8| byte != 0))
}

fn skip_texts(reader: &mut Reader, count: usize) -> Result<(), Truncated> {
    (0..count).try_for_each(|_| text(reader).map(drop))
}

/// What later libraries have added to the file's declaration of a type.
#[derive(Clone, Copy)]
struct Format {
    has_level: bool,
    has_internal_mark: bool,
}

const FORMATS: [Format; 3] = [
    Format { has_level: false, has_internal_mark: false },
    Format { has_level: false, has_internal_mark: true },
    Format { has_level: true, has_internal_mark: true },
];

/// The file does not name its format, so that is the one in which it ends with its last type.
fn declarations(file: &[u8]) -> Result<(Vec<Declaration<'_>>, Format), Truncated> {
    let read = |format| {
        let reader = &mut Reader::new(file);
        let types: Result<Vec<_>, _> = (0..reader.u32().ok()?).map(|_| declaration(reader, format)).collect();
        reader.rest().is_empty().then_some((types.ok()?, format))
    };
    FORMATS.into_iter().find_map(read).ok_or(Truncated)
}

fn declaration<'a>(reader: &mut Reader<'a>, format: Format) -> Result<Declaration<'a>, Truncated> {
    let count = reader.u32()?;
    let at_fields = reader.rest();
    let fields = (0..count).map(|_| field(reader)).collect::<Result<_, _>>()?;
    let at_rest = reader.rest();
    let name = text(reader)?;
    skip_texts(reader, 3)?;
    let [has_thread, has_stack, is_timed] = flags(reader)?;
    let is_periodic = !text(reader)?.is_empty();
    let [has_cutoff, _has_throttle] = flags(reader)?;
    skip_texts(reader, format.has_level.into())?;
    // Whether it is experimental, and whether it is internal.
    reader.take(1 + usize::from(format.has_internal_mark))?;
    let id = u64::from_be_bytes(reader.array()?);
    let [is_event, _is_relation] = flags(reader)?;
    let implicit = [
        ("startTime", "long", true),
        ("duration", "long", is_timed && !is_periodic || has_cutoff),
        ("eventThread", "java.lang.Thread", has_thread),
        ("stackTrace", "jdk.types.StackTrace", has_stack && !is_periodic),
    ];
    let implicit_fields =
        implicit.into_iter().filter(|&(.., is_present)| is_event && is_present).map(|(name, of, _)| Field {
            name: name.into(),
            type_name: of.into(),
            is_constant: of != "long",
            is_array: false,
        });
    Ok(Declaration {
        name,
        id,
        implicit_fields: implicit_fields.collect(),
        fields,
        encoded_fields: &at_fields[..at_fields.len() - at_rest.len()],
        encoded_rest: &at_rest[..at_rest.len() - reader.rest().len()],
    })
}

fn field(reader: &mut Reader) -> Result<Field, Truncated> {
    let (name, type_name) = (text(reader)?, text(reader)?);
    skip_texts(reader, 2)?;
    let [is_constant, is_array, _is_unsigned] = flags(reader)?;
    skip_texts(reader, 3)?;
    let [_is_experimental] = flags(reader)?;
    Ok(Field { name, type_name, is_constant, is_array })
}

fn extend(installed: &[u8], samples_allocations: bool) -> Result<Vec<u8>, Truncated> {
    let (types, format) = declarations(installed)?;
    let mut out = Vec::from(((types.len() + ALLOCATION_EVENTS.len()) as u32).to_be_bytes());
    for declared in &types {
        let additions: &[Addition] = match &*declared.name {
            "jdk.DataLoss" => &[("events", "long", "Events", "")],
            CLASS if samples_allocations => &[IS_ARRAY, OBJECT_SIZE],
            _ => &[],
        };
        put_fields(&mut out, declared.fields.len(), declared.encoded_fields, additions);
        out.extend(declared.encoded_rest);
    }
    let first_free_id = types.iter().map(|declared| declared.id + 1).max().unwrap_or(0);
    for ((name, label), id) in ALLOCATION_EVENTS.into_iter().zip(first_free_id..) {
        put_fields(&mut out, 0, &[], &ALLOCATION_FIELDS);
        put_texts(&mut out, [name, label, "", "Java Application"]);
        // An instant event with a thread and a stack trace, and no other settings.
        out.extend([1, 1, 0]);
        put_texts(&mut out, [""]);
        out.extend([0; 2]);
        if format.has_level {
            put_texts(&mut out, [""]);
        }
        out.extend(std::iter::repeat_n(0, 1 + usize::from(format.has_internal_mark)));
        out.extend(id.to_be_bytes().into_iter().chain([1, 0]));
    }
    Ok(out)
}

fn put_fields(out: &mut Vec<u8>, count: usize, encoded: &[u8], additions: &[Addition]) {
    out.extend(((count + additions.len()) as u32).to_be_bytes());
    out.extend(encoded);
    for &(name, type_name, label, annotation) in additions {
        put_texts(out, [name, type_name, label, ""]);
        out.extend([u8::from(type_name == CLASS), 0, 0]);
        put_texts(out, [annotation, "", ""]);
        out.push(0);
    }
}

fn put_texts<const N: usize>(out: &mut Vec<u8>, texts: [&str; N]) {
    for text in texts {
        out.extend((text.len() as u16).to_be_bytes().iter().chain(text.as_bytes()));
    }
}
