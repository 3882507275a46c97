//! The report of a tree's figures.

use serde::Serialize;

use crate::job::Forecast;
use crate::tree::{Column, LevelStats, Stats, ValueCounts};

/// A tree in figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct StatsReport {
    /// The name of the rules.
    pub game: String,
    /// Their version, if they have one.
    pub version: Option<String>,
    /// How transpositions are merged: `global` or `level`.
    pub dedup: String,
    /// Whether positions were dropped, so that the counts are not the game's.
    pub sampled: bool,
    /// Whether it keeps only the positions of a file. It then counts as sampled too.
    pub partial: bool,
    /// The most positions in a level, if the tree has such a limit.
    pub width: Option<u64>,
    /// The seed that chooses the sample, if the tree has a width.
    pub seed: Option<u64>,
    /// If its roots are every position of up to so many pieces, that number.
    pub pieces: Option<u32>,
    /// `complete`, `exhausted`, `stopped` or `running`.
    pub status: String,
    /// See [`Stats::grown`].
    pub grown: bool,
    /// If they are every chess position with some pieces, those, as in `KRvK`.
    pub material: Option<String>,
    /// Whether each node stands for a position and all its images.
    pub symmetry: bool,
    /// Whether it has solved values.
    pub solved: bool,
    /// Its columns, in the order in which they were added.
    pub columns: Vec<Column>,
    /// The nodes in all levels.
    pub nodes: u64,
    /// Its size on disk, without unfinished work.
    pub bytes: u64,
    /// The size of its unfinished work.
    pub unfinished_bytes: u64,
    /// The committed levels, from depth 0.
    pub levels: Vec<LevelReport>,
    /// The next few levels, once the tree is large enough to tell.
    pub forecast: Vec<ForecastReport>,
    /// The files that are missing or do not open.
    pub damage: Vec<String>,
    /// See [`Stats::dropped_file`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped_file: Option<String>,
    /// See [`Stats::skipped`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<u64>,
    /// What [`Tree::values`](crate::Tree::values) counted, if the caller has put it here.
    #[serde(flatten)]
    pub values: Option<ValueCounts>,
}

/// A committed level in figures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LevelReport {
    /// The plies from a root.
    pub depth: u32,
    /// Its nodes.
    pub nodes: u64,
    /// The edges that leave the level before, including those to known positions.
    pub edges_in: u64,
    /// Its size on disk.
    pub bytes: u64,
    /// How long it took to make.
    pub seconds: f64,
}

/// The estimated figures of a level that is not yet made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ForecastReport {
    /// The plies from a root.
    pub depth: u32,
    /// Its nodes.
    pub nodes: u64,
    /// Its size on disk.
    pub bytes: u64,
    /// The size of the temporary files that making it takes.
    pub scratch_bytes: u64,
    /// How long it takes to make.
    pub seconds: f64,
}

impl From<Stats> for StatsReport {
    fn from(stats: Stats) -> StatsReport {
        StatsReport {
            game: stats.game,
            version: Some(stats.version).filter(|version| !version.is_empty()),
            dedup: stats.dedup.to_string(),
            sampled: stats.sampled,
            partial: stats.partial,
            width: stats.sampling.map(|sampling| sampling.width),
            seed: stats.sampling.map(|sampling| sampling.seed),
            pieces: stats.pieces,
            material: stats.material,
            symmetry: stats.symmetry,
            status: stats.status.to_string(),
            grown: stats.grown,
            solved: stats.solved,
            columns: stats.columns,
            nodes: stats.nodes,
            bytes: stats.bytes,
            unfinished_bytes: stats.unfinished_bytes,
            levels: stats.levels.iter().map(LevelReport::new).collect(),
            forecast: stats.forecast.iter().map(ForecastReport::new).collect(),
            damage: stats.damage,
            skipped: stats.skipped,
            values: None,
            dropped_file: stats.dropped_file.map(|path| path.display().to_string()),
        }
    }
}

impl LevelReport {
    fn new(level: &LevelStats) -> LevelReport {
        let &LevelStats { depth, nodes, edges_in, bytes, seconds, .. } = level;
        LevelReport { depth, nodes, edges_in, bytes, seconds }
    }
}

impl ForecastReport {
    pub(super) fn new(level: &Forecast) -> ForecastReport {
        let &Forecast { depth, nodes, bytes, scratch_bytes, seconds, .. } = level;
        ForecastReport { depth, nodes, bytes, scratch_bytes, seconds }
    }
}
