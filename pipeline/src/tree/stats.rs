//! A tree in figures.

use std::fmt;
use std::path::{Path, PathBuf};

use plytree_storage::{Dedup, Folder, Level, RootsSource, Sampling, Store};

use super::{Column, SolvedValues, StoredColumn};
use crate::job::{Forecast, Result, WorkFolder, forecast, table_pieces};

/// Whether a tree has all that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It reaches the depth that the last job asked for.
    Complete,
    /// No new position is left.
    Exhausted,
    /// The last job ended early, and can be resumed.
    Stopped,
    /// A job is writing it.
    Running,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::Complete => "complete",
            Status::Exhausted => "exhausted",
            Status::Stopped => "stopped",
            Status::Running => "running",
        })
    }
}

/// A tree in figures.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// The name of the rules.
    pub game: String,
    /// Their version, which may be empty.
    pub version: String,
    /// How transpositions are merged.
    pub dedup: Dedup,
    /// How levels are thinned if they grow too wide.
    pub sampling: Option<Sampling>,
    /// Whether positions were dropped, so that the counts are not the game's.
    pub sampled: bool,
    /// Whether it keeps only the positions of a file. It then counts as sampled too.
    pub partial: bool,
    /// If its roots are every position of up to so many pieces, that number.
    pub pieces: Option<u32>,
    /// If they are every chess position with some pieces, those, as in `KRvK`.
    pub material: Option<String>,
    /// Whether each node stands for a position and all its images.
    pub symmetry: bool,
    /// Whether it has solved values.
    pub solved: bool,
    /// Its columns, in the order in which they were added.
    pub columns: Vec<Column>,
    /// Whether it has all that was asked for.
    pub status: Status,
    /// Whether it has every level that was asked for, so that a running job is making none.
    pub grown: bool,
    /// The nodes in all levels.
    pub nodes: u64,
    /// Its size on disk, without unfinished work.
    pub bytes: u64,
    /// The size of its unfinished work, runs in scratch folders included.
    pub unfinished_bytes: u64,
    /// The committed levels, from depth 0.
    pub levels: Vec<LevelStats>,
    /// The next few levels, once the tree is large enough to tell.
    pub forecast: Vec<Forecast>,
    /// The files that are missing or do not open. Only [`verify`](crate::verify()) finds all damage.
    pub damage: Vec<String>,
    /// If the job that gave these figures made a partial tree anew, and that lacks positions which had
    /// values in a user's columns: the file of CSV that has those values now.
    pub dropped_file: Option<PathBuf>,
    /// If that job read a file of games, how many it left out as bad.
    pub skipped: Option<u64>,
}

/// A level in figures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LevelStats {
    /// The plies from a root.
    pub depth: u32,
    /// Its nodes.
    pub nodes: u64,
    /// The edges that leave the level before, those to known positions too.
    pub edges_in: u64,
    /// The size of its pages on disk.
    pub bytes: u64,
    /// How long it took to make.
    pub seconds: f64,
}

/// The figures of the tree at `path`, for which no rules are needed.
pub fn stats(path: &Path) -> Result<Stats> {
    let (store, is_running) = open_noting_writer(path, |folder| Store::open(folder, 1 << 20))?;
    Stats::of(&store, is_running)
}

/// What `open` returns, and whether a job is writing the tree.
pub(super) fn open_noting_writer(
    path: &Path,
    open: impl FnOnce(&Folder) -> plytree_storage::Result<Store>,
) -> Result<(Store, bool)> {
    // Asked on both sides, so that a job that starts or ends meanwhile is not called stopped.
    let folder = Folder::new(path);
    let was_running = folder.is_being_written();
    let store = open(&folder)?;
    let is_running = was_running || folder.is_being_written();
    Ok((store, is_running))
}

impl Stats {
    pub(crate) fn of(store: &Store, is_running: bool) -> Result<Stats> {
        let manifest = store.manifest();
        let grown = manifest.exhausted || manifest.goal.is_some_and(|goal| goal < manifest.levels);
        let status = if is_running {
            Status::Running
        } else if manifest.exhausted {
            Status::Exhausted
        } else if grown {
            Status::Complete
        } else {
            Status::Stopped
        };
        let level = |level: &Level| LevelStats {
            depth: level.depth(),
            nodes: level.nodes(),
            edges_in: level.facts().edges_in,
            bytes: level.bytes(),
            seconds: level.facts().seconds,
        };
        Ok(Stats {
            game: manifest.identity.game.clone(),
            version: manifest.identity.version.clone(),
            dedup: manifest.identity.dedup,
            sampling: manifest.identity.sampling,
            sampled: store.is_sampled(),
            partial: store.is_partial(),
            pieces: table_pieces(&manifest.identity),
            material: match &manifest.identity.roots_source {
                RootsSource::Material(material) => Some(material.clone()),
                _ => None,
            },
            symmetry: manifest.identity.symmetry,
            solved: SolvedValues::summary(store).is_some(),
            columns: StoredColumn::all(store).map(StoredColumn::describe).collect(),
            status,
            grown,
            nodes: store.nodes(),
            bytes: store.bytes()?,
            // A reader may not be allowed to see it, and needs none of it.
            unfinished_bytes: WorkFolder::open(store.folder(), None)
                .and_then(|work| work.bytes())
                .unwrap_or(0),
            levels: store.levels().iter().map(level).collect(),
            forecast: forecast(store),
            damage: store.damage().iter().map(ToString::to_string).collect(),
            dropped_file: None,
            skipped: None,
        })
    }
}
