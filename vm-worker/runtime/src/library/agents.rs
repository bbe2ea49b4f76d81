//! What JVMTI uses of the class library.

use super::class::{CLASS, THREAD, THREAD_GROUP};
use super::field::REFERENT;
use super::tools::MODULES;
use crate::{Handle, Thread, known_fields, known_methods};

/// The name and descriptor of the method through which an agent adds to the system loader's path.
pub const APPEND_TO_CLASS_PATH: (&str, &str) = ("appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");

known_fields! {
    REDEFINED_COUNT = CLASS, "classRedefinedCount";
    CONTEXT_LOADER = THREAD, "contextClassLoader";
    GROUP_IS_DAEMON = THREAD_GROUP, "daemon";
    GROUP_MAX_PRIORITY = THREAD_GROUP, "maxPriority";
    GROUP_CHILDREN = THREAD_GROUP, "groups";
    GROUP_WEAK_CHILDREN = THREAD_GROUP, "weaks" in 21..;
}

known_methods! {
    ADD_EXPORTS = MODULES, "addExports", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V";
    ADD_OPENS = MODULES, "addOpens", "(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V";
    ADD_PROVIDES = MODULES, "addProvides", "(Ljava/lang/Module;Ljava/lang/Class;Ljava/lang/Class;)V";
    ADD_READS = MODULES, "addReads", "(Ljava/lang/Module;Ljava/lang/Module;)V";
    ADD_USES = MODULES, "addUses", "(Ljava/lang/Module;Ljava/lang/Class;)V";
    TRANSFORMED_BY_AGENT = MODULES, "transformedByAgent", "(Ljava/lang/Module;)V";
    INTERRUPT = THREAD, "interrupt", "()V";
    VIRTUAL_THREAD_GROUP = THREAD, "virtualThreadGroup", "()Ljava/lang/ThreadGroup;" in 21..;
}

pub fn subgroups(thread: &Thread, group: Handle) -> Vec<Handle> {
    let listed =
        |field| group.get_reference(thread, field).into_iter().flat_map(|array| array.references(thread)).flatten();
    let mut children: Vec<Handle> = listed(&GROUP_CHILDREN).collect();
    if GROUP_WEAK_CHILDREN.is_present() {
        children.extend(listed(&GROUP_WEAK_CHILDREN).filter_map(|weak| weak.get_reference(thread, &REFERENT)));
    }
    children
}
