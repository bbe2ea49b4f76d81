//! Durations, sizes and instants, as users write them and as we show them.

use std::time::{Duration, SystemTime};

/// Longer than any run, and short enough that no arithmetic on it overflows.
pub const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum UnitError {
    #[error("`{0}` is not a duration; write it like 90, 500ms, 30s, 4m or 1h")]
    NotADuration(String),
    #[error("`{0}` is longer than a year")]
    TooLong(String),
    #[error("it must be at least {}", if least_ms.is_multiple_of(1000) { format!("{} s", least_ms / 1000) } else { format!("{least_ms} ms") })]
    TooShort { least_ms: u64 },
    #[error("a factor is a number above zero")]
    NotAFactor,
    #[error("`{0}` is not a size; write it like 64k, 512m or 2g")]
    NotASize(String),
}

/// `90`, `1.5`, `500ms`, `4m` or `1h 30m`, in milliseconds. A bare number is seconds.
pub fn parse_millis(text: &str) -> Result<u64, UnitError> {
    let duration = match text.trim().parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    match duration {
        Some(duration) if duration <= LONGEST => Ok(duration.as_millis() as u64),
        Some(_) => Err(UnitError::TooLong(text.to_owned())),
        None => Err(UnitError::NotADuration(text.to_owned())),
    }
}

/// The same, for what cannot take no time.
pub fn parse_some_millis(text: &str) -> Result<u64, UnitError> {
    parse_millis_from(1, text)
}

pub fn parse_millis_from(least_ms: u64, text: &str) -> Result<u64, UnitError> {
    match parse_millis(text)? {
        millis if millis < least_ms => Err(UnitError::TooShort { least_ms }),
        millis => Ok(millis),
    }
}

/// A number above zero.
pub fn parse_factor(text: &str) -> Result<f64, UnitError> {
    let factor = text.parse().ok().filter(|factor: &f64| factor.is_finite() && *factor > 0.0);
    factor.ok_or(UnitError::NotAFactor)
}

/// `512m` or `2GiB`, in bytes. As in the JVM's flags, every suffix is a power of 1024.
pub fn parse_bytes(text: &str) -> Result<u64, UnitError> {
    let parsed = parse_size::Config::new().with_binary().parse_size(text.trim());
    parsed.map_err(|_| UnitError::NotASize(text.to_owned()))
}

pub fn show_bytes(bytes: u64) -> String {
    indicatif::BinaryBytes(bytes).to_string()
}

pub fn show_millis(millis: f64) -> String {
    let seconds = (millis / 1000.0).round() as u64;
    match millis {
        ..999.5 => format!("{millis:.0} ms"),
        ..59_950.0 => format!("{:.1} s", millis / 1000.0),
        _ if seconds < 3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        _ => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

/// "1 test", "2 tests".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// To the microsecond.
pub fn millis(duration: Duration) -> f64 {
    duration.as_micros() as f64 / 1000.0
}

/// Milliseconds since the Unix epoch.
pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// An instant given in milliseconds since the Unix epoch, as RFC 3339 in UTC.
pub fn show_instant(epoch_ms: u64) -> String {
    humantime::format_rfc3339_seconds(SystemTime::UNIX_EPOCH + Duration::from_millis(epoch_ms)).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_durations() {
        for (text, expected) in [("90", 90_000), ("1.5", 1500), ("250ms", 250), ("4m", 240_000), ("1h 1s", 3_601_000)] {
            assert_eq!(parse_millis(text), Ok(expected), "{text}");
        }
        for text in ["-1", "soon", "NaN", "inf", "", "1e30", "9999years"] {
            assert!(parse_millis(text).is_err(), "{text}");
        }
    }

    #[test]
    fn reads_sizes_in_powers_of_1024() {
        assert_eq!(parse_bytes("512m"), Ok(512 << 20));
        assert_eq!(parse_bytes("2 GB"), Ok(2 << 30));
        assert!(parse_bytes("lots").is_err());
    }

    #[test]
    fn shows_durations_in_a_fitting_unit() {
        let shown = [12.3, 1520.4, 59_990.0, 3_725_000.0].map(show_millis);
        assert_eq!(shown, ["12 ms", "1.5 s", "1 min 0 s", "1 h 2 min"]);
    }
}
