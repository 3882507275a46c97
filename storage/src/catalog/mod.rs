//! What a tree says of itself: its manifest, and a record for each level.
//!
//! The structs that the rest of the code uses may change freely, because they are never stored.
//! Each version of the format has a module of frozen structs, and converts to and from them.

mod column;
mod format_1;
mod format_2;
mod identity;
mod level;
mod manifest;

pub(crate) use column::ids_in_page;
pub use column::{ColumnEntry, ColumnSpec, ColumnType, Origin};
pub use identity::{Dedup, Identity, RootsSource, Sampling};
pub(crate) use level::LevelRecord;
pub use level::{Level, LevelFacts, Range};
pub use manifest::Manifest;
pub(crate) use manifest::{Format, Pending};
