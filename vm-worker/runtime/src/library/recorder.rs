//! What the flight recorder knows about the `jdk.jfr` module.

pub const MODULE: &str = "jdk.jfr";
pub const METADATA_FILE: &str = "jdk/jfr/internal/types/metadata.bin";
/// The class and the method through which the library reads that file. The VM makes the method native.
pub(crate) const RESOURCE_READER: (&str, &str) = ("jdk/jfr/internal/SecuritySupport", "getResourceAsStream");
/// The class and the field that say whether an event is enabled. The VM makes the field volatile.
pub(crate) const ENABLED_FIELD: (&str, &str) = ("jdk/jfr/internal/PlatformEventType", "committable");
pub(crate) const HANDLERS_PACKAGE: &str = "jdk/jfr/internal/handlers";

pub(crate) const LIBRARY_EVENT_PACKAGES: [&str; 2] = ["jdk/internal/event/", "jdk/jfr/events/"];
/// How the names begin of the events that HotSpot feeds by redefining the library's I/O classes and `Throwable`.
pub(crate) const EVENTS_OF_REDEFINED_CLASSES: [&str; 4] = ["File", "Socket", "Exception", "Error"];

pub(crate) const MIRROR_ANNOTATION: &str = "Ljdk/jfr/internal/MirrorEvent;";
pub(crate) const REGISTERED_ANNOTATION: &str = "Ljdk/jfr/Registered;";
pub(crate) const SETTING_ANNOTATION: &str = "Ljdk/jfr/SettingDefinition;";

crate::known_classes! {
    BASE_EVENT = "jdk/internal/event/Event";
    EVENT = "jdk/jfr/Event";
    FLIGHT_RECORDER = "jdk/jfr/FlightRecorder";
    UPCALLS = "jdk/jfr/internal/JVMUpcalls";
    WRITER = "jdk/jfr/internal/EventWriter";
}

crate::known_methods! {
    INSTRUMENT = UPCALLS, "bytesForEagerInstrumentation", "(JZLjava/lang/Class;[B)[B";
    REGISTER = FLIGHT_RECORDER, "register", "(Ljava/lang/Class;)V";
    WRITER_INIT = WRITER, "<init>", "(JJJJZ)V";
}

pub mod writer {
    use super::WRITER;

    crate::known_fields! {
        START = WRITER, "startPosition";
        POSITION = WRITER, "currentPosition";
        END = WRITER, "maxPosition";
        COMMITTED_ADDRESS = WRITER, "startPositionAddress";
        VALID = WRITER, "valid";
        NOTIFIED = WRITER, "notified";
    }
}
