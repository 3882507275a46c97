//! What a job that has stopped early needs in order to go on.

use std::time::Duration;

use crate::job::{Budget, Stop};
use crate::tree::Stats;

const MILLION: u64 = 1_000_000;

/// A budget under which a stopped job is likely to finish its next level.
///
/// A limit on nodes or disk that caused the `stop` would stop the job again, so it is raised, to a
/// whole number of millions. The forecast in the tree's `stats`, if there is one, says how far.
/// So is a limit on time that ended before level 0 did, since that level is made in one piece.
pub fn budget_to_go_on(stop: &Stop, mut budget: Budget, stats: Option<&Stats>) -> Budget {
    let forecast = stats.and_then(|stats| Some((stats, stats.forecast.first()?)));
    match stop {
        Stop::Nodes => {
            let needed = forecast.map(|(tree, next)| tree.nodes + next.nodes);
            budget.nodes = Some(raise(budget.nodes, needed));
        }
        Stop::Disk => {
            let needed = forecast.map(|(tree, next)| tree.bytes + next.bytes + next.scratch_bytes);
            budget.disk = Some(raise(budget.disk, needed));
        }
        Stop::Time if stats.is_some_and(|stats| stats.levels.is_empty()) => {
            let doubled = 2.0 * budget.time.unwrap_or_default().as_secs_f64();
            let with_margin = forecast.map_or(0.0, |(_, roots)| 2.0 * roots.seconds);
            budget.time =
                Some(Duration::from_secs(doubled.max(with_margin).ceil().max(1.0) as u64));
        }
        _ => {}
    }
    budget
}

/// At least twice the old limit, and half as much again as is needed, since a forecast is rough.
fn raise(limit: Option<u64>, needed: Option<u64>) -> u64 {
    let doubled = limit.unwrap_or(0).saturating_mul(2);
    let with_margin = needed.unwrap_or(0) / 2 * 3;
    doubled.max(with_margin).div_ceil(MILLION).max(1).saturating_mul(MILLION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_limit_that_was_met_is_raised() {
        let budget = Budget { nodes: Some(700_000), disk: Some(5), ..Budget::default() };
        let raised = budget_to_go_on(&Stop::Nodes, budget, None);
        assert_eq!(raised, Budget { nodes: Some(2 * MILLION), ..budget });
        assert_eq!(budget_to_go_on(&Stop::Time, budget, None), budget);
    }

    #[test]
    fn a_forecast_gets_a_margin() {
        assert_eq!(raise(Some(MILLION), Some(10 * MILLION)), 15 * MILLION);
    }
}
