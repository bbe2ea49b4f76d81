//! What the flight recorder knows about the `jdk.jfr` module.
//!
//! On 17 each event class has a *handler*, and a thread's writer commits events by itself. Later libraries give the class
//! a *configuration*, and commit through the VM.

use std::sync::LazyLock;

use super::KnownField;
use crate::loader;

pub const MODULE: &str = "jdk.jfr";
pub const METADATA_FILE: &str = "jdk/jfr/internal/types/metadata.bin";
/// The method of [`METADATA_LOADER`] through which the library reads that file. The VM makes it native.
pub const METADATA_READER: &str = "createTypes";
/// The class and the field that say whether an event is enabled. The VM makes the field volatile.
pub const ENABLED_FIELD: (&str, &str) = ("jdk/jfr/internal/PlatformEventType", "committable");

pub const LIBRARY_EVENT_PACKAGES: [&str; 2] = ["jdk/internal/event/", "jdk/jfr/events/"];
/// How the names begin of the events that HotSpot feeds by redefining the library's I/O classes and `Throwable`.
pub const EVENTS_OF_REDEFINED_CLASSES: [&str; 4] =
    ["jdk/jfr/events/File", "jdk/jfr/events/Socket", "jdk/jfr/events/Exception", "jdk/jfr/events/Error"];

pub const MIRROR_ANNOTATION: &str = "Ljdk/jfr/internal/MirrorEvent;";
pub const REGISTERED_ANNOTATION: &str = "Ljdk/jfr/Registered;";
pub const SETTING_ANNOTATION: &str = "Ljdk/jfr/SettingDefinition;";
pub const THROTTLE_ANNOTATION: &str = "Ljdk/jfr/Throttle;";

crate::known_classes! {
    BASE_EVENT = "jdk/internal/event/Event";
    EVENT = "jdk/jfr/Event";
    FLIGHT_RECORDER = "jdk/jfr/FlightRecorder";
    METADATA_LOADER = "jdk/jfr/internal/MetadataLoader";
    STRING_POOL = "jdk/jfr/internal/StringPool";
    UPCALLS = "jdk/jfr/internal/JVMUpcalls";
}

crate::known_fields! {
    STRING_GENERATION = STRING_POOL, "generation" in 21..;
}

crate::known_methods! {
    INSTRUMENT = UPCALLS, "bytesForEagerInstrumentation", "(JZLjava/lang/Class;[B)[B" | "(JZZLjava/lang/Class;[B)[B";
    REINSTRUMENT = UPCALLS, "onRetransform", "(JZLjava/lang/Class;[B)[B" | "(JZZLjava/lang/Class;[B)[B";
    REGISTER = FLIGHT_RECORDER, "register", "(Ljava/lang/Class;)V";
}

/// The writer that goes with handlers.
pub mod handled {
    crate::known_classes! {
        WRITER = "jdk/jfr/internal/EventWriter" in ..=17;
    }

    crate::known_fields! {
        START = WRITER, "startPosition";
        POSITION = WRITER, "currentPosition";
        END = WRITER, "maxPosition";
        VALID = WRITER, "valid";
        COMMITTED_ADDRESS = WRITER, "startPositionAddress";
        NOTIFIED = WRITER, "notified";
    }

    crate::known_methods! {
        INIT = WRITER, "<init>", "(JJJJZ)V";
    }
}

/// The writer that goes with configurations.
pub mod configured {
    crate::known_classes! {
        WRITER = "jdk/jfr/internal/event/EventWriter" in 21..;
    }

    crate::known_fields! {
        START = WRITER, "startPosition";
        POSITION = WRITER, "currentPosition";
        END = WRITER, "maxPosition";
        VALID = WRITER, "valid";
        THREAD_ID = WRITER, "threadID";
        IS_EXCLUDED = WRITER, "excluded";
        PINS = WRITER, "pinVirtualThread" in 25..;
    }
}

/// What both kinds have.
pub struct Style {
    pub has_configurations: bool,
    /// The static field that the VM adds to an event class.
    pub class_field: &'static str,
    pub class_field_type: &'static str,
    /// What an event class's new code calls into.
    pub package: &'static str,
    pub start: &'static KnownField,
    pub position: &'static KnownField,
    pub end: &'static KnownField,
    pub valid: &'static KnownField,
}

/// It is told from the module image, since `java.base` defines event classes long before `jdk.jfr` may be loaded.
pub static STYLE: LazyLock<Style> = LazyLock::new(|| {
    if loader::read_image(MODULE, &format!("{}.class", handled::WRITER.name)).is_some() {
        Style {
            has_configurations: false,
            class_field: "eventHandler",
            class_field_type: "Ljava/lang/Object;",
            package: "jdk/jfr/internal/handlers",
            start: &handled::START,
            position: &handled::POSITION,
            end: &handled::END,
            valid: &handled::VALID,
        }
    } else {
        Style {
            has_configurations: true,
            class_field: "eventConfiguration",
            class_field_type: "Ljdk/jfr/internal/event/EventConfiguration;",
            package: "jdk/jfr/internal/event",
            start: &configured::START,
            position: &configured::POSITION,
            end: &configured::END,
            valid: &configured::VALID,
        }
    }
});
