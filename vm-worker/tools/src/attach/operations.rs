//! The operations of the attach protocol. Most are older spellings of a diagnostic command.

use std::io;
use std::path::Path;

use vm_runtime::library::tools::{SERIALIZE_AGENT_PROPERTIES, SERIALIZE_PROPERTIES};
use vm_runtime::{Thread, Thrown, exception, flags};

use super::request::Request;
use crate::commands::{self, FlagError, Source};
use crate::heap::{self, Contents, dump};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("Operation {0} not recognized!")]
    UnknownOperation(String),
    #[error("Invalid argument to {operation} operation: {argument}")]
    InvalidArgument { operation: String, argument: String },
    #[error("No dump file specified")]
    NoFile,
    #[error("Cannot write {path}: {cause}")]
    Unwritable { path: String, cause: io::Error },
    #[error("flag '{0}' cannot be changed")]
    FixedFlag(String),
    #[error(transparent)]
    Flag(FlagError),
    /// The class and the message of a Java exception.
    #[error("{0}")]
    Exception(String),
}

pub fn perform(thread: &Thread, request: &Request) -> Result<String, Refusal> {
    let [first, second, third] = &request.arguments;
    let thrown = |_: Thrown| {
        let exception = thread.take_exception().expect("an exception is pending");
        Refusal::Exception(exception::headline(thread, exception))
    };
    match request.operation.as_str() {
        "jcmd" => commands::execute(thread, Source::Attach, first).map_err(thrown),
        "threaddump" => Ok(vm_natives::thread_dump(thread, first.contains('l'), first.contains('e'))),
        "datadump" => {
            commands::threads::print_dump(thread);
            Ok(String::new())
        }
        "properties" => commands::text_from(thread, &SERIALIZE_PROPERTIES, &[]).map_err(thrown),
        "agentProperties" => commands::text_from(thread, &SERIALIZE_AGENT_PROPERTIES, &[]).map_err(thrown),
        "printflag" => Ok(print_flag(first)),
        "setflag" => match commands::set_flag(first, second) {
            Ok(()) => Ok(String::new()),
            Err(FlagError::NotWriteable) => Err(Refusal::FixedFlag(first.clone())),
            Err(cause) => Err(Refusal::Flag(cause)),
        },
        "inspectheap" => inspect_heap(thread, request.contents(first)?, second),
        "dumpheap" if first.is_empty() => Err(Refusal::NoFile),
        "dumpheap" => {
            let (contents, compression) = (request.contents(second)?, request.compression(third)?);
            let options = dump::Options { contents, compression, may_overwrite: false };
            Ok(dump::write_and_report(thread, Path::new(first), options))
        }
        "load" => commands::agents::load(thread, first, second == "true", third).map_err(thrown),
        other => Err(Refusal::UnknownOperation(other.into())),
    }
}

impl Request {
    fn invalid(&self, argument: &str) -> Refusal {
        Refusal::InvalidArgument { operation: self.operation.clone(), argument: argument.into() }
    }

    fn contents(&self, argument: &str) -> Result<Contents, Refusal> {
        match argument {
            "" | "-live" => Ok(Contents::Live),
            "-all" => Ok(Contents::Uncollected),
            _ => Err(self.invalid(argument)),
        }
    }

    fn compression(&self, argument: &str) -> Result<Option<flate2::Compression>, Refusal> {
        if argument.is_empty() {
            return Ok(None);
        }
        let level = argument.parse().ok().and_then(dump::compression);
        level.map(Some).ok_or_else(|| self.invalid(argument))
    }
}

fn print_flag(name: &str) -> String {
    match flags::find(name).filter(|flag| !flag.is_locked()) {
        Some(flag) => format!("{}\n", flag.as_option()),
        None => format!("no such flag '{name}'\n"),
    }
}

fn inspect_heap(thread: &Thread, contents: Contents, path: &str) -> Result<String, Refusal> {
    let histogram = heap::histogram(thread, contents);
    if path.is_empty() {
        return Ok(histogram);
    }
    let write = || io::Write::write_all(&mut heap::create_private(Path::new(path), false)?, histogram.as_bytes());
    thread.blocking(write).map_err(|cause| Refusal::Unwritable { path: path.into(), cause })?;
    Ok(format!("Heap inspection file created: {path}\n"))
}
