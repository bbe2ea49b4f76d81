//! What the library remembers about its process, and a child of the fork server therefore has to replace.

use Content::{BootClassPath, ClassPath, DirectMemoryLimit, DirectoryBytes, DirectoryPath, Property};

use super::class::SYSTEM;
use crate::{known_classes, known_fields, known_methods};

#[derive(Clone, Copy)]
pub enum Content {
    Property(&'static str),
    DirectoryBytes,
    DirectoryPath,
    DirectMemoryLimit,
    ClassPath,
    BootClassPath,
}

/// A class, the way from one of its static fields to the field to set, and what goes there.
///
/// `a|b` is the first of those fields that the library has. Later rows use earlier ones. A class that is not initialized yet is left alone.
/// A child sets these before anything is compiled.
pub static RESET_FIELDS: [(&str, &[&str], Content); 9] = [
    ("jdk/internal/util/StaticProperty", &["USER_DIR"], Property("user.dir")),
    ("jdk/internal/util/StaticProperty", &["JAVA_IO_TMPDIR"], Property("java.io.tmpdir")),
    ("java/io/File", &["fs|FS", "userDir"], Property("user.dir")),
    ("sun/nio/fs/DefaultFileSystemProvider", &["INSTANCE", "theFileSystem", "defaultDirectory"], DirectoryBytes),
    ("java/io/FilePermission", &["here"], DirectoryPath),
    ("jdk/internal/misc/VM", &["directMemory"], DirectMemoryLimit),
    ("java/nio/Bits", &["MAX_MEMORY"], DirectMemoryLimit),
    ("jdk/internal/loader/ClassLoaders", &["APP_LOADER", "ucp"], ClassPath),
    ("jdk/internal/loader/ClassLoaders", &["BOOT_LOADER", "ucp"], BootClassPath),
];

/// These remember the environment, the pid, a seed or a file for good. A template that has initialized one is unfit.
pub static UNTOUCHED_CLASSES: [&str; 12] = [
    "java/io/File$TempDirectory",
    "java/lang/Math$RandomNumberGeneratorHolder",
    "java/lang/ProcessEnvironment",
    "java/lang/ProcessHandleImpl",
    "java/lang/StrictMath$RandomNumberGeneratorHolder",
    "java/lang/management/ManagementFactory",
    "java/nio/file/TempFileHelper",
    "java/security/Security",
    "java/util/Random",
    "java/util/SplittableRandom",
    "java/util/TimeZone",
    "sun/security/provider/PolicyFile",
];

pub const CLASS_PATH: &str = "java.class.path";
/// Among the saved properties only.
pub const BOOT_CLASS_PATH: &str = "jdk.boot.class.path.append";
pub const DIRECT_MEMORY_LIMIT: &str = "sun.nio.MaxDirectMemorySize";
pub const FILE_NAME_ENCODING: &str = "sun.jnu.encoding";
pub const MODULE_PROPERTIES: &str = "jdk.module.add";

known_classes! {
    DEFAULT_PROVIDER = "sun/nio/fs/DefaultFileSystemProvider";
    MAP = "java/util/HashMap";
    MODULE_BOOTSTRAP = "jdk/internal/module/ModuleBootstrap";
    UNIX_PATH = "sun/nio/fs/UnixPath";
    URL_CLASS_PATH = "jdk/internal/loader/URLClassPath";
    VM = "jdk/internal/misc/VM";
}

known_fields! {
    BOOT_LAYER = SYSTEM, "bootLayer";
    PROPERTIES = SYSTEM, "props";
    SAVED_PROPERTIES = VM, "savedProps";
}

known_methods! {
    ADD_EXPORTS_AND_OPENS = MODULE_BOOTSTRAP, "addExtraExportsAndOpens", "(Ljava/lang/ModuleLayer;)Z" | "(Ljava/lang/ModuleLayer;)V";
    ADD_READS = MODULE_BOOTSTRAP, "addExtraReads", "(Ljava/lang/ModuleLayer;)V";
    FILE_SYSTEM = DEFAULT_PROVIDER, "theFileSystem", "()Ljava/nio/file/FileSystem;";
    LOG_INIT_EXCEPTION = SYSTEM, "logInitException", "(ZZLjava/lang/String;Ljava/lang/Throwable;)V";
    MAP_PUT = MAP, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
    SAVED_PROPERTY = VM, "getSavedProperty", "(Ljava/lang/String;)Ljava/lang/String;";
    UNIX_PATH_INIT = UNIX_PATH, "<init>", "(Lsun/nio/fs/UnixFileSystem;[B)V";
    URL_CLASS_PATH_INIT = URL_CLASS_PATH, "<init>", "(Ljava/lang/String;Z)V";
}
