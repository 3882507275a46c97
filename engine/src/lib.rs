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

mod check;
mod erased;
pub mod foreign;
pub mod games;
pub mod play;
mod protocol;
pub mod puzzle;
mod rules;
pub mod search;
mod system;
pub mod text;
mod traversal;

pub use check::{Findings, check};
pub use games::callables::{self, generate_moves};
pub use rules::{
    AnyGame, AnyMove, Card, Cell, Children, Columns, Diagram, Ending, Error, Game, KEY_WIDTHS, Key,
    LegalMove, MAX_KEY_WORDS, Outcome, Record, Recurrence, Result, Route, Rules, Side, Steps,
    Successor, Tension, Value, capabilities,
};
pub use system::MAX_THREADS;
pub use text::pdn;
pub use traversal::perft::{MAX_PERFT_DEPTH, Perft, perft};
pub use traversal::{expansion, walk};
// For plytree's other crates. What is hidden may change in any release.
#[doc(hidden)]
pub use {
    check::{DEFAULT_CHECK_PLIES, MAX_CHECK_PLIES},
    rules::BoardLayout,
    rules::rows::{MAX_ROW_PIECE, RowMove, RowMoves, RowRules},
    system::{Workers, default_memory, memory_limit},
};
