//! The search for a JDK, among folders that look like one.

use std::fs;
use std::os::unix::fs::symlink;

use vm_options::Jdk;

#[test]
fn the_first_jdk_of_version_17_is_taken() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for (name, version) in [("home", "17"), ("linked", "17.0.2"), ("jvm/a", "171"), ("jvm/b", "17.0.9"), ("new", "21")]
    {
        for (file, text) in [("bin/java", ""), ("lib/modules", ""), ("release", &format!("JAVA_VERSION=\"{version}\""))]
        {
            let path = root.join(name).join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }
    symlink(root.join("linked/bin/java"), root.join("java")).unwrap();
    let find =
        |home, path, installed| Jdk::find_in(Some(root.join(home)), root.join(path).as_os_str(), &root.join(installed));

    assert_eq!(find("home", ".", "jvm").unwrap().version, "17");
    assert_eq!(find("new", ".", "jvm"), Ok(Jdk { home: root.join("linked"), version: "17.0.2".into() }));
    assert_eq!(find("absent", "new/bin", "jvm").unwrap().version, "17.0.9");
    let error = find("new", "new/bin", "absent").unwrap_err().to_string();
    assert!(error.matches("is version 21").count() == 1 && error.contains("apt install openjdk-17"), "{error}");
}
