//! Game rules, and the algorithms on them that need no database.
//!
//! A game is written once against the typed [`Game`] trait. Everything else sees it as
//! [`Rules`], where a position is a key: a few words that identify it exactly.
//!
//! [`generate_moves`] makes the tree of a game that is given as two closures.
//!
//! ```
//! let rules = plytree_engine::games::by_name("russian")?;
//! let after = rules.play(&rules.start(), "c3-d4")?;
//! assert_eq!(rules.moves(&after.key)?.len(), 7);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod any_game;
pub mod callables;
mod check;
mod columns;
mod cpu;
mod depth_first;
mod diagram;
mod erased;
mod error;
pub mod expansion;
pub mod foreign;
mod game;
pub mod games;
mod memory;
mod outcome;
mod packing;
pub mod pdn;
mod perft;
pub mod puzzle;
mod record;
mod route;
mod rules;
pub mod search;
mod side;
mod value;
pub mod walk;
mod workers;

pub use any_game::{AnyGame, AnyMove};
pub use callables::generate_moves;
pub use check::{Findings, check};
pub use columns::Columns;
pub use diagram::{Card, Cell, Diagram};
pub use error::{Error, Result};
pub use game::{Game, Recurrence, Tension};
pub use outcome::Outcome;
pub use perft::{MAX_PERFT_DEPTH, perft};
pub use record::{Ending, Record};
pub use route::Route;
pub use rules::{Children, KEY_WIDTHS, Key, LegalMove, MAX_KEY_WORDS, Rules, Successor};
pub use side::Side;
pub use value::Value;
pub use workers::MAX_THREADS;
// For plytree's other crates. What is hidden may change in any release.
#[doc(hidden)]
pub use {memory::default_memory, memory::memory_limit, workers::Workers};
