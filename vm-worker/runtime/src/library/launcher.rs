//! What the launcher calls in the class library.

use crate::{Thread, known_classes, known_fields, known_methods};

known_classes! {
    HELPER = "sun/launcher/LauncherHelper";
    IO_EXCEPTION = "java/io/IOException";
    SHUTDOWN = "java/lang/Shutdown";
    VERSION = "java/lang/VersionProps";
    ZIP_FILE = "java/util/zip/ZipFile";
}

known_fields! {
    MAIN_TYPE = HELPER, "mainType" in 21..=21;
    IS_MAIN_STATIC = HELPER, "isStaticMain" in 25..;
    MAIN_LACKS_ARGUMENTS = HELPER, "noArgMain" in 25..;
}

known_methods! {
    CHECK_AND_LOAD_MAIN = HELPER, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;";
    DESCRIBE_MODULE = HELPER, "describeModule", "(Ljava/lang/String;)V";
    LIST_MODULES = HELPER, "listModules", "()V";
    SHOW_SETTINGS = HELPER, "showSettings", "(ZLjava/lang/String;JJJ)V";
    OPEN_ZIP_FILE = ZIP_FILE, "<init>", "(Ljava/lang/String;)V";
    PRINT_VERSION = VERSION, "print", "(Z)V";
    RUN_SHUTDOWN_HOOKS = SHUTDOWN, "shutdown", "()V";
}

pub struct MainMethod {
    pub is_static: bool,
    pub takes_arguments: bool,
}

/// What `checkAndLoadMain` has found.
pub fn main_method(thread: &Thread) -> MainMethod {
    const WITHOUT_ARGUMENTS: i32 = 1;
    const INSTANCE: i32 = 2;
    let statics = HELPER.java_class(thread);
    if IS_MAIN_STATIC.is_present() {
        let is_set = |field| statics.get::<u8>(field) != 0;
        return MainMethod { is_static: is_set(&IS_MAIN_STATIC), takes_arguments: !is_set(&MAIN_LACKS_ARGUMENTS) };
    }
    let bits: i32 = if MAIN_TYPE.is_present() { statics.get(&MAIN_TYPE) } else { 0 };
    MainMethod { is_static: bits & INSTANCE == 0, takes_arguments: bits & WITHOUT_ARGUMENTS == 0 }
}
