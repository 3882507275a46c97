//! Choosing a move.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::time::Duration;

use plytree_engine::search::{Algorithm, Answer, Oracle, RootMove, Search};

use crate::game::{PlytreeGame, thread_count};
use crate::generate::given;
use crate::moves::PlytreeMove;
use crate::pointers::{self, Array, non_null, put, write_sized};
use crate::position::PlytreePosition;
use crate::solve::PlytreeValue;
use crate::status::{Failure, PlytreeStatus, Result, guard};
use crate::tree::PlytreeTree;

/// The score of a game that is won now. A win in n plies scores n less.
pub const PLYTREE_WIN_SCORE: i32 = 1_000_000_000;
const _: () = assert!(PLYTREE_WIN_SCORE == plytree_engine::search::WIN);

/// How a move is chosen. The fields mean what the flags of `plytree best` do.
#[repr(C)]
pub struct PlytreeSearchOptions {
    /// `sizeof(PlytreeSearchOptions)`.
    pub size: usize,
    /// Not 0 for Monte Carlo tree search, in place of alpha-beta.
    pub mcts: c_int,
    /// The plies of alpha-beta.
    pub depth: u32,
    /// The playouts of MCTS.
    pub iterations: u64,
    /// The wall time. With no limit at all, a search takes a second.
    pub seconds: f64,
    /// The bytes of the table or the trees. The default is 256 MiB.
    pub memory: u64,
    /// The most threads, or `PLYTREE_ALL_CORES`. The default is the caller's own.
    pub threads: u32,
    /// Alpha-beta prunes nothing in so many plies. From 1 on, every move has its exact score.
    pub unpruned_plies: u32,
    /// Chooses the playouts.
    pub seed: u64,
    /// The C of UCT. The default is the square root of 2.
    pub exploration: f64,
    /// A solved tree of the same game, whose values are used, or a book to play from.
    pub tree: *const PlytreeTree,
}

/// What a search found, as the side to move sees it.
#[repr(C)]
pub struct PlytreeAnswer {
    /// `sizeof(PlytreeAnswer)`.
    pub size: usize,
    /// The move to play.
    pub best: PlytreeMove,
    /// The result, if it is proved.
    pub value: PlytreeValue,
    /// Alpha-beta's score.
    pub score: i32,
    /// The depth that alpha-beta finished.
    pub depth: u32,
    /// The positions that alpha-beta visited, or the playouts of MCTS.
    pub nodes: u64,
    /// How many legal moves there are.
    pub move_count: usize,
    /// Not 0 if the move is from a book.
    pub book: u64,
}

/// What a search found of one move. It is a value.
#[repr(C)]
pub struct PlytreeRootMove {
    /// Not 0 if `score` is known exactly.
    pub has_score: c_int,
    /// Its score.
    pub score: i32,
    /// The playouts that began with it.
    pub visits: u64,
    /// Their mean result: 1 for a win, a half for a draw, and 0 for a loss.
    pub result: f64,
}

impl PlytreeSearchOptions {
    fn search<'a>(&self, oracle: Option<&'a dyn Oracle>) -> Result<Search<'a>> {
        let mut search = Search::default();
        let time = Duration::try_from_secs_f64(self.seconds);
        search.algorithm = if self.mcts == 0 { Algorithm::AlphaBeta } else { Algorithm::Mcts };
        search.time =
            given(time.map_err(|_| Failure::input(format!("seconds cannot be {}", self.seconds)))?);
        search.depth = given(self.depth);
        search.iterations = given(self.iterations);
        search.memory = given(self.memory).unwrap_or(search.memory);
        search.exploration = given(self.exploration).unwrap_or(search.exploration);
        search.threads = Some(thread_count(self.threads));
        search.seed = self.seed;
        search.unpruned_plies = self.unpruned_plies;
        search.oracle = oracle;
        Ok(search)
    }
}

/// Chooses a move in a game that is not over. `moves` gets what was found of each, in the order of
/// `plytree_moves`. It may be NULL, and so may `options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_best(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    options: *const PlytreeSearchOptions,
    answer: *mut PlytreeAnswer,
    moves: *mut PlytreeRootMove,
    capacity: usize,
) -> PlytreeStatus {
    guard(|| {
        // SAFETY: it has room for `capacity` moves, or is null.
        let moves = unsafe { Array::new(moves, capacity, "moves") }?;
        let game = non_null(game, "game")?;
        // SAFETY: both are as the header asks.
        let (found, result) = unsafe { search(game, &position, options, answer) }?;
        let to_c = |&RootMove { score, visits, result, .. }| PlytreeRootMove {
            has_score: score.is_some().into(),
            score: score.unwrap_or(0),
            visits,
            result: result.unwrap_or(0.0),
        };
        moves.fill(found.moves.iter().map(to_c))?;
        // SAFETY: it has as many bytes as its size says.
        unsafe { write_sized(answer, &result, "answer") }
    })
}

/// `plytree_best`, with the play that it expects: the best move, the reply, and so on. So that no
/// search is wasted, a line that does not fit is cut short, and `count` is how many were written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_best_line(
    game: Option<&PlytreeGame>,
    position: PlytreePosition,
    options: *const PlytreeSearchOptions,
    answer: *mut PlytreeAnswer,
    line: *mut PlytreeMove,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let line = non_null((!line.is_null()).then_some(line), "line")?;
        // SAFETY: it has room for `capacity` moves.
        let line = unsafe { Array::new(line, capacity, "line") }?;
        let count = non_null(count, "count")?;
        let game = non_null(game, "game")?;
        // SAFETY: both are as the header asks.
        let (found, result) = unsafe { search(game, &position, options, answer) }?;
        let mut moves: Vec<PlytreeMove> = Vec::new();
        for text in found.line.iter().take(capacity) {
            let before = moves.last().map_or(&position, |last| &last.after);
            moves.push(game.play(game.key(before)?, text)?);
        }
        put(count, line.fill(moves)?)?;
        // SAFETY: it has as many bytes as its size says.
        unsafe { write_sized(answer, &result, "answer") }
    })
}

/// Checks the caller's room for an `answer`, searches, and returns what to put there.
///
/// # Safety
/// `options` and `answer` are null or begin with their sizes, and the options' tree is null or a tree.
unsafe fn search(
    game: &PlytreeGame,
    position: &PlytreePosition,
    options: *const PlytreeSearchOptions,
    answer: *const PlytreeAnswer,
) -> Result<(Answer, PlytreeAnswer)> {
    // SAFETY: see above; every field may be zero.
    let options = unsafe { pointers::options(options) }?;
    // SAFETY: see above.
    unsafe { pointers::size_of_struct(answer, "answer") }?;
    // SAFETY: see above.
    let tree = unsafe { options.tree.as_ref() };
    let oracle = tree.map(|tree| tree.oracle_for(game)).transpose()?;
    let key = game.key(position)?;
    let found = game.rules().search(key, &options.search(oracle)?)?;
    let best = found.line.first().ok_or_else(|| Failure::input("the game is over"))?;
    let result = PlytreeAnswer {
        size: 0,
        best: game.play(key, best)?,
        value: PlytreeValue::new(found.value, found.exact),
        score: found.score.unwrap_or(0),
        depth: found.depth.unwrap_or(0),
        nodes: found.nodes,
        move_count: found.moves.len(),
        book: found.is_from_book.into(),
    };
    Ok((found, result))
}
