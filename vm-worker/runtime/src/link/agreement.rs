//! Imposes loading constraints where linking joins classes of different loaders (JVMS 5.4.2, 5.4.3.2 to 5.4.3.4).

use super::select;
use crate::class::describe;
use crate::library::error;
use crate::loader::constraints::{contestable_names, impose};
use crate::{Class, Field, JavaResult, Method, Thread, Thrown};

fn violation(thread: &Thread, first: &Class, second: &Class, text: String) -> Thrown {
    let (first, second) = (describe::lineage(thread, first), describe::lineage(thread, second));
    thread.throw(&error::LINKAGE, format!("loader constraint violation{text} ({first}; {second})"))
}

pub fn check_field(thread: &Thread, accessor: &Class, field: &Field) -> JavaResult<()> {
    let holder = field.holder;
    let Some(name) = impose(accessor.loader, holder.loader, &field.info.descriptor) else { return Ok(()) };
    let name = name.replace('/', ".");
    let text = format!(
        ": when resolving field \"{}\" of type {name}, the class loader {} of the current class, {accessor}, and the class \
         loader {} for the field's defining {}, {holder}, have different Class objects for type {name}",
        field.name(),
        accessor.loader.name_and_id(thread),
        holder.loader.name_and_id(thread),
        describe::kind(&holder),
    );
    Err(violation(thread, accessor, &holder, text))
}

pub fn check_method(thread: &Thread, accessor: &Class, method: &Method) -> JavaResult<()> {
    let holder = method.holder;
    let Some(name) = impose(accessor.loader, holder.loader, method.descriptor()) else { return Ok(()) };
    let text = format!(
        ": when resolving {}method '{method}' the class loader {} of the current class, {}, and the class loader {} for \
         the method's defining class, {}, have different Class objects for the type {name} used in the signature",
        if holder.is_interface() { "interface " } else { "" },
        accessor.loader.name_and_id(thread),
        accessor.name,
        holder.loader.name_and_id(thread),
        holder.name,
    );
    Err(violation(thread, accessor, &holder, text))
}

/// For the methods that a class overrides or implements.
pub(crate) fn check_overrides(thread: &Thread, class: &Class) -> JavaResult<()> {
    if class.is_interface() || class.supertypes.iter().all(|supertype| supertype.loader == class.loader) {
        return Ok(());
    }
    let inherited = class.supertypes.iter().flat_map(|supertype| &supertype.methods);
    let at_risk = inherited.filter(|m| !m.is_statically_bound() && contestable_names(m.descriptor()).next().is_some());
    for &method in at_risk {
        let Some(selected) = select::try_select(class, method) else { continue };
        if let Some(name) = impose(selected.holder.loader, method.holder.loader, method.descriptor()) {
            return Err(override_violation(thread, class, &method, &selected, &name.replace('/', ".")));
        }
    }
    Ok(())
}

fn override_violation(thread: &Thread, class: &Class, method: &Method, selected: &Method, name: &str) -> Thrown {
    let (above, below) = (method.holder, selected.holder);
    let (loader_above, loader_below) = (above.loader.name_and_id(thread), below.loader.name_and_id(thread));
    let conflict = format!("have different Class objects for the type {name} used in the signature");
    if above.is_interface() {
        let text = format!(
            " in interface itable initialization for class {class}: when selecting method '{method}' the class loader \
             {loader_above} for super interface {above}, and the class loader {loader_below} of the selected method's \
             {}, {below} {conflict}",
            describe::kind(&below)
        );
        return violation(thread, &above, &below, text);
    }
    let text = format!(
        " for class {class}: when selecting overriding method '{selected}' the class loader {loader_below} of the \
         selected method's type {below}, and the class loader {loader_above} for its super type {above} {conflict}"
    );
    violation(thread, &below, &above, text)
}
