//! What stands in brackets before a line of the log.

use super::LogError;

macro_rules! decorators {
    ($($variant:ident = $name:literal, $abbreviation:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Decorator {
            $($variant,)*
        }

        impl Decorator {
            pub const ALL: [Decorator; [$($name),*].len()] = [$(Decorator::$variant),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub(super) fn abbreviation(self) -> &'static str {
                [$($abbreviation),*][self as usize]
            }
        }
    };
}

// They are printed in this order, however they were given.
decorators! {
    Time = "time", "t";
    UtcTime = "utctime", "utc";
    Uptime = "uptime", "u";
    TimeMillis = "timemillis", "tm";
    UptimeMillis = "uptimemillis", "um";
    TimeNanos = "timenanos", "tn";
    UptimeNanos = "uptimenanos", "un";
    Hostname = "hostname", "hn";
    Pid = "pid", "p";
    Tid = "tid", "ti";
    Level = "level", "l";
    Tags = "tags", "tg";
}

impl Decorator {
    pub(super) const DEFAULT: [Decorator; 3] = [Decorator::Uptime, Decorator::Level, Decorator::Tags];

    pub(super) fn parse_list(text: &str) -> Result<Vec<Decorator>, LogError> {
        let parse = |word: &str| {
            let is_meant = |it: &Decorator| [it.name(), it.abbreviation()].contains(&&*word.to_ascii_lowercase());
            Decorator::ALL.into_iter().find(is_meant).ok_or_else(|| LogError::Decorator(word.into()))
        };
        let mut list = match text {
            "" => Decorator::DEFAULT.into(),
            "none" => Vec::new(),
            _ => text.split(',').map(parse).collect::<Result<_, _>>()?,
        };
        list.sort();
        list.dedup();
        Ok(list)
    }
}
