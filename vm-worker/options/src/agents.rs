//! The options that load agents.

use crate::error::Result;
use crate::{Options, modules};

/// The JDK's library that runs agents written in Java.
const INSTRUMENT: &str = "instrument";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    /// A path, or else a name without `lib` and `.so`.
    pub library: String,
    pub is_path: bool,
    pub options: Option<String>,
}

impl Agent {
    pub fn is_for_java(&self) -> bool {
        !self.is_path && self.library == INSTRUMENT
    }
}

/// `false` if it is no agent's option.
pub fn apply(option: &str, options: &mut Options) -> Result<bool> {
    let split = |text: &str, separator: char, is_path: bool| {
        let (library, options) = text.split_once(separator).map_or((text, None), |(name, rest)| (name, Some(rest)));
        Agent { library: library.into(), is_path, options: options.map(String::from) }
    };
    let agent = match option {
        _ if let Some(text) = option.strip_prefix("-agentlib:") => split(text, '=', false),
        _ if let Some(text) = option.strip_prefix("-agentpath:") => split(text, '=', true),
        _ if let Some(text) = option.strip_prefix("-Xrun") => split(text, ':', false),
        _ if let Some(text) = option.strip_prefix("-javaagent:") => {
            Agent { library: INSTRUMENT.into(), is_path: false, options: Some(text.into()) }
        }
        _ => return Ok(false),
    };
    if agent.is_for_java() {
        modules::apply("--add-modules=java.instrument", options)?;
    }
    options.agents.push(agent);
    Ok(true)
}
