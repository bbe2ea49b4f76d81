//! Which tag sets an option is about, and at which level: `gc`, `class+load=debug`, `jfr*=off` or `all`.

use std::fmt;

use super::{LogError, TagSet};

/// HotSpot's tags, of versions 17 to 25. One that no tag set of ours has is a warning, and a misspelt one an error.
const HOTSPOT_TAGS: &str = include_str!("hotspot_tags.txt");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warning,
    Error,
    Off,
}

impl Level {
    pub const ALL: [Level; 6] = [Level::Trace, Level::Debug, Level::Info, Level::Warning, Level::Error, Level::Off];

    pub fn name(self) -> &'static str {
        match self {
            Level::Trace => "trace",
            Level::Debug => "debug",
            Level::Info => "info",
            Level::Warning => "warning",
            Level::Error => "error",
            Level::Off => "off",
        }
    }
}

pub(super) struct Selection {
    tags: Vec<String>,
    /// It selects the tag sets that have further tags too.
    has_wildcard: bool,
    pub level: Level,
}

impl Selection {
    pub fn parse(text: &str) -> Result<Selection, LogError> {
        let (tags, level) = text.split_once('=').unwrap_or((text, Level::Info.name()));
        let known = Level::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(level));
        let level = known.ok_or_else(|| LogError::Level(level.into()))?;
        let tags = tags.to_ascii_lowercase();
        if tags == "all" {
            return Ok(Selection { tags: Vec::new(), has_wildcard: true, level });
        }
        let has_wildcard = tags.ends_with('*');
        let tags: Vec<String> = tags.strip_suffix('*').unwrap_or(&tags).split('+').map(String::from).collect();
        match tags.iter().find(|tag| !HOTSPOT_TAGS.split_whitespace().any(|known| known == *tag)) {
            Some(unknown) => Err(LogError::Tag(unknown.clone())),
            None => Ok(Selection { tags, has_wildcard, level }),
        }
    }

    pub fn selects(&self, set: TagSet) -> bool {
        let own: Vec<&str> = set.name().split(',').collect();
        self.tags.iter().all(|tag| own.contains(&tag.as_str())) && (self.has_wildcard || own.len() == self.tags.len())
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}{}", self.tags.join("+"), if self.has_wildcard { "*" } else { "" })
    }
}
