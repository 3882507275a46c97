//! `stats`: a tree's levels and its forecast, which `generate` and `trim` also print.

use std::fmt;

use plytree_pipeline::report::{ForecastReport, StatsReport};
use plytree_pipeline::{self as pipeline, LevelValues, ValueCounts};

use crate::describe::{self, SAMPLED};
use crate::failure::{Failure, REPAIR_ADVICE, Result};
use crate::options::TreeOptions;
use crate::output::{Align::Right, Output, table};
use crate::units::{About, Count, Size, Time};
use crate::{progress, stopped};

#[derive(clap::Args)]
pub(crate) struct Stats {
    #[command(flatten)]
    tree: TreeOptions,
    /// Count a solved tree's wins, draws and losses by ply, and find its longest win
    #[arg(long)]
    values: bool,
}

impl Stats {
    pub(super) fn run(self, output: &mut Output) -> Result {
        self.tree.check_rules()?;
        let stats = pipeline::stats(&self.tree.dir)?;
        let failure =
            stats.damage.first().map(|damage| Failure::failed(format!("{damage}{REPAIR_ADVICE}")));
        let mut report = StatsReport::from(stats);
        if self.values && failure.is_none() {
            let tree = self.tree.open()?;
            let counted = progress::watch(|control| tree.values(None, control));
            report.values = Some(counted.map_err(stopped::start_again)?);
        }
        output.print_with(&report, write_text)?;
        failure.map_or(Ok(()), Err)
    }
}

pub(super) fn print_stats(stats: pipeline::Stats, output: &mut Output) -> Result {
    output.print_with(&StatsReport::from(stats), write_text)
}

fn write_text(report: &StatsReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    f.write_str(&levels_table(report))?;
    if let Some(counts) = &report.values {
        write_values(counts, report.symmetry, f)?;
    }
    if !report.forecast.is_empty() {
        writeln!(f, "\nForecast, with disk and time counted up to each level:")?;
        f.write_str(&forecast_table(&report.forecast, report.bytes, 1))?;
    }
    if report.unfinished_bytes > 0 {
        let size = Size(report.unfinished_bytes);
        writeln!(f, "\nUnfinished work takes {size} more. `plytree trim` drops it.")?;
    }
    let version = report.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    write!(f, "\n{}{version}, {} dedup, ", report.game, report.dedup)?;
    if let Some(pieces) = report.pieces {
        write!(f, "up to {pieces} pieces, ")?;
    }
    if let Some(material) = &report.material {
        write!(f, "{material}, ")?;
    }
    if report.symmetry {
        write!(f, "folded by symmetry, ")?;
    }
    if let Some((width, seed)) = report.width.zip(report.seed) {
        write!(f, "width {}, seed {seed}, ", Count(width))?;
    }
    if report.partial {
        write!(f, "within a file, ")?;
    }
    if report.nodes > 0 {
        write!(f, "{:.2} bytes a position: ", report.bytes as f64 / report.nodes as f64)?;
    }
    let solved = if report.solved { ", solved" } else { "" };
    writeln!(f, "{}{solved}", report.status)?;
    if !report.columns.is_empty() {
        writeln!(f, "Columns: {}", describe::columns(&report.columns))?;
    }
    describe::skipped(report.skipped.unwrap_or(0), f)?;
    if let Some(file) = &report.dropped_file {
        writeln!(
            f,
            "Some positions that had values are no longer in the tree. They are in {file}."
        )?;
    }
    report.damage.iter().try_for_each(|damage| writeln!(f, "{damage}"))?;
    if report.sampled { writeln!(f, "{SAMPLED}") } else { Ok(()) }
}

fn write_values(counts: &ValueCounts, is_folded: bool, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let titles = ["depth", "first wins", "draws", "second wins", "unknown", "finished", "images"];
    let columns = titles.len() - usize::from(!is_folded);
    let figures = |level: &LevelValues| {
        [
            level.first_wins,
            level.draws,
            level.second_wins,
            level.unknown,
            level.finished,
            level.images,
        ]
    };
    let row = |label: String, figures: [u64; 6]| {
        Vec::from_iter(
            [label].into_iter().chain(figures.map(|count| Count(count).to_string())).take(columns),
        )
    };
    let total =
        std::array::from_fn(|place| counts.values.iter().map(|level| figures(level)[place]).sum());
    let rows = counts.values.iter().map(|level| row(level.depth.to_string(), figures(level)));
    let titles = Vec::from_iter(titles.into_iter().take(columns).map(|title| (title, Right)));
    write!(f, "\n{}", table(titles, rows.chain([row("total".into(), total)])))?;
    counts.longest.map_or(Ok(()), |win| {
        writeln!(f, "The longest win, in plies: {}, at node {}", win.distance, win.id)
    })
}

fn levels_table(report: &StatsReport) -> String {
    let row = |depth: String, nodes, edges, bytes, seconds: f64| {
        [
            depth,
            Count(nodes).to_string(),
            Count(edges).to_string(),
            Size(bytes).to_string(),
            format!("{seconds:.2}"),
        ]
    };
    let levels = report.levels.iter().map(|level| {
        row(level.depth.to_string(), level.nodes, level.edges_in, level.bytes, level.seconds)
    });
    let edges = report.levels.iter().map(|level| level.edges_in).sum();
    // `sum` would make -0.0 of no levels.
    let seconds = report.levels.iter().fold(0.0, |sum, level| sum + level.seconds);
    let total = row("total".into(), report.nodes, edges, report.bytes, seconds);
    let columns = ["depth", "positions", "edges in", "size", "seconds"];
    table(columns.map(|title| (title, Right)), levels.chain([total]))
}

/// The `forecast` for a tree that has `tree_bytes` now, with every `step`th level back from the last.
pub(super) fn forecast_table(
    forecast: &[ForecastReport],
    mut tree_bytes: u64,
    step: usize,
) -> String {
    let mut seconds = 0.0;
    let rows = forecast.iter().map(|level| {
        tree_bytes = tree_bytes.saturating_add(level.bytes);
        seconds += level.seconds;
        [
            level.depth.to_string(),
            About(level.nodes as f64).to_string(),
            Size(tree_bytes).to_string(),
            Size(tree_bytes.saturating_add(level.scratch_bytes)).to_string(),
            Time::from_seconds(seconds).to_string(),
        ]
    });
    let rows = rows.skip(forecast.len().saturating_sub(1) % step).step_by(step);
    table(["depth", "positions", "tree", "peak disk", "time"].map(|title| (title, Right)), rows)
}
