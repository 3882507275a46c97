//! Choosing a move, by alpha-beta or by Monte Carlo tree search.
//!
//! ```
//! use plytree_engine::search::Search;
//!
//! let rules = plytree_engine::games::by_name("chess")?;
//! let mut search = Search::default();
//! search.depth = Some(3);
//! let answer = rules.search(&rules.parse_position("6k1/5ppp/8/8/8/8/8/R3K3 w")?, &search)?;
//! assert_eq!(answer.line, ["a1a8"]);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod alphabeta;
mod clock;
mod deepening;
mod known;
mod mcts;
mod score;
mod table;

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use self::clock::Clock;
use self::known::Known;
pub use self::score::WIN;
use crate::{Error, Game, Key, Result, Rules, Value, Workers};

/// The deepest alpha-beta search.
pub const MAX_DEPTH: u32 = 250;

/// The least [`Search::memory`].
pub const MIN_MEMORY: u64 = 1 << 20;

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
}

/// The settings of a search. It ends at the first limit, and with none, after a second. On one
/// thread and with no limit on time, the same settings give the same answer.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Search<'a> {
    /// How the move is chosen.
    pub algorithm: Algorithm,
    /// The plies of alpha-beta, from 1 to [`MAX_DEPTH`].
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
    /// The game's earlier positions. Coming back to one soon counts as a draw.
    pub history: &'a [Key],
    /// Known values, which are trusted.
    pub oracle: Option<&'a dyn Oracle>,
    /// Set it, and the search answers with what it has.
    pub cancel: Option<&'a AtomicBool>,
    /// Hears of each depth that alpha-beta finishes.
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
    /// Alpha-beta's score: an evaluation, or for a proved end [`WIN`] less its plies, negated if lost.
    pub score: Option<i32>,
    /// The result, if it is proved.
    pub value: Option<Value>,
    /// Whether the value's distance is exact, and not an upper bound.
    pub exact: bool,
    /// Every legal move, in the game's own order.
    pub moves: Vec<RootMove>,
}

/// What a search found of one move.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RootMove {
    /// Its one text.
    pub text: String,
    /// Its score, where that is exact.
    pub score: Option<i32>,
    /// The playouts that began with it.
    pub visits: u64,
    /// Their mean result: 1 for a win, a half for a draw, and 0 for a loss.
    pub result: Option<f64>,
}

impl Search<'_> {
    /// Refuses the settings that a search would.
    pub fn check(&self) -> Result<()> {
        self.threads.map(Workers::check).transpose()?;
        let is_mcts = self.algorithm == Algorithm::Mcts;
        let fault = if self.depth.is_some_and(|depth| !(1..=MAX_DEPTH).contains(&depth))
            || self.capture_plies > MAX_DEPTH
        {
            format!("a search's depth is 1 to {MAX_DEPTH}")
        } else if is_mcts
            && (self.depth.is_some() || self.nodes.is_some() || self.unpruned_plies > 0)
        {
            "depth and pruning are settings of alphabeta; mcts takes iterations or a time".into()
        } else if !is_mcts && self.iterations.is_some() {
            "iterations are a setting of mcts; alphabeta takes a depth or a time".into()
        } else if self.iterations == Some(0) {
            "a search needs an iteration".into()
        } else if self.memory < MIN_MEMORY {
            "a search needs at least 1MiB of memory".into()
        } else if !(0.0..=1e6).contains(&self.exploration) {
            format!("the exploration constant is 0 to a million, not {}", self.exploration)
        } else {
            return Ok(());
        };
        Err(Error::Input(fault))
    }
}

/// What the threads of a search share.
struct Task<'a, G: Game> {
    game: &'a G,
    root: G::Position,
    settings: &'a Search<'a>,
    known: Known<'a>,
    clock: Clock<'a>,
    workers: Workers,
}

impl<G: Game> Task<'_, G> {
    fn root_moves(&self) -> Result<Vec<G::Move>> {
        let mut moves = Vec::new();
        self.game.moves(&self.root, |mv| moves.push(mv))?;
        Ok(moves)
    }

    /// An answer with this line, and nothing yet for each move.
    fn answer(&self, line: &[G::Move]) -> Result<Answer> {
        let (game, mut position) = (self.game, self.root.clone());
        let follow = |mv| {
            let text = game.move_text(&position, mv);
            position = game.play(&position, mv);
            text
        };
        let listed = |mv| RootMove { text: game.move_text(&self.root, mv), ..RootMove::default() };
        Ok(Answer {
            line: line.iter().map(follow).collect(),
            moves: self.root_moves()?.iter().map(listed).collect(),
            ..Answer::default()
        })
    }
}

/// `rules` are `game`.
pub(crate) fn run<G: Game>(
    (game, rules): (&G, &dyn Rules),
    key: &[u64],
    settings: &Search,
) -> Result<Answer> {
    settings.check()?;
    let known = Known::new(rules, settings);
    if let Some(answer) = known.answer(key, settings.unpruned_plies > 0)? {
        return Ok(answer);
    }
    let workers = Workers::new(settings.threads.unwrap_or_else(|| rules.default_threads()))?;
    let task = Task {
        game,
        root: game.decode(&key[..game.key_words()]),
        settings,
        known,
        clock: Clock::new(settings),
        workers,
    };
    match settings.algorithm {
        Algorithm::AlphaBeta => deepening::search(&task),
        Algorithm::Mcts => mcts::search(&task),
    }
}
