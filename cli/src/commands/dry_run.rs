//! `generate --dry-run`: what a job will take.

use std::fmt;

use plytree_pipeline::job_file::Settings;
use plytree_pipeline::report::DryRunReport;
use plytree_pipeline::{Job, dry_run};

use super::stats::forecast_table;
use crate::failure::Result;
use crate::output::Output;
use crate::units::{About, Count, Size, Time};

/// A longer forecast is shown at even steps.
const MAX_ROWS: usize = 24;

pub(super) fn run(job: &Job, settings: &Settings, output: &mut Output) -> Result {
    let estimate = dry_run(job, settings.out.as_deref(), &settings.resources)?;
    output.print_with(&DryRunReport::from(estimate), write_text)
}

fn write_text(report: &DryRunReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Some(last) = report.forecast.last() else {
        return writeln!(f, "The tree has all that this job asks for.");
    };
    let added = report.forecast.iter().fold(0u64, |sum, level| sum.saturating_add(level.bytes));
    let step = report.forecast.len().div_ceil(MAX_ROWS);
    writeln!(f, "Forecast, with disk and time counted up to each level:")?;
    writeln!(f, "{}", forecast_table(&report.forecast, report.bytes - added, step))?;

    let is_counted = last.depth < report.counted_levels;
    let nodes = if is_counted {
        Count(report.nodes).to_string()
    } else {
        About(report.nodes as f64).to_string()
    };
    let bound = if !report.whole {
        "More than "
    } else if is_counted {
        ""
    } else {
        "About "
    };
    writeln!(
        f,
        "{bound}{nodes} positions, in {} of disk and {} at the peak, after {}.",
        Size(report.bytes),
        Size(report.peak_bytes),
        Time::from_seconds(report.seconds)
    )?;
    if !is_counted {
        let depth = report.counted_levels - 1;
        writeln!(f, "Levels to depth {depth} are counted. Each ply past that is less certain.")?;
    }
    writeln!(f, "Nothing was written.")
}
