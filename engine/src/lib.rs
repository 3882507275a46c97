//! Game rules, and the algorithms on them that need no database.
//!
//! A game is written once against the typed [`Game`] trait. Everything else sees it as
//! [`Rules`], where a position is a key: a few words that identify it exactly.
//!
//! ```
//! let rules = plytree_engine::games::by_name("russian")?;
//! let after = rules.play(&rules.start(), "c3-d4")?;
//! assert_eq!(rules.moves(&after.key)?.len(), 7);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod diagram;
mod error;
mod game;
pub mod games;
mod outcome;
mod perft;
mod rules;
mod side;
mod workers;

pub use diagram::{Cell, Diagram};
pub use error::{Error, Result};
pub use game::{Game, Recurrence};
pub use outcome::Outcome;
pub use perft::{MAX_PERFT_DEPTH, perft};
pub use rules::{Children, KEY_WIDTHS, Key, Rules, Successor};
pub use side::Side;
pub use workers::{MAX_THREADS, Workers};
