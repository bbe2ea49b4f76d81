//! The message for a null operand, at every instruction of a few classes.

use std::fs;

use vm_classfile::null_message;

use crate::jdk;

#[test]
fn messages_equal_hotspots_at_every_instruction() {
    let folder = jdk::compile(&["NullMessages.java", "NullPaths.java"]);
    let mut classes = vec![jdk::parse(&jdk::class_files(folder.path())["NullPaths"])];
    let library = ["java/util/concurrent/ConcurrentHashMap", "java/util/regex/Pattern", "java/lang/String"];
    classes.extend(library.map(|name| jdk::parse(&jdk::JAVA_BASE[name])));

    let (mut places, mut ours) = (Vec::new(), Vec::new());
    for class in &classes {
        for method in class.methods.iter().filter(|method| !method.name.starts_with('<')) {
            for (bci, _) in method.code.iter().flat_map(|code| code.instructions()).map(Result::unwrap) {
                places.push(format!("{} {} {} {bci}", class.name, method.name, method.descriptor));
                ours.push(null_message::describe(method, &class.pool, bci).unwrap_or("null".into()));
            }
        }
    }
    fs::write(folder.path().join("places"), places.join("\n")).unwrap();
    let mut java = jdk::tool("java");
    java.args(["java.lang", "java.lang.reflect"].map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED")));
    let theirs =
        jdk::output(java.current_dir(folder.path()).args(["-Xshare:off", "-cp", ".", "NullMessages", "places"]));

    assert_eq!(theirs.lines().count(), ours.len());
    let compared = places.iter().zip(&ours).zip(theirs.lines());
    let differences: Vec<_> = compared.filter(|((_, ours), theirs)| ours != theirs).take(20).collect();
    assert!(differences.is_empty(), "{differences:#?}");
}
