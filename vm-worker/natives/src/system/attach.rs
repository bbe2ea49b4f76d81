//! As much of HotSpot's attach protocol as a thread dump takes, for `jstack` and for a runner whose test has captured
//! this VM's standard output.
//!
//! A tool creates `.attach_pid<pid>` and sends SIGQUIT. The VM then listens at `/tmp/.java_pid<pid>`, answers one request,
//! and removes the socket, so the next tool begins in the same way and no thread waits meanwhile.

use std::fs::Permissions;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::{Duration, Instant};

use vm_runtime::{Thread, flags};

/// Other signals wait while a tool is awaited.
const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(5);

/// The protocol's version, a command and three arguments, each ended by NUL.
const WORDS: usize = 5;
const LONGEST_REQUEST: u64 = 4096;

/// A reply begins with a status.
const REFUSAL: &str = "1\nvm-worker answers only jstack and Thread.print\n";

/// Whether a SIGQUIT is a tool's. The file of another user does not count.
pub(super) fn is_requested() -> bool {
    // SAFETY: `geteuid` has no preconditions.
    let user = unsafe { libc::geteuid() };
    let name = format!(".attach_pid{}", std::process::id());
    let is_ours = |folder: &str| Path::new(folder).join(&name).symlink_metadata().is_ok_and(|file| file.uid() == user);
    !flags::DISABLE_ATTACH_MECHANISM.get() && [".", "/tmp"].into_iter().any(is_ours)
}

pub(super) fn serve(thread: &Thread) -> io::Result<()> {
    let path = format!("/tmp/.java_pid{}", std::process::id());
    let request = thread.blocking(|| listen(&path).and_then(|listener| await_request(&listener)));
    let _ = std::fs::remove_file(path);
    let (mut tool, [version, command, argument, ..]) = request?;
    let reply = match (version.as_str(), command.as_str(), argument.split_whitespace().next()) {
        ("1", "threaddump", _) | ("1", "jcmd", Some("Thread.print")) => {
            format!("0\n{}", crate::diagnostics::thread_dump(thread))
        }
        _ => REFUSAL.to_owned(),
    };
    thread.blocking(|| tool.write_all(reply.as_bytes()))
}

/// The socket gets its name only once no other user can connect to it.
fn listen(path: &str) -> io::Result<UnixListener> {
    let draft = format!("{path}.tmp");
    let _ = std::fs::remove_file(&draft);
    let listener = UnixListener::bind(&draft)?;
    std::fs::set_permissions(&draft, Permissions::from_mode(0o600))?;
    listener.set_nonblocking(true)?;
    // Whoever has connected before that is sent away.
    while listener.accept().is_ok() {}
    std::fs::rename(&draft, path)?;
    Ok(listener)
}

/// A tool first connects only to see that it can. A newer one then asks for the protocol's version, and takes a refusal
/// to mean the first.
fn await_request(listener: &UnixListener) -> io::Result<(UnixStream, [String; WORDS])> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        match listener.accept().and_then(|(tool, _)| read_request(&tool).map(|words| (tool, words))) {
            Ok((mut tool, words)) if words[1].eq_ignore_ascii_case("getversion") => {
                tool.write_all(REFUSAL.as_bytes())?
            }
            Ok(request) => return Ok(request),
            Err(_) => std::thread::sleep(POLL),
        }
    }
    Err(ErrorKind::TimedOut.into())
}

fn read_request(tool: &UnixStream) -> io::Result<[String; WORDS]> {
    tool.set_read_timeout(Some(PATIENCE))?;
    tool.set_write_timeout(Some(PATIENCE))?;
    let words = BufReader::new(tool.take(LONGEST_REQUEST)).split(0).take(WORDS);
    let words = words.map(|word| Ok(String::from_utf8_lossy(&word?).into_owned())).collect::<io::Result<Vec<_>>>()?;
    words.try_into().map_err(|_| ErrorKind::UnexpectedEof.into())
}
