//! HotSpot's attach mechanism, which `jcmd`, `jstack`, `jmap`, `jinfo` and `com.sun.tools.attach` use.
//!
//! A tool creates `.attach_pid<pid>` and sends SIGQUIT. The VM then listens at `/tmp/.java_pid<pid>` until it ends, and
//! answers one request on each connection. Whoever attaches can run code in the process, so three checks admit only its
//! own user and root: the owner of the first file, the socket's mode, and the credentials of each connection.

mod operations;
mod request;

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use nix::unistd::{getegid, geteuid};
use parking_lot::Mutex;
use vm_runtime::thread::lifecycle;
use vm_runtime::{JavaResult, Thread, exception, flags, log};

use self::request::{Request, RequestError};
use crate::temporary_files::{self, FOLDER};

/// For a tool to send its request, or to take more of the reply. Other tools wait meanwhile.
const PATIENCE: Duration = Duration::from_secs(30);
/// After a failure to accept, such as running out of descriptors.
const RETRY_DELAY: Duration = Duration::from_millis(100);
const ROOT: u32 = 0;

/// A reply's first line.
const SUCCESS: i32 = 0;
const FAILURE: i32 = -1;
const BAD_VERSION: i32 = 101;

/// The socket that the listener's thread serves. It is replaced if its file has been removed.
static SOCKET: Mutex<Option<Arc<UnixListener>>> = Mutex::new(None);

fn socket_path() -> PathBuf {
    Path::new(FOLDER).join(format!(".java_pid{}", std::process::id()))
}

/// A killed process with our id may have left one, and a tool that finds it sends no signal.
pub fn remove_stale_socket() {
    let socket = SOCKET.lock();
    if socket.is_none() {
        _ = fs::remove_file(socket_path());
    }
}

/// Whether a SIGQUIT is a tool's.
pub fn is_requested() -> bool {
    let name = format!(".attach_pid{}", std::process::id());
    let is_trusted = |folder: &str| {
        let file = Path::new(folder).join(&name).symlink_metadata();
        file.is_ok_and(|file| file.uid() == geteuid().as_raw() || file.uid() == ROOT)
    };
    !flags::DISABLE_ATTACH_MECHANISM.get() && [".", FOLDER].into_iter().any(is_trusted)
}

/// Does nothing if tools can connect already. A failure is a warning, as the program can go on.
pub fn start_listener(thread: &Thread) {
    if flags::DISABLE_ATTACH_MECHANISM.get() {
        return;
    }
    match thread.blocking(renew_socket) {
        Ok(Renewal::HasThread) => {}
        Ok(Renewal::NeedsThread) => {
            // A full heap is a common reason to attach.
            let start = || lifecycle::start_daemon(thread, "Attach Listener", serve);
            if thread.mutator.with_reserve(start).is_err() {
                log::warn(format_args!("cannot start the attach listener: {}", exception::describe_pending(thread)));
                SOCKET.lock().take();
                remove_stale_socket();
            }
        }
        Err(cause) => log::warn(format_args!("cannot listen at {}: {cause}", socket_path().display())),
    }
}

enum Renewal {
    HasThread,
    NeedsThread,
}

fn renew_socket() -> io::Result<Renewal> {
    let (path, mut socket) = (socket_path(), SOCKET.lock());
    if socket.is_some() && path.exists() {
        return Ok(Renewal::HasThread);
    }
    let listener = temporary_files::create(&path, || bind(&path))?;
    let Some(orphan) = socket.replace(Arc::new(listener)) else { return Ok(Renewal::NeedsThread) };
    // SAFETY: `orphan` keeps the descriptor open. This fails the thread's `accept`, and it turns to the new socket.
    unsafe { libc::shutdown(orphan.as_raw_fd(), libc::SHUT_RDWR) };
    Ok(Renewal::HasThread)
}

/// The socket gets its name only once it has the owner and the mode that tools insist on.
fn bind(path: &Path) -> io::Result<UnixListener> {
    let draft = PathBuf::from(format!("{}.tmp", path.display()));
    _ = fs::remove_file(&draft);
    let listener = UnixListener::bind(&draft)?;
    let named = fs::set_permissions(&draft, Permissions::from_mode(0o600))
        .and_then(|()| std::os::unix::fs::lchown(&draft, None, Some(getegid().as_raw())))
        .and_then(|()| fs::rename(&draft, path));
    named.inspect_err(|_| _ = fs::remove_file(&draft))?;
    Ok(listener)
}

fn serve(thread: &Thread) -> JavaResult<()> {
    loop {
        let Some((mut tool, request)) = thread.blocking(await_request) else { continue };
        let (status, text) = match request {
            Ok(request) => match thread.scope(|| operations::perform(thread, &request)) {
                Ok(text) => (SUCCESS, text),
                Err(refusal) => (FAILURE, format!("{refusal}\n")),
            },
            Err(cause @ RequestError::Version(_)) => (BAD_VERSION, format!("{cause}\n")),
            Err(cause) => (FAILURE, format!("{cause}\n")),
        };
        thread.blocking(|| {
            // A tool that has gone is no concern of the program's. Some connect only to see that they can.
            _ = tool.write_all(format!("{status}\n{text}").as_bytes());
            _ = tool.shutdown(Shutdown::Both);
        });
    }
}

/// `None` for a connection that gets no answer.
fn await_request() -> Option<(UnixStream, Result<Request, RequestError>)> {
    let socket = SOCKET.lock().clone().expect("the listener starts once it has a socket");
    let (tool, _) = socket.accept().inspect_err(|_| std::thread::sleep(RETRY_DELAY)).ok()?;
    admit(&tool).ok()?;
    let request = Request::read(&tool);
    Some((tool, request))
}

fn admit(tool: &UnixStream) -> io::Result<()> {
    let mut peer = libc::ucred { pid: 0, uid: u32::MAX, gid: u32::MAX };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    // SAFETY: the call writes at most `size` bytes to `peer`.
    let status = unsafe {
        libc::getsockopt(tool.as_raw_fd(), libc::SOL_SOCKET, libc::SO_PEERCRED, (&raw mut peer).cast(), &mut size)
    };
    let is_own_user = peer.uid == geteuid().as_raw() && peer.gid == getegid().as_raw();
    if status != 0 || !(is_own_user || peer.uid == ROOT) {
        return Err(ErrorKind::PermissionDenied.into());
    }
    tool.set_read_timeout(Some(PATIENCE))?;
    tool.set_write_timeout(Some(PATIENCE))
}
