//! Passes two file descriptors over a socket, on a byte of their own.

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

/// Laid out as the `CMSG_*` macros would.
#[repr(C)]
struct Control {
    header: libc::cmsghdr,
    descriptors: [RawFd; 2],
}

impl Control {
    fn holding(descriptors: [RawFd; 2]) -> Control {
        let header =
            libc::cmsghdr { cmsg_len: size_of::<Control>(), cmsg_level: libc::SOL_SOCKET, cmsg_type: libc::SCM_RIGHTS };
        Control { header, descriptors }
    }

    /// `call` gets a message that points at one byte and at this, and returns the bytes moved.
    fn transfer(&mut self, call: impl FnOnce(&mut libc::msghdr) -> isize) -> io::Result<()> {
        let mut byte = 0_u8;
        let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
        let mut message = libc::msghdr {
            msg_name: std::ptr::null_mut(),
            msg_namelen: 0,
            msg_iov: &mut data,
            msg_iovlen: 1,
            msg_control: std::ptr::from_mut(self).cast(),
            msg_controllen: size_of::<Control>(),
            msg_flags: 0,
        };
        match call(&mut message) {
            ..0 => Err(io::Error::last_os_error()),
            0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(()),
        }
    }
}

pub fn send(socket: &UnixStream, descriptors: [BorrowedFd; 2]) -> io::Result<()> {
    let mut control = Control::holding(descriptors.map(|descriptor| descriptor.as_raw_fd()));
    // SAFETY: the message's buffers outlive the call.
    control.transfer(|message| unsafe { libc::sendmsg(socket.as_raw_fd(), message, libc::MSG_NOSIGNAL) })
}

pub fn receive(socket: &UnixStream) -> io::Result<[OwnedFd; 2]> {
    let mut control = Control::holding([-1; 2]);
    // SAFETY: the message's buffers outlive the call.
    control.transfer(|message| unsafe { libc::recvmsg(socket.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC) })?;
    if control.header.cmsg_type != libc::SCM_RIGHTS || control.descriptors.contains(&-1) {
        return Err(io::ErrorKind::InvalidData.into());
    }
    // SAFETY: the kernel has just made both descriptors.
    Ok(control.descriptors.map(|descriptor| unsafe { OwnedFd::from_raw_fd(descriptor) }))
}
