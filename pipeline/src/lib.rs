//! Jobs over a whole game tree, and the [`Tree`] that readers query.
//!
//! ```
//! use plytree_pipeline::{Control, Depth, Job, Resources, Tree, generate};
//!
//! # let folder = tempfile::tempdir()?;
//! # let out = folder.path();
//! let rules = plytree_engine::games::by_name("russian")?;
//! let job = Job::new(rules.clone(), Depth::Plies(4));
//! let stats = generate(&job, out, &Resources::default(), Control::default())?;
//! assert_eq!(stats.levels[4].nodes, 805);
//!
//! let tree = Tree::open(out)?;
//! let key = rules.play(&rules.start(), "c3-d4")?.key;
//! assert_eq!(tree.find(&key)?.map(|node| node.depth), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod annotate;
mod columns;
mod count;
mod derived;
pub mod export;
mod generate;
mod job;
// For the faces. The files and the JSON keep working, and these items may change in any release.
#[doc(hidden)]
pub mod job_file;
mod level;
mod minimax;
pub mod query;
mod repair;
#[doc(hidden)]
pub mod report;
mod solve;
mod sort;
#[cfg(test)]
mod tests;
mod tree;
mod verify;

pub use count::{Counted, LevelCount, count};
// Schedulers use it through `plytree level`.
#[doc(hidden)]
pub use generate::cluster;
pub use generate::{dry_run, generate, trim};
pub use job::{
    Budget, Control, Depth, Error, ErrorKind, Estimate, Forecast, GameFiles, Job, MAX_DEPTH,
    MAX_WIDTH, MIN_MEMORY, Phase, Progress, Resources, Result, Roots, Stop,
};
pub use minimax::{BackedUp, minimax};
pub use plytree_storage::{ColumnType, Dedup, Sampling};
pub use repair::{Repaired, repair};
pub use solve::{Solved, solve};
pub use tree::{
    Cell, Column, Edge, LevelStats, LevelValues, LongestWin, Node, Probed, Stats, Status,
    StoredNode, Tree, ValueCounts, stats,
};
pub use verify::{Digest, Verdict, verify};
