//! A request in version 1 of the attach protocol: the version, an operation and three arguments, each ended by NUL.
//!
//! JDK 25's tools first ask for `getversion`, and take its refusal to mean this version.

use std::io::{self, BufRead, BufReader, Read};

const LONGEST_REQUEST: u64 = 256 << 10;

#[derive(Debug, PartialEq)]
pub struct Request {
    pub operation: String,
    /// One that was not given is empty.
    pub arguments: [String; 3],
}

#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    #[error("vm-worker speaks version 1 of the attach protocol, not '{0}'")]
    Version(String),
    #[error("the request is incomplete, or longer than {LONGEST_REQUEST} bytes")]
    Incomplete,
    #[error("cannot read the request: {0}")]
    Unreadable(#[from] io::Error),
}

impl Request {
    pub fn read(tool: impl Read) -> Result<Request, RequestError> {
        let mut input = BufReader::new(tool.take(LONGEST_REQUEST));
        let mut word = || {
            let mut bytes = Vec::new();
            input.read_until(0, &mut bytes)?;
            let bytes = bytes.strip_suffix(&[0]).ok_or(RequestError::Incomplete)?;
            Ok::<_, RequestError>(String::from_utf8_lossy(bytes).into_owned())
        };
        let version = word()?;
        if version != "1" {
            return Err(RequestError::Version(version));
        }
        Ok(Request { operation: word()?, arguments: [word()?, word()?, word()?] })
    }
}
