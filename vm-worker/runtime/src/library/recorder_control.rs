//! What the flight recorder's natives call in the class library.

use crate::{known_classes, known_fields, known_methods};

/// By `LogTag`'s ids.
pub const LOG_TAGS: [&str; 14] = [
    "jfr",
    "jfr,system",
    "jfr,system,event",
    "jfr,system,setting",
    "jfr,system,bytecode",
    "jfr,system,parser",
    "jfr,system,metadata",
    "jfr,system,streaming",
    "jfr,system,throttle",
    "jfr,metadata",
    "jfr,event",
    "jfr,setting",
    "jfr,dcmd",
    "jfr,startup",
];
/// `LogLevel.WARN`. Only errors are above it.
pub const WARNING: i32 = 4;

known_classes! {
    BYTE_STREAM = "java/io/ByteArrayInputStream";
    COMMAND = "jdk/jfr/internal/dcmd/AbstractDCmd";
    ARRAYS = "java/util/Arrays";
    LOG_TAG = "jdk/jfr/internal/LogTag";
    REPOSITORY = "jdk/jfr/internal/Repository";
    SAFE_PATH = "jdk/jfr/internal/SecuritySupport$SafePath";
    START_COMMAND = "jdk/jfr/internal/dcmd/DCmdStart";
}

known_fields! {
    LOG_LEVEL = LOG_TAG, "tagSetLevel";
}

known_methods! {
    AS_LIST = ARRAYS, "asList", "([Ljava/lang/Object;)Ljava/util/List;";
    BYTE_STREAM_INIT = BYTE_STREAM, "<init>", "([B)V";
    EXECUTE = COMMAND, "execute", "(Ljava/lang/String;Ljava/lang/String;C)[Ljava/lang/String;";
    GET_REPOSITORY = REPOSITORY, "getRepository", "()Ljdk/jfr/internal/Repository;";
    SAFE_PATH_INIT = SAFE_PATH, "<init>", "(Ljava/lang/String;)V";
    SET_BASE_PATH = REPOSITORY, "setBasePath", "(Ljdk/jfr/internal/SecuritySupport$SafePath;)V";
    START_COMMAND_INIT = START_COMMAND, "<init>", "()V";
}
