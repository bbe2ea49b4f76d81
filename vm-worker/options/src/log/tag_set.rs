//! The topics that the VM logs, under HotSpot's tags.

macro_rules! tag_sets {
    ($($variant:ident = $name:literal, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TagSet {
            $(#[doc = $description] $variant,)*
        }

        impl TagSet {
            pub const ALL: [TagSet; [$($name),*].len()] = [$(TagSet::$variant),*];

            /// Its tags, joined by commas.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub(super) fn description(self) -> &'static str {
                [$($description),*][self as usize]
            }
        }
    };
}

tag_sets! {
    ClassInit = "class,init", "each class as it is initialized";
    ClassLoad = "class,load", "each class as it is defined, with its source";
    ClassUnload = "class,unload", "each class as it is unloaded";
    Deoptimization = "deoptimization", "each exit that level 4 code takes, with its reason";
    Gc = "gc", "each collection";
    GcHeap = "gc,heap", "the heap's use before and after each collection";
    GcInit = "gc,init", "the heap's configuration at start-up";
    GcMetaspace = "gc,metaspace", "the metaspace's use after each collection";
    JitCompilation = "jit,compilation", "each compilation, with its size and time";
    OsThread = "os,thread", "each Java thread's start and end";
    Safepoint = "safepoint", "each stop of the world, with its times";
    Jfr = "jfr", "the flight recorder's recordings";
    JfrDcmd = "jfr,dcmd", "its commands";
    JfrEvent = "jfr,event", "its events";
    JfrMetadata = "jfr,metadata", "its event types";
    JfrMethodTrace = "jfr,methodtrace", "its tracing of methods";
    JfrPeriodic = "jfr,periodic", "its periodic events";
    JfrSetting = "jfr,setting", "its settings";
    JfrStartup = "jfr,startup", "the recordings of the command line";
    JfrSystem = "jfr,system", "its inner workings";
    JfrSystemBytecode = "jfr,system,bytecode", "the code that it generates";
    JfrSystemEvent = "jfr,system,event", "the JDK's own events";
    JfrSystemMetadata = "jfr,system,metadata", "the JDK's own event types";
    JfrSystemParser = "jfr,system,parser", "its reading of recordings";
    JfrSystemPeriodic = "jfr,system,periodic", "the JDK's own periodic events";
    JfrSystemSetting = "jfr,system,setting", "the settings of the JDK's own events";
    JfrSystemStreaming = "jfr,system,streaming", "its event streams";
    JfrSystemThrottle = "jfr,system,throttle", "its throttling";
}

impl TagSet {
    pub fn named(name: &str) -> Option<TagSet> {
        TagSet::ALL.into_iter().find(|tags| tags.name() == name)
    }
}
