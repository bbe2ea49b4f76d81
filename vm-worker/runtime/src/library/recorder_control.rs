//! What the flight recorder's natives call in the class library.

use super::recorder::METADATA_LOADER;
use crate::{known_classes, known_fields, known_methods};

known_classes! {
    BYTE_STREAM = "java/io/ByteArrayInputStream";
    COMMAND = "jdk/jfr/internal/dcmd/AbstractDCmd";
    ARRAYS = "java/util/Arrays";
    DATA_STREAM = "java/io/DataInputStream";
    ENUM = "java/lang/Enum";
    FILE = "java/io/File";
    LOG_TAG = "jdk/jfr/internal/LogTag";
    REPOSITORY = "jdk/jfr/internal/Repository";
    SAFE_PATH = "jdk/jfr/internal/SecuritySupport$SafePath" in ..=21;
    START_COMMAND = "jdk/jfr/internal/dcmd/DCmdStart";
}

known_fields! {
    ENUM_NAME = ENUM, "name";
    LOG_LEVEL = LOG_TAG, "tagSetLevel";
}

known_methods! {
    AS_LIST = ARRAYS, "asList", "([Ljava/lang/Object;)Ljava/util/List;";
    BYTE_STREAM_INIT = BYTE_STREAM, "<init>", "([B)V";
    BUILD_TYPES = METADATA_LOADER, "buildTypes", "()Ljava/util/List;";
    DATA_STREAM_INIT = DATA_STREAM, "<init>", "(Ljava/io/InputStream;)V";
    FILE_INIT = FILE, "<init>", "(Ljava/lang/String;)V";
    METADATA_LOADER_INIT = METADATA_LOADER, "<init>", "(Ljava/io/DataInputStream;)V";
    TO_PATH = FILE, "toPath", "()Ljava/nio/file/Path;";
    EXECUTE = COMMAND, "execute", "(Ljava/lang/String;Ljava/lang/String;C)[Ljava/lang/String;";
    GET_REPOSITORY = REPOSITORY, "getRepository", "()Ljdk/jfr/internal/Repository;";
    SAFE_PATH_INIT = SAFE_PATH, "<init>", "(Ljava/lang/String;)V";
    SET_BASE_PATH = REPOSITORY, "setBasePath", "(Ljdk/jfr/internal/SecuritySupport$SafePath;)V" | "(Ljava/nio/file/Path;)V";
    START_COMMAND_INIT = START_COMMAND, "<init>", "()V";
}
