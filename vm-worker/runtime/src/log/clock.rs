//! Dates as HotSpot's logs and dumps print them.

use std::ffi::CStr;
use std::time::{Duration, SystemTime};

type Conversion = unsafe extern "C" fn(*const libc::time_t, *mut libc::tm) -> *mut libc::tm;

pub(super) fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn format(since_epoch: Duration, convert: Conversion, pattern: &CStr) -> String {
    let mut text = [0_u8; 64];
    // SAFETY: zeroes are a valid `tm`, both conversions write only to that, and `strftime` keeps within the size given.
    let length = unsafe {
        let mut fields = std::mem::zeroed();
        convert(&(since_epoch.as_secs() as libc::time_t), &mut fields);
        libc::strftime(text.as_mut_ptr().cast(), text.len(), pattern.as_ptr(), &fields)
    };
    String::from_utf8_lossy(&text[..length]).into_owned()
}

fn iso_8601(convert: Conversion) -> String {
    let now = now();
    format!("{}.{:03}{}", format(now, convert, c"%FT%T"), now.subsec_millis(), format(now, convert, c"%z"))
}

/// `2025-01-31T14:05:09.120+0100`.
pub fn local_time() -> String {
    iso_8601(libc::localtime_r)
}

pub(super) fn utc_time() -> String {
    iso_8601(libc::gmtime_r)
}

/// `2025-01-31 14:05:09`.
pub fn date_and_time() -> String {
    format(now(), libc::localtime_r, c"%F %T")
}

/// `2025-01-31_14-05-09`, for a file's name.
pub(super) fn start_stamp() -> String {
    format(crate::process::start_time(), libc::localtime_r, c"%F_%H-%M-%S")
}
