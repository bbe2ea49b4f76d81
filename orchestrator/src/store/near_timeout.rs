//! A test that uses most of its time limit will pass it on a slower or busier host.

use std::fmt;
use std::time::Duration;

use super::{CaseResult, Status};
use crate::units::{millis, show_millis};

/// The share of a limit from which a test is near it.
const NEAR: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NearTimeout {
    pub used_ms: f64,
    pub limit_ms: f64,
}

impl NearTimeout {
    /// `planned` is the time that the test was told to spend, which is in both of the others and says nothing.
    pub fn of(used: Duration, limit: Duration, planned: Duration) -> Option<NearTimeout> {
        let is_near = used > planned && used - planned >= limit.saturating_sub(planned).mul_f64(NEAR);
        is_near.then(|| NearTimeout { used_ms: millis(used), limit_ms: millis(limit) })
    }

    pub fn share(&self) -> f64 {
        self.used_ms / self.limit_ms
    }
}

impl CaseResult {
    /// Of its attempt that came nearest. None if it timed out.
    pub fn near_timeout(&self) -> Option<NearTimeout> {
        let in_time = self.attempts.iter().filter(|attempt| ![attempt.status, self.status].contains(&Status::Timeout));
        in_time.filter_map(|attempt| attempt.near_timeout).max_by(|a, b| a.share().total_cmp(&b.share()))
    }
}

impl fmt::Display for NearTimeout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} of {} ({:.0}%)", show_millis(self.used_ms), show_millis(self.limit_ms), self.share() * 100.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stress_time_brings_no_test_near_its_limit() {
        let table = [([69, 100, 0], false), ([71, 100, 0], true), ([605, 700, 600], false), ([671, 700, 600], true)];
        for (seconds, is_near) in table {
            let [used, limit, planned] = seconds.map(Duration::from_secs);
            assert_eq!(NearTimeout::of(used, limit, planned).is_some(), is_near, "{seconds:?}");
        }
    }
}
