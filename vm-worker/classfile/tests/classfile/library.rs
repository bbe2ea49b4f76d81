//! Everything in java.base is valid input.

use vm_classfile::flow::FrameKinds;
use vm_classfile::{Bci, ClassFile, descriptor};

use crate::jdk;

#[test]
fn frame_kinds_agree_with_the_declared_variables() {
    let mut instructions = 0;
    for class in jdk::JAVA_BASE.values().map(|bytes| jdk::parse(bytes)) {
        instructions += check_frame_kinds(&class);
    }
    assert!(instructions > 1_000_000);
}

fn check_frame_kinds(class: &ClassFile) -> usize {
    let mut instructions = 0;
    for (method, code) in class.methods.iter().filter_map(|method| Some((method, method.code.as_ref()?))) {
        let place = |bci: Bci| format!("{}.{}{} at {bci}", class.name, method.name, method.descriptor);
        let kinds = FrameKinds::analyze(method, &class.pool).unwrap_or_else(|it| panic!("{it}: {}", place(it.bci)));
        for variable in code.local_variables.iter().filter(|variable| variable.length > 0) {
            let declared = descriptor::basic_type(class.pool.utf8(variable.descriptor).unwrap()).unwrap().kind();
            let found = kinds.at(variable.start).unwrap().locals[usize::from(variable.slot)];
            assert_eq!(found, Some(declared), "{}", place(variable.start));
        }
        instructions += code.instructions().count();
    }
    instructions
}
