use std::fmt;

use plytree_pipeline as pipeline;
use serde::Serialize;

use crate::failure::Result;
use crate::options::TreeOptions;
use crate::output::{Align::Right, Output, SAMPLED, table};
use crate::units::{About, Count, Size, Time};

#[derive(clap::Args)]
pub(crate) struct Stats {
    #[command(flatten)]
    tree: TreeOptions,
}

impl Stats {
    pub(super) fn run(self, output: &mut Output) -> Result {
        self.tree.check_rules()?;
        output.print(&Report::from(pipeline::stats(&self.tree.dir)?))
    }
}

#[derive(Serialize)]
pub(crate) struct Report {
    game: String,
    version: Option<String>,
    dedup: String,
    sampled: bool,
    width: Option<u64>,
    seed: Option<u64>,
    status: String,
    solved: bool,
    nodes: u64,
    bytes: u64,
    unfinished_bytes: u64,
    levels: Vec<Level>,
    forecast: Vec<Forecast>,
}

#[derive(Serialize)]
struct Level {
    depth: u32,
    nodes: u64,
    edges_in: u64,
    bytes: u64,
    seconds: f64,
}

#[derive(Serialize)]
struct Forecast {
    depth: u32,
    nodes: u64,
    bytes: u64,
    scratch_bytes: u64,
    seconds: f64,
}

impl From<pipeline::Stats> for Report {
    fn from(stats: pipeline::Stats) -> Report {
        let level = |&pipeline::LevelStats { depth, nodes, edges_in, bytes, seconds, .. }| Level {
            depth,
            nodes,
            edges_in,
            bytes,
            seconds,
        };
        let forecast =
            |&pipeline::Forecast { depth, nodes, bytes, scratch_bytes, seconds, .. }| Forecast {
                depth,
                nodes,
                bytes,
                scratch_bytes,
                seconds,
            };
        Report {
            dedup: stats.dedup.to_string(),
            sampled: stats.sampled,
            width: stats.sampling.map(|sampling| sampling.width),
            seed: stats.sampling.map(|sampling| sampling.seed),
            forecast: stats.forecast.iter().map(forecast).collect(),
            status: stats.status.to_string(),
            solved: stats.solved,
            nodes: stats.nodes,
            bytes: stats.bytes,
            unfinished_bytes: stats.unfinished_bytes,
            levels: stats.levels.iter().map(level).collect(),
            game: stats.game,
            version: Some(stats.version).filter(|version| !version.is_empty()),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns =
            ["depth", "positions", "edges in", "size", "seconds"].map(|title| (title, Right));
        let row = |depth: String, nodes, edges, bytes, seconds: f64| {
            [
                depth,
                Count(nodes).to_string(),
                Count(edges).to_string(),
                Size(bytes).to_string(),
                format!("{seconds:.2}"),
            ]
        };
        let rows = self
            .levels
            .iter()
            .map(|at| row(at.depth.to_string(), at.nodes, at.edges_in, at.bytes, at.seconds));
        let edges = self.levels.iter().map(|level| level.edges_in).sum();
        let seconds = self.levels.iter().fold(0.0, |sum, level| sum + level.seconds);
        let total = row("total".into(), self.nodes, edges, self.bytes, seconds);
        f.write_str(&table(columns, rows.chain([total])))?;
        if !self.forecast.is_empty() {
            write!(
                f,
                "\nForecast, with disk and time counted up to each level:\n{}",
                self.forecast_table()
            )?;
        }
        if self.unfinished_bytes > 0 {
            writeln!(
                f,
                "\nUnfinished work takes {} more. `plytree trim` drops it.",
                Size(self.unfinished_bytes)
            )?;
        }
        let version =
            self.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
        write!(f, "\n{}{version}, {} dedup, ", self.game, self.dedup)?;
        if let Some((width, seed)) = self.width.zip(self.seed) {
            write!(f, "width {}, seed {seed}, ", Count(width))?;
        }
        writeln!(
            f,
            "{:.2} bytes a position: {}{}",
            self.bytes as f64 / self.nodes.max(1) as f64,
            self.status,
            if self.solved { ", solved" } else { "" }
        )?;
        if self.sampled { writeln!(f, "{SAMPLED}") } else { Ok(()) }
    }
}

impl Report {
    fn forecast_table(&self) -> String {
        let (mut bytes, mut seconds) = (self.bytes, 0.0);
        let rows = self.forecast.iter().map(|level| {
            (bytes, seconds) = (bytes.saturating_add(level.bytes), seconds + level.seconds);
            let sizes = [bytes, bytes.saturating_add(level.scratch_bytes)]
                .map(|bytes| Size(bytes).to_string());
            let ([tree, peak], time) = (sizes, Time::from_seconds(seconds).to_string());
            [level.depth.to_string(), About(level.nodes as f64).to_string(), tree, peak, time]
        });
        table(["depth", "positions", "tree", "peak disk", "time"].map(|title| (title, Right)), rows)
    }
}
