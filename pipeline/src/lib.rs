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

mod budget;
// Schedulers use it through `plytree level`.
#[doc(hidden)]
pub mod cluster;
mod error;
pub mod export;
mod fingerprint;
mod forecast;
mod generate;
mod job;
pub mod job_file;
mod join;
mod key;
mod level;
mod monitor;
mod paged;
pub mod query;
pub mod report;
mod resources;
mod roots;
mod solve;
mod sort;
mod stats;
#[cfg(test)]
mod tests;
mod tree;
mod trim;
mod verify;

pub use budget::{Budget, Stop};
pub use error::{Error, ErrorKind, Result};
pub use forecast::Forecast;
pub use generate::generate;
pub use job::{Depth, Job, MAX_DEPTH, MAX_WIDTH};
pub use monitor::{Control, Phase, Progress};
pub use plytree_storage::{Dedup, Sampling};
pub use resources::{MIN_MEMORY, Resources};
pub use roots::Roots;
pub use solve::{Solved, solve};
pub use stats::{LevelStats, Stats, Status, stats};
pub use tree::{Edge, Node, StoredNode, Tree};
pub use trim::trim;
pub use verify::{Digest, Verdict, verify};
