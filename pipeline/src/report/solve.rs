//! The report of solving a tree.

use serde::Serialize;

use super::value::ValueReport;
use crate::solve::Solved;

/// What solving a tree proved. Results are for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SolveReport {
    /// The value of node 0, the first root.
    #[serde(flatten)]
    pub root: ValueReport,
    /// The nodes that are won.
    pub wins: u64,
    /// The nodes that are lost.
    pub losses: u64,
    /// The nodes that are drawn.
    pub draws: u64,
    /// The nodes whose results depend on positions that the tree lacks.
    pub unknown: u64,
    /// Whether the tree dropped positions, so that the counts are not the game's.
    pub sampled: bool,
    /// How many roots the tree has. It is not serialised.
    #[serde(skip)]
    pub roots: u64,
}

impl From<Solved> for SolveReport {
    fn from(solved: Solved) -> SolveReport {
        SolveReport {
            root: ValueReport::new(solved.value, solved.exact),
            wins: solved.wins,
            losses: solved.losses,
            draws: solved.draws,
            unknown: solved.unknown,
            sampled: solved.sampled,
            roots: solved.roots,
        }
    }
}
