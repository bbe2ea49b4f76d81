//! Shared libraries, the JDK's among them.

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use parking_lot::Mutex;

use crate::process;

/// The libraries of the agents that have started. They may hold the native methods of any class.
pub static AGENTS: Mutex<Vec<SharedObject>> = Mutex::new(Vec::new());

/// It stays loaded when this is dropped.
#[derive(Clone, Copy)]
pub struct SharedObject(pub usize);

fn last_error() -> String {
    // SAFETY: `dlerror` gives null or a C string.
    unsafe { libc::dlerror().as_ref().map(|text| CStr::from_ptr(text).to_string_lossy().into_owned()) }
        .unwrap_or_default()
}

impl SharedObject {
    pub fn open(path: &Path) -> Result<SharedObject, String> {
        let path = CString::new(path.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
        // SAFETY: loading native code is what the program asked for.
        let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) };
        if handle.is_null() { Err(last_error()) } else { Ok(SharedObject(handle as usize)) }
    }

    /// `name` is without `lib` and `.so`.
    pub fn of_jdk(name: &str) -> Result<SharedObject, String> {
        SharedObject::open(&process::jdk().home.join(format!("lib/lib{name}.so")))
    }

    pub fn symbol(self, name: &CStr) -> Option<usize> {
        // SAFETY: the handle is a loaded library's.
        Some(unsafe { libc::dlsym(self.0 as *mut c_void, name.as_ptr()) } as usize).filter(|&address| address != 0)
    }

    /// # Safety
    /// `F` is the type of a pointer to that function.
    pub unsafe fn function<F: Copy>(self, name: &CStr) -> Result<F, String> {
        const { assert!(size_of::<F>() == size_of::<usize>()) };
        // SAFETY: a function pointer has the size and the value of its address.
        self.symbol(name).map(|address| unsafe { std::mem::transmute_copy(&address) }).ok_or_else(last_error)
    }
}
