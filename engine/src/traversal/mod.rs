//! Ways through every line of a game, in memory. They differ in what they keep.
//!
//! [`perft`] keeps a count, [`walk`] a bounded cache of positions, and [`expansion`] the whole
//! tree, or nothing if it streams. Walks and streams share the driver in [`depth_first`].

mod depth_first;
pub mod expansion;
pub(crate) mod perft;
pub mod walk;
