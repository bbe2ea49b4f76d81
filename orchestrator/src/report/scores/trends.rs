//! What the pages plot of a [`ScoreHistory`]: each benchmark's comparable scores, and its lasting changes.

use indexmap::IndexSet;
use serde::Serialize;

use super::steps::{self, Step};
use super::{Night, Point, ScoreHistory, Setup};

#[derive(Clone, Default, Serialize)]
pub struct Trends {
    nights: Vec<LinkedNight>,
    setups: IndexSet<Setup>,
    series: Vec<Series>,
    /// How many nights it takes to tell a change from noise.
    fewest_nights: usize,
}

#[derive(Clone, Serialize)]
struct LinkedNight {
    #[serde(flatten)]
    night: Night,
    /// Whether its report is there to link to.
    beside: bool,
}

#[derive(Clone, Serialize)]
struct Series {
    name: String,
    /// Those that were measured as the latest was.
    points: Vec<Point>,
    /// How many were not.
    left_out: usize,
    steps: Vec<Step>,
}

impl Trends {
    /// A benchmark that has only one score has no trend.
    pub fn of(history: ScoreHistory, is_beside: impl Fn(&Night) -> bool) -> Trends {
        let ScoreHistory { nights, setups, series } = history;
        let series = series.into_iter().filter(|(_, all)| all.len() > 1).map(|(name, all)| {
            let method = |point: &Point| &setups[point.setup].method;
            let points: Vec<_> =
                all.iter().copied().filter(|point| method(point) == method(&all[all.len() - 1])).collect();
            let scores: Vec<f64> = points.iter().map(|point| point.score.into()).collect();
            Series { name, left_out: all.len() - points.len(), steps: steps::find(&scores), points }
        });
        Trends {
            series: series.collect(),
            nights: nights.into_iter().map(|night| LinkedNight { beside: is_beside(&night), night }).collect(),
            setups,
            fewest_nights: steps::FEWEST_NIGHTS,
        }
    }
}
