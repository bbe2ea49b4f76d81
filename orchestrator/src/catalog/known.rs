//! `known:`, a failure that is expected for now.

use std::time::{Duration, UNIX_EPOCH};

use super::ValueError;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Known {
    pub bug: Option<String>,
    /// The last day on which it holds, in UTC: `2027-01-31`.
    pub until: Option<String>,
    /// A condition. A case for which it is false is planned without its `known`.
    pub when: Option<String>,
    /// A pattern, sought in the failure's signature and reason.
    pub signature: Option<String>,
}

impl Known {
    pub fn has_expired_by(&self, instant_ms: u64) -> bool {
        self.until.as_deref().is_some_and(|date| end_of_day_ms(date).is_ok_and(|end| instant_ms >= end))
    }
}

pub fn end_of_day_ms(date: &str) -> Result<u64, ValueError> {
    const DAY: Duration = Duration::from_secs(24 * 60 * 60);
    let start = humantime::parse_rfc3339(&format!("{date}T00:00:00Z")).ok();
    let since_epoch = start.and_then(|start| start.duration_since(UNIX_EPOCH).ok());
    since_epoch.map(|start| (start + DAY).as_millis() as u64).ok_or_else(|| ValueError::Date(date.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_to_the_end_of_its_last_day() {
        let known = Known { until: Some("1970-01-02".into()), ..Known::default() };
        assert_eq!([172_799_999, 172_800_000].map(|instant| known.has_expired_by(instant)), [false, true]);
        for slip in ["2027-02-30", "2027-1-31", "31.01.2027", "2027-01-31 12:00", "soon"] {
            assert!(end_of_day_ms(slip).is_err(), "{slip}");
        }
    }
}
