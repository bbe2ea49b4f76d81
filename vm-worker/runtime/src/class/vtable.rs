//! Virtual tables, by the rules of overriding (JVMS 5.4.5). Interface methods have no slots here: see `link::select`.

use std::mem::offset_of;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use vm_classfile::{AccessFlags, MethodInfo};

use crate::metadata::class::INTERFACE_CACHE_SLOTS;
use crate::{Class, Meta, MethodRef, PackageRef};

/// Consecutive slots go to the methods of one interface, so that they never collide with each other.
static NEXT_INTERFACE_SLOT: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, Copy)]
pub(super) enum Entry {
    Inherited(MethodRef),
    /// An index of the class's own methods.
    Own(usize),
}

pub(super) struct Plan {
    pub entries: Vec<Entry>,
    /// One for each of the class's own methods.
    pub dispatch_offsets: Vec<u32>,
    /// A final method that the class tries to override.
    pub overridden_final: Option<MethodRef>,
}

impl Class {
    pub(crate) fn vtable(&self) -> &[MethodRef] {
        let first = (self.address() as usize + size_of::<Class>()) as *const MethodRef;
        // SAFETY: the table was written behind the class when that was built.
        unsafe { std::slice::from_raw_parts(first, self.vtable_length as usize) }
    }

    /// After a supertype's redefinition. An old method would still run the new one, but more slowly.
    ///
    /// # Safety
    /// The world is stopped.
    pub(super) unsafe fn select_newest_methods(&self) {
        let first = (self.address() as usize + size_of::<Class>()) as *mut MethodRef;
        for index in 0..self.vtable_length as usize {
            // SAFETY: the slot is in the table, which no thread reads across a safepoint.
            unsafe { first.add(index).write(first.add(index).read().newest()) };
        }
        self.interface_cache.iter().for_each(|entry| entry.store(0, Relaxed));
        self.selections.write().clear();
    }

    /// # Safety
    /// `offset` is the dispatch offset of a method that this class or a superclass declares.
    #[inline]
    pub(crate) unsafe fn virtual_method(&self, offset: u32) -> MethodRef {
        // SAFETY: a subclass's table is at least as long.
        unsafe { Meta::at(*((self.address() as usize + offset as usize) as *const u32)) }
    }
}

fn is_virtual(method: &MethodInfo) -> bool {
    !method.flags.intersects(AccessFlags::STATIC | AccessFlags::PRIVATE) && !method.name.starts_with('<')
}

fn is_package_private(flags: AccessFlags) -> bool {
    !flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED)
}

fn slot_offset(slot: usize) -> u32 {
    (size_of::<Class>() + slot * size_of::<MethodRef>()) as u32
}

fn interface_offset() -> u32 {
    let slot = NEXT_INTERFACE_SLOT.fetch_add(1, Relaxed) as usize % INTERFACE_CACHE_SLOTS;
    (offset_of!(Class, interface_cache) + slot * size_of::<u64>()) as u32
}

pub(super) fn plan(
    methods: &[MethodInfo],
    is_interface: bool,
    superclass: Option<&Class>,
    package: PackageRef,
) -> Plan {
    let inherited = superclass.map_or(&[][..], Class::vtable);
    let entries = inherited.iter().copied().map(Entry::Inherited).collect();
    let mut plan = Plan { entries, dispatch_offsets: vec![0; methods.len()], overridden_final: None };
    let is_visible = |method: &MethodRef| !is_package_private(method.flags()) || method.holder.package == package;
    // Overriding is transitive: it is enough to see any method that the slot has held.
    let is_overridable = |slot: usize| {
        let ancestors = superclass.into_iter().flat_map(Class::ancestry);
        ancestors.filter_map(|class| class.vtable().get(slot).copied()).any(|method| is_visible(&method))
    };
    for (index, method) in methods.iter().enumerate().filter(|(_, method)| is_virtual(method)) {
        let overridden = (inherited.iter().enumerate())
            .filter(|(slot, old)| old.is_named(&method.name, &method.descriptor) && is_overridable(*slot));
        let mut own_slot = None;
        for (slot, old) in overridden {
            if old.flags().is_final() && is_visible(old) {
                plan.overridden_final = Some(*old);
            }
            if !is_interface {
                plan.entries[slot] = Entry::Own(index);
                own_slot = Some(slot);
            }
        }
        // Another package may override what a package-private method overrides, without overriding that method.
        plan.dispatch_offsets[index] = match own_slot {
            _ if is_interface => interface_offset(),
            Some(slot) if !is_package_private(method.flags) => slot_offset(slot),
            _ => {
                plan.entries.push(Entry::Own(index));
                slot_offset(plan.entries.len() - 1)
            }
        };
    }
    plan
}
