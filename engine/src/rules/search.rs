//! What [`Rules::search`](super::Rules::search) takes and returns. The algorithms themselves are in
//! [`search`](crate::search), which stands on the rules.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::{Key, Result, Successor, Value};

/// How a move is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Iterative deepening, whose score is that of minimax at the depth reached.
    #[default]
    AlphaBeta,
    /// UCT, with one random playout for each leaf.
    Mcts,
}

/// Positions whose values are known, such as a solved tree's.
pub trait Oracle: Sync {
    /// The value of a position, if it is known.
    fn value(&self, key: &[u64]) -> Result<Option<Value>>;

    /// Whether its distances are exact, and not upper bounds.
    fn is_exact(&self) -> bool;

    /// The moves that an opening book has in a position, each with its score for the side that makes
    /// it. A search plays the best of them, unless the position's value is known.
    fn book_moves(&self, _key: &[u64]) -> Result<Vec<(Successor, f64)>> {
        Ok(Vec::new())
    }
}

/// The settings of a search. It ends at the first limit, and with none, after a second. On one
/// thread and with no limit on time, the same settings give the same answer.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Search<'a> {
    /// How the move is chosen.
    pub algorithm: Algorithm,
    /// The plies of alpha-beta, from 1 to [`MAX_DEPTH`](crate::search::MAX_DEPTH).
    pub depth: Option<u32>,
    /// The playouts of MCTS.
    pub iterations: Option<u64>,
    /// The nodes of alpha-beta, roughly.
    pub nodes: Option<u64>,
    /// The wall time. Alpha-beta always finishes its first ply.
    pub time: Option<Duration>,
    /// The bytes of the table or the trees, 256 MiB by default. A full tree grows no more, but
    /// its playouts go on.
    pub memory: u64,
    /// The default is one for each core, unless the rules say otherwise.
    pub threads: Option<usize>,
    /// Chooses the playouts.
    pub seed: u64,
    /// The C of UCT, for results from 0 to 1. The default is the square root of 2.
    pub exploration: f64,
    /// Alpha-beta prunes nothing in so many plies. From 1 on, every root move has its exact score.
    pub unpruned_plies: u32,
    /// How far past its depth alpha-beta follows captures, 16 plies by default.
    pub capture_plies: u32,
    /// The game's earlier positions. A line that returns to one near the root counts as a draw.
    pub history: &'a [Key],
    /// The only moves to choose among, unless it is empty. The answer is then as if there were no others.
    pub moves: &'a [String],
    /// Known values, which are trusted.
    pub oracle: Option<&'a dyn Oracle>,
    /// Set it, and the search answers with what it has.
    pub cancel: Option<&'a AtomicBool>,
    /// Called with the answer so far, each time alpha-beta finishes a depth.
    pub progress: Option<&'a (dyn Fn(&Answer) + Sync)>,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Search {
            algorithm: Algorithm::default(),
            depth: None,
            iterations: None,
            nodes: None,
            time: None,
            memory: 256 << 20,
            threads: None,
            seed: 0,
            exploration: std::f64::consts::SQRT_2,
            unpruned_plies: 0,
            capture_plies: 16,
            history: &[],
            moves: &[],
            oracle: None,
            cancel: None,
            progress: None,
        }
    }
}

/// What a search found. Everything is as the side to move at the root sees it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The best move, and the play that is expected after it. It is empty if the game is over.
    pub line: Vec<String>,
    /// The positions that alpha-beta visited, or the playouts of MCTS.
    pub nodes: u64,
    /// The depth that alpha-beta finished.
    pub depth: Option<u32>,
    /// Alpha-beta's score: an evaluation, or for a proved end [`WIN`](crate::search::WIN) less its
    /// plies, negated if lost.
    pub score: Option<i32>,
    /// The result, if it is proved.
    pub value: Option<Value>,
    /// Whether the value's distance is exact, and not an upper bound.
    pub exact: bool,
    /// Whether it comes from an opening book, whose scores are then rounded to whole numbers.
    pub is_from_book: bool,
    /// Every legal move, in the game's own order.
    pub moves: Vec<RootMove>,
}

/// What a search found of one move.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootMove {
    /// Its canonical text.
    pub text: String,
    /// Its score, where that is exact.
    pub score: Option<i32>,
    /// Whether that score is a proved draw, and not an even evaluation.
    pub is_draw: bool,
    /// The playouts that began with it.
    pub visits: u64,
    /// Their mean result: 1 for a win, a half for a draw, and 0 for a loss.
    pub result: Option<f64>,
}
