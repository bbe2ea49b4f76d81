//! The secrets that the environment may hold. They are taken out of it at the start, so no other process gets them.

use std::ffi::CString;
use std::sync::OnceLock;

use nix::libc;

pub const TOKEN: &str = "STRESSCTL_NATS_TOKEN";
pub const CREDENTIALS: &str = "STRESSCTL_NATS_CREDS";

static WITHDRAWN: OnceLock<[(&str, Option<String>); 2]> = OnceLock::new();

/// # Safety
///
/// No other thread may be running.
pub unsafe fn withdraw() {
    let take = |name| {
        let value = std::env::var(name).ok().filter(|value| !value.is_empty());
        let key = CString::new(name).expect("the name holds no NUL");
        // SAFETY: no other thread uses the environment, and the value is a writable string of `strlen` bytes. It is
        // overwritten because /proc/PID/environ shows the first environment, whatever has been removed since.
        unsafe {
            let original = libc::getenv(key.as_ptr());
            if !original.is_null() {
                original.write_bytes(b'*', libc::strlen(original));
            }
            std::env::remove_var(name);
        }
        (name, value)
    };
    WITHDRAWN.get_or_init(|| [TOKEN, CREDENTIALS].map(take));
}

pub(crate) fn get(variable: &str) -> Option<String> {
    WITHDRAWN.get()?.iter().find(|(name, _)| *name == variable)?.1.clone()
}
