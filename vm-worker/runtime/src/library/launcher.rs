//! What the launcher calls in the class library.

use crate::{known_classes, known_methods};

known_classes! {
    HELPER = "sun/launcher/LauncherHelper";
    IO_EXCEPTION = "java/io/IOException";
    SHUTDOWN = "java/lang/Shutdown";
    VERSION = "java/lang/VersionProps";
    ZIP_FILE = "java/util/zip/ZipFile";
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
