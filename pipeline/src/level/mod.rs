//! One step of the search: from the levels in the store to the nodes of the next.
//!
//! ```text
//! parent pages --expand--> runs of (child, parent), by bucket
//! runs --merge: sort, drop what earlier levels hold--> new nodes, in key order
//! ```

mod build;
mod new_nodes;
mod plan;
mod plant;
mod sample;
mod sieve;
mod step;
mod task;
mod work_folder;

pub(crate) use build::{Built, build, run_one};
pub(crate) use new_nodes::NewNodes;
pub(crate) use plan::Plan;
pub(crate) use plant::plant;
pub(crate) use step::{Context, Step, Worker};
pub(crate) use task::{Attempt, Duty, Task};
pub(crate) use work_folder::WorkFolder;
