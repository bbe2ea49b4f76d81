//! The `jio_*` family: `printf` as the JDK's C code gets it from the VM.

use std::ffi::{c_char, c_int};

use libc::FILE;
use vm_runtime::native::Function;

use crate::arch::{VaList, variadic};

unsafe extern "C" {
    fn vsnprintf(buffer: *mut c_char, size: usize, format: *const c_char, arguments: *mut VaList) -> c_int;
    fn vfprintf(stream: *mut FILE, format: *const c_char, arguments: *mut VaList) -> c_int;
    fn vprintf(format: *const c_char, arguments: *mut VaList) -> c_int;
}

variadic!(export jio_snprintf, 3, Function(jio_vsnprintf as *const ()));
variadic!(export jio_fprintf, 2, Function(jio_vfprintf as *const ()));
variadic!(export jio_printf, 1, Function(vprintf as *const ()));

/// Unlike C's, it returns -1 if the text was cut.
#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vsnprintf(
    buffer: *mut c_char,
    size: usize,
    format: *const c_char,
    arguments: *mut VaList,
) -> c_int {
    // A size that is negative as a signed number comes from a subtraction that overflowed.
    if size as isize <= 0 {
        return -1;
    }
    // SAFETY: the contract is that of `vsnprintf`.
    let length = unsafe { vsnprintf(buffer, size, format, arguments) };
    if (length as usize) < size { length } else { -1 }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vfprintf(stream: *mut FILE, format: *const c_char, arguments: *mut VaList) -> c_int {
    // SAFETY: the contract is that of `vfprintf`.
    unsafe { vfprintf(stream, format, arguments) }
}

#[cfg(test)]
mod tests {
    use std::ffi::{CStr, c_char, c_int};

    unsafe extern "C" {
        fn jio_snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
    }

    fn format_into(size: usize) -> (c_int, String) {
        let mut buffer = [0; 32];
        // SAFETY: the size fits the buffer, which stays terminated, and the arguments fit the format.
        unsafe {
            let length = jio_snprintf(buffer.as_mut_ptr(), size, c"%s %d %.1f".as_ptr(), c"ab".as_ptr(), -7, 2.5);
            (length, CStr::from_ptr(buffer.as_ptr()).to_string_lossy().into())
        }
    }

    #[test]
    fn reports_text_that_was_cut() {
        assert_eq!(format_into(10), (9, "ab -7 2.5".into()));
        assert_eq!(format_into(9), (-1, "ab -7 2.".into()));
        assert_eq!(format_into(0), (-1, String::new()));
    }
}
