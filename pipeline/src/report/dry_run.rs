//! The report of a dry run.

use serde::Serialize;

use super::ForecastReport;
use crate::job::Estimate;

/// What a job is expected to take. The fields mean what those of [`Estimate`] do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DryRunReport {
    /// The nodes of the finished tree.
    pub nodes: u64,
    /// Its size on disk.
    pub bytes: u64,
    /// The most that it takes meanwhile.
    pub peak_bytes: u64,
    /// How long the job takes from here.
    pub seconds: f64,
    /// How many levels have been counted, and not estimated.
    pub counted_levels: u32,
    /// Whether the estimate reaches the job's end.
    pub whole: bool,
    /// The levels that the job will add.
    pub forecast: Vec<ForecastReport>,
}

impl From<Estimate> for DryRunReport {
    fn from(estimate: Estimate) -> DryRunReport {
        let Estimate { nodes, bytes, peak_bytes, seconds, counted_levels, .. } = estimate;
        let forecast = estimate.levels.iter().map(ForecastReport::new).collect();
        DryRunReport {
            nodes,
            bytes,
            peak_bytes,
            seconds,
            counted_levels,
            whole: estimate.is_whole,
            forecast,
        }
    }
}
