//! Games in Portable Draughts Notation, as files really have them, and in PGN, from which that comes.
//!
//! [`read`] takes a text of PDN. A [`Reader`](super::Reader) takes a file in any format.
//!
//! ```
//! let rules = plytree_engine::games::by_name("russian")?;
//! let game = plytree_engine::pdn::read("1. cd4 ba5 {a comment} 2. bc3 *").next().unwrap();
//! assert_eq!(game.replay(&*rules).unwrap().plies.len(), 3);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod games;
mod replay;
mod tokens;
mod write;

pub(super) use games::first_game;
pub use games::{Entry, read};
pub(super) use tokens::{find_game, is_tag_line};
pub use write::write;

pub use super::detect::is_pdn;
pub use super::replay::{Fault, Ply, Replay};
pub use crate::rules::MAX_PLIES;

/// The deepest that variations may nest.
pub const MAX_NESTING: usize = 64;
/// The most tags of a game.
pub const MAX_TAGS: usize = 256;
