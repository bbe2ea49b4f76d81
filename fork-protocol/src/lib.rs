//! What a slot and a template say to each other: one [`Request`], then one [`Reply`].
//!
//! A template is `vm-worker` started with [`OPTION`] and a Unix socket as its standard input. It boots for the first
//! request, and alone decides which later ones it can serve. It ends when the socket closes.
#![forbid(unsafe_code)]

mod descriptors;

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

/// The number is the protocol's version. A VM that has another refuses the option, so its tests start cold.
pub const OPTION: &str = "--fork-server-1";

/// A program to run. Its standard output and error travel with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// A folder that is on the program's class path too, since the classes that the warm-up loads stay loaded.
    pub warm_up_path: PathBuf,
    /// The class there whose `main` a template runs once.
    pub warm_up_class: OsString,
    pub directory: PathBuf,
    /// The command line of `java`, after the program's name.
    pub arguments: Vec<OsString>,
    /// All of it, as `NAME=value`.
    pub environment: Vec<OsString>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The program runs in this process, a child of the template's parent that leads a session of its own.
    Forked(i32),
    /// The program needs a template that was booted otherwise.
    Mismatch,
    /// No template can run the program.
    Cold,
}

impl Request {
    /// Whether every word is one that a process can be given.
    pub fn is_sendable(&self) -> bool {
        self.words().all(|word| !word.as_bytes().contains(&0))
    }

    fn words(&self) -> impl Iterator<Item = &OsStr> {
        let fixed = [self.warm_up_path.as_os_str(), &self.warm_up_class, self.directory.as_os_str()];
        fixed.into_iter().chain(self.arguments.iter().chain(&self.environment).map(OsString::as_os_str))
    }

    /// The body's length and the number of arguments, then the words, with NULs between them.
    pub fn send(&self, mut socket: &UnixStream, output: [BorrowedFd; 2]) -> io::Result<()> {
        let body = self.words().map(OsStr::as_bytes).collect::<Vec<_>>().join(&0);
        let header = [body.len(), self.arguments.len()].map(usize::to_ne_bytes);
        descriptors::send(socket, output)?;
        socket.write_all(&[header.as_flattened(), &body].concat())
    }

    pub fn receive(mut socket: &UnixStream) -> io::Result<(Request, [OwnedFd; 2])> {
        let output = descriptors::receive(socket)?;
        let mut header = [[0; size_of::<usize>()]; 2];
        socket.read_exact(header.as_flattened_mut())?;
        let [length, argument_count] = header.map(usize::from_ne_bytes);
        let mut body = vec![0; length];
        socket.read_exact(&mut body)?;
        let mut words = body.split(|&byte| byte == 0).map(|word| OsStr::from_bytes(word).to_owned());
        let mut next = || words.next().ok_or(io::ErrorKind::InvalidData);
        let request = Request {
            warm_up_path: next()?.into(),
            warm_up_class: next()?,
            directory: next()?.into(),
            arguments: words.by_ref().take(argument_count).collect(),
            environment: words.collect(),
        };
        Ok((request, output))
    }
}

impl Reply {
    pub fn send(self, mut socket: &UnixStream) -> io::Result<()> {
        let number = match self {
            Reply::Forked(pid) => pid,
            Reply::Mismatch => 0,
            Reply::Cold => -1,
        };
        socket.write_all(&number.to_ne_bytes())
    }

    pub fn receive(mut socket: &UnixStream) -> io::Result<Reply> {
        let mut number = [0; size_of::<i32>()];
        socket.read_exact(&mut number)?;
        Ok(match i32::from_ne_bytes(number) {
            pid @ 1.. => Reply::Forked(pid),
            0 => Reply::Mismatch,
            _ => Reply::Cold,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn a_request_arrives_whole_with_its_streams() {
        let (slot, template) = UnixStream::pair().unwrap();
        let ((stdout, stdout_end), (stderr, stderr_end)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let larger_than_the_socket = "x".repeat(1 << 20);
        let request = Request {
            warm_up_path: "/support".into(),
            warm_up_class: "WarmUp".into(),
            directory: "/bac à sable".into(),
            arguments: vec!["".into(), larger_than_the_socket.into(), "".into()],
            environment: vec![OsStr::from_bytes(b"A=\xff").into()],
        };
        let receiver = std::thread::spawn(move || Request::receive(&template).unwrap());
        request.send(&slot, [stdout_end.as_fd(), stderr_end.as_fd()]).unwrap();
        drop((stdout_end, stderr_end));

        let (received, output) = receiver.join().unwrap();
        assert_eq!(received, request);
        for ((end, pipe), text) in output.into_iter().zip([stdout, stderr]).zip(["out", "err"]) {
            File::from(end).write_all(text.as_bytes()).unwrap();
            assert_eq!(io::read_to_string(pipe).unwrap(), text);
        }
    }
}
