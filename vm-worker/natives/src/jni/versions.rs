//! The versions of JNI.

/// Each version of JNI, with the release of Java that brought it.
const VERSIONS: [(i32, u16); 11] = [
    (0x1_0001, 1),
    (0x1_0002, 2),
    (0x1_0004, 4),
    (0x1_0006, 6),
    (0x1_0008, 8),
    (0x9_0000, 9),
    (0xa_0000, 10),
    (0x13_0000, 19),
    (0x14_0000, 20),
    (0x15_0000, 21),
    (0x18_0000, 24),
];

/// Those of the library's release, oldest first.
pub(super) fn versions() -> impl Iterator<Item = i32> {
    let release = vm_runtime::process::jdk().release();
    VERSIONS.into_iter().filter(move |&(_, since)| since <= release).map(|(version, _)| version)
}

pub(crate) fn is_supported(version: i32) -> bool {
    versions().any(|supported| supported == version)
}
