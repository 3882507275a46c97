use std::fmt;
use std::path::PathBuf;

use plytree_pipeline::{self as pipeline, Tree};
use serde::Serialize;

use crate::failure::Result;
use crate::output::{Align::Right, Output, table};
use crate::units::{Count, Size};

#[derive(clap::Args)]
pub(crate) struct Stats {
    /// The tree's folder
    dir: PathBuf,
}

impl Stats {
    pub(super) fn run(self, output: &mut Output) -> Result {
        output.print(&Report::from(Tree::open(&self.dir)?.stats()?))
    }
}

#[derive(Serialize)]
pub(super) struct Report {
    game: String,
    dedup: String,
    sampled: bool,
    status: String,
    nodes: u64,
    bytes: u64,
    levels: Vec<Level>,
}

#[derive(Serialize)]
struct Level {
    depth: u32,
    nodes: u64,
    edges_in: u64,
    bytes: u64,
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
        Report {
            dedup: stats.dedup.to_string(),
            sampled: stats.sampled,
            status: stats.status.to_string(),
            nodes: stats.nodes,
            bytes: stats.bytes,
            levels: stats.levels.iter().map(level).collect(),
            game: stats.game,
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
        let each = self.bytes as f64 / self.nodes.max(1) as f64;
        writeln!(
            f,
            "\n{}, {} dedup, {each:.2} bytes a position: {}",
            self.game, self.dedup, self.status
        )
    }
}
