//! The search for a JDK, among folders that look like one.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::PathBuf;

use tempfile::TempDir;
use vm_options::Jdk;

fn installations() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for (name, version) in [("home", "17"), ("linked", "17.0.2"), ("jvm/a", "171"), ("jvm/b", "17.0.9"), ("new", "22")]
    {
        let release = format!("JAVA_VERSION=\"{version}\"");
        for (file, text) in [("bin/java", ""), ("bin/javac", ""), ("lib/modules", ""), ("release", &release)] {
            let path = root.join(name).join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }
    symlink(root.join("linked/bin/java"), root.join("java")).unwrap();
    (folder, root)
}

#[test]
fn java_home_is_taken_or_refused_by_name() {
    let (_folder, root) = installations();
    let find = |home| Jdk::find_in(Some(root.join(home)), root.as_os_str(), &root.join("jvm"));
    assert_eq!(find("home").unwrap().version, "17");
    for (home, cause) in [("new", "which is version 22"), ("absent", "which is not a JDK 17")] {
        let error = find(home).unwrap_err().to_string();
        assert!(error.contains(&format!("JAVA_HOME names {}, {cause}", root.join(home).display())), "{error}");
    }
}

#[test]
fn without_java_home_the_first_supported_jdk_is_taken() {
    let (_folder, root) = installations();
    let find = |path, installed| Jdk::find_in(None, root.join(path).as_os_str(), &root.join(installed));
    assert_eq!(find(".", "jvm"), Ok(Jdk { home: root.join("linked"), version: "17.0.2".into() }));
    assert_eq!(find("new/bin", "jvm").unwrap().version, "17.0.9");
    let error = find("new/bin", "absent").unwrap_err().to_string();
    assert!(error.matches("is version 22").count() == 1 && error.contains("apt install default-jdk"), "{error}");
}

#[test]
fn a_java_home_has_our_launcher_and_the_rest_of_its_jdk() {
    let (_folder, root) = installations();
    let find = |home| Jdk::find_in(Some(home), root.as_os_str(), &root).unwrap();
    let (jdk, launcher, parent) = (find(root.join("home")), root.join("vm"), root.join("homes"));
    let user = root.metadata().unwrap().uid();
    let home = jdk.make_java_home(&launcher, &parent, user).unwrap();
    fs::remove_file(home.join("lib")).unwrap();
    assert_eq!(jdk.make_java_home(&launcher, &parent, user).unwrap(), home);
    assert_eq!(home.join("bin/java").read_link().unwrap(), launcher);
    assert!(home.join("bin/javac").is_file() && home.join("lib/modules").is_file());
    assert_ne!(jdk.make_java_home(&root.join("other-vm"), &parent, user).unwrap(), home);
    assert_eq!(find(home), jdk);

    assert!(jdk.make_java_home(&launcher, &parent, user + 1).is_err());
    fs::set_permissions(&parent, fs::Permissions::from_mode(0o777)).unwrap();
    assert!(jdk.make_java_home(&launcher, &parent, user).is_err());
}
