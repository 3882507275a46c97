//! Chess puzzles: forced mates, proved, composed and posed.
//!
//! [`prove`] seeks the mate in a position, [`generate()`] makes new puzzles, [`read`] takes them
//! from a file, and a [`Quiz`] judges a person's moves.
//!
//! ```
//! use plytree_engine::puzzle::{Request, generate};
//!
//! let mut puzzles = Vec::new();
//! generate(&Request::new(2, 7), |puzzle| Ok::<_, plytree_engine::Error>(puzzles.push(puzzle)))?;
//! assert_eq!((puzzles[0].mate_in, puzzles[0].solution.len()), (Some(2), 3));
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod composer;
mod file;
mod generate;
mod patience;
mod problem;
mod proof;
mod prover;
mod quiz;

pub use file::{Entry, read};
pub use generate::{Request, generate};
pub use patience::Patience;
pub use problem::{MAX_MATE, Puzzle, rules};
pub use proof::{Proof, prove};
pub use prover::MAX_PROOF;
pub use quiz::{Quiz, Verdict};
