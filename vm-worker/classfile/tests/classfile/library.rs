//! Everything in java.base is valid input.

use vm_classfile::extend::{Member, add_members};
use vm_classfile::flow::FrameKinds;
use vm_classfile::{AccessFlags, Bci, ClassFile, ClassView, Constant, MemberTag, Version, descriptor, locking, verify};

use crate::jdk::{JAVA_BASE, parse};
use crate::verdict::{LIBRARY, Loader};

#[test]
fn frame_kinds_agree_with_the_declared_variables() {
    let mut instructions = 0;
    for class in LIBRARY.values() {
        instructions += check_frame_kinds(class);
    }
    assert!(instructions > 1_000_000);
}

#[test]
fn added_members_follow_the_old_ones() {
    let field = Member::new(AccessFlags::PRIVATE, "ädded", "J");
    let method = Member { code: Some(&[177]), annotation: Some("LMark;"), ..Member::new(field.flags, "added", "()V") };
    for bytes in JAVA_BASE.values().step_by(7) {
        let old = parse(bytes);
        if !old.flags.is_interface() {
            let mut new = parse(&add_members(bytes, &[field], &[method]).unwrap());
            let (added_field, added_method) = (new.fields.pop().unwrap(), new.methods.pop().unwrap());
            assert_eq!((&*added_field.name, &*added_method.code.unwrap().bytes), (field.name, &[177][..]));
            assert!(added_method.annotations.find(&new.pool, "LMark;").is_some());
            assert_eq!(format!("{:?}", ClassFile { pool: old.pool.clone(), ..new }), format!("{old:?}"));
        }
        assert_eq!(add_members(&bytes[..20], &[field], &[]), None);
    }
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

#[test]
fn all_locking_is_proved_structured() {
    for class in LIBRARY.values() {
        for method in &class.methods {
            let is_structured = method.code.as_ref().is_none_or(|code| locking::is_structured(code, &class.pool));
            assert!(is_structured, "{}.{}", class.name, method.name);
        }
    }
}

#[test]
fn every_class_passes_type_checking() {
    for class in LIBRARY.values() {
        assert_eq!(verify(&class.view(), &mut Loader::new(class)), Ok(()));
    }
}

#[test]
fn every_class_that_java_5_could_have_written_passes_inference() {
    let is_new = |entry: &Constant| matches!(entry, Constant::Member { tag: MemberTag::InterfaceMethod, .. });
    let mut inferred = 0;
    for class in LIBRARY.values() {
        let view = ClassView { version: Version { major: 49, minor: 0 }, ..class.view() };
        match verify(&view, &mut Loader::new(class)) {
            Ok(()) => inferred += 1,
            // Static and special calls of interface methods came with Java 8.
            Err(error) => assert!(
                error.to_string().contains("Illegal type in constant pool")
                    && class.pool.iter().any(|(_, it)| is_new(it)),
                "{error}"
            ),
        }
    }
    assert!(inferred > LIBRARY.len() * 9 / 10);
}
