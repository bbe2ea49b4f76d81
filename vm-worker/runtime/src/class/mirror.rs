//! `java.lang.Class` objects, which also hold the static fields.

use vm_heap::layout;

use crate::library::{class, field};
use crate::memory::allocate;
use crate::{Class, Handle, JavaResult, Thread};

/// Does nothing until `Class` itself is loaded: start-up calls it again for the classes that came first.
pub(crate) fn create(thread: &Thread, class: &Class, protection_domain: Option<Handle>) -> JavaResult<()> {
    let Some(mirror_class) = class::CLASS.if_loaded() else { return Ok(()) };
    let size =
        (mirror_class.shape.instance_size as usize + class.layout.statics_size).next_multiple_of(layout::ALIGNMENT);
    let object = allocate::raw(thread, &mirror_class, size)?;
    // SAFETY: a mirror starts with these words.
    unsafe {
        object.store(layout::MIRROR_CLASS, class.address());
        object.store(layout::MIRROR_SIZE, size as u32);
        object.store(layout::MIRROR_STATIC_REFERENCES, class.layout.static_references as u32);
    }
    class.mirror.set(Some(object));
    thread.scope(|| {
        let mirror = thread.handle(object);
        mirror.set(&field::CLASS_OWNER, class.owner.id());
        mirror.set_reference(thread, &field::CLASS_LOADER, class.loader.object(thread));
        mirror.set_reference(thread, &field::CLASS_MODULE, class.module().object(thread));
        mirror.set_reference(thread, &field::CLASS_COMPONENT, class.component.map(|class| class.java_class(thread)));
        mirror.set_reference(thread, &field::CLASS_PROTECTION_DOMAIN, protection_domain);
        if field::CLASS_MODIFIERS.is_declared() {
            mirror.set(&field::CLASS_MODIFIERS, class.modifiers as u16);
            mirror.set(&field::CLASS_IS_PRIMITIVE, u8::from(class.is_primitive()));
        }
    });
    Ok(())
}
