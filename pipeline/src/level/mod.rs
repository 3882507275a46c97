//! The level builder: from the levels in the store to the nodes of the next.
//!
//! A [`Plan`] cuts the work into [`Task`]s. [`LevelBuilder::due`] says which are due, from the plan
//! and from what finished tasks have left, and [`LevelBuilder::run`] runs one. A local job, a
//! cluster and `verify` are three short loops around those two.
//!
//! ```text
//! parents --Expand--> runs of (child, parent), by bucket --Store--> tables of new nodes
//! ```
//!
//! That is the *general path*, on which each child travels alone. Where the game allows, the same
//! two kinds of task work by [`rows`] instead. On a large cluster an [`exchange`] lies between them.
//!
//! A level that may be wider than its tree's sample takes two more steps in between:
//!
//! ```text
//! runs --Candidates--> all new positions --Threshold--> the last to be kept --Store--> tables
//! ```

mod builder;
mod context;
mod duplicate_filter;
mod exchange;
mod expand;
mod key_index;
mod merge;
mod outputs;
mod plan;
mod rows;
mod sample;
mod survey;
mod table;
mod task;

pub(crate) use builder::{Due, FinishedLevel, LevelBuilder, replay};
pub(crate) use context::{Buffers, Context};
pub(crate) use key_index::KeyIndex;
pub(crate) use outputs::damaged_run;
use plan::Method;
pub(crate) use plan::Plan;
pub(crate) use table::TableCheck;
pub(crate) use task::{Task, TaskKind};
