//! Places fields in instances and in mirrors.

use vm_classfile::{BasicType, ClassFile, FieldInfo, Hints};
use vm_heap::{Scan, Shape, layout};

use crate::library::class;
use crate::metadata::class::Layout;
use crate::{Class, library, size_of_type};

/// Keeps the fields of a `@Contended` class off its neighbours' cache lines.
const CONTENDED_PADDING: usize = 64;

pub(super) struct Placement {
    pub shape: Shape,
    pub layout: Layout,
    /// One for each of the file's fields.
    pub offsets: Vec<u32>,
}

pub(super) fn place(file: &ClassFile, superclass: Option<&Class>, is_boot: bool) -> Placement {
    let is_mirror = is_boot && file.name == class::CLASS.name;
    let inherited_end = superclass.map_or(layout::HEADER_SIZE, |class| class.layout.fields_end);
    let padding = if file.hints.contains(Hints::CONTENDED) { CONTENDED_PADDING } else { 0 };
    let start = if is_mirror { layout::MIRROR_HEADER_SIZE } else { inherited_end + padding };
    let mut offsets = vec![0; file.fields.len()];
    let fields_end = pack(file, &mut offsets, start, |field| !field.flags.is_static()) + padding;
    let instance_size = fields_end.next_multiple_of(layout::ALIGNMENT);

    // The few classes that are loaded before `Class` have no static fields.
    let mirror_size = class::CLASS.if_loaded().map_or(instance_size, |class| class.shape.instance_size as usize);
    let is_reference = |field: &FieldInfo| field.basic_type == BasicType::Reference;
    let references_end = pack(file, &mut offsets, mirror_size, |f| f.flags.is_static() && is_reference(f));
    let statics_end = pack(file, &mut offsets, references_end, |f| f.flags.is_static() && !is_reference(f));

    let is_referent = |field: &FieldInfo| is_boot && file.name == class::REFERENCE.name && field.name == "referent";
    let own_references = (file.fields.iter().zip(&offsets))
        .filter(|(field, _)| !field.flags.is_static() && is_reference(field) && !is_referent(field))
        .map(|(_, &offset)| offset);
    let inherited_references = superclass.iter().flat_map(|class| class.shape.reference_offsets.iter().copied());
    let scan = match library::reference_strength(&file.name) {
        Some(strength) if is_boot => Scan::Reference(strength),
        _ if is_mirror => Scan::Mirror,
        _ => superclass.map_or(Scan::Instance, |class| class.shape.scan),
    };
    let reference_offsets = inherited_references.chain(own_references).collect();
    let own_owner_field = file.fields.iter().position(|field| is_boot && field.name == library::OWNER_FIELD);
    let owner_field =
        own_owner_field.map_or(superclass.map_or(0, |class| class.shape.owner_field), |index| offsets[index]);
    Placement {
        shape: Shape {
            scan,
            element_shift: 0,
            instance_size: instance_size as u32,
            owner: 0,
            owner_field,
            reference_offsets,
        },
        layout: Layout {
            fields_end,
            statics_size: statics_end - mirror_size,
            static_references: (references_end - mirror_size) / vm_heap::reference_size(),
        },
        offsets,
    }
}

/// At each offset goes the largest field that is aligned there. Returns the end of the last.
fn pack(file: &ClassFile, offsets: &mut [u32], start: usize, is_chosen: impl Fn(&FieldInfo) -> bool) -> usize {
    let mut by_size: [Vec<usize>; 4] = Default::default();
    for (index, field) in file.fields.iter().enumerate().rev().filter(|(_, field)| is_chosen(field)) {
        by_size[size_of_type(field.basic_type).trailing_zeros() as usize].push(index);
    }
    let mut offset = start;
    while by_size.iter().any(|waiting| !waiting.is_empty()) {
        let aligned = (0..by_size.len()).rev().filter(|shift| offset.is_multiple_of(1 << shift));
        offset += match aligned.into_iter().find_map(|shift| Some((by_size[shift].pop()?, shift))) {
            Some((index, shift)) => {
                offsets[index] = offset as u32;
                1 << shift
            }
            None => 1,
        };
    }
    offset
}
