//! Chess puzzles: forced mates, proved, composed and posed.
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
mod prover;
mod quiz;

use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use cozy_chess::{Board, Move};
use fastrand::Rng;

use self::prover::{ANY, Prover, after};
pub use self::quiz::{Quiz, Verdict};
use crate::games::chess::{self, Chess, Position};
use crate::rules::{Error, Game, Key, Result};
use crate::system::Workers;

/// The longest puzzle that is composed, in moves.
pub const MAX_MATE: u32 = 5;

/// The longest mate that is sought.
pub const MAX_PROOF: u32 = 30;

/// The table of each thread that composes, and of a quiz.
const SMALL_TABLE: usize = 64 << 10;

/// A position, and how the side to move wins it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Puzzle {
    /// A key of chess.
    pub key: Key,
    /// The moves to mate, unless the solution ends in something less.
    pub mate_in: Option<u32>,
    /// The moves of both sides, as UCI text.
    pub solution: Vec<String>,
}

impl Puzzle {
    /// A puzzle whose solution is taken on trust. Its moves must be legal.
    pub fn new(key: Key, solution: &[&str]) -> Result<Puzzle> {
        let (mut position, mut moves) = (Chess.decode(&key), Vec::new());
        if solution.len().is_multiple_of(2) {
            return Err(Error::Input(
                "a solution begins and ends with a move of the solver's".into(),
            ));
        }
        for text in solution {
            let mv = Chess.parse_move(&position, text)?;
            moves.push(mv.0);
            position = Chess.play(&position, &mv);
        }
        Ok(Puzzle::of(&Chess.decode(&key).0, &moves))
    }

    fn of(board: &Board, line: &[Move]) -> Puzzle {
        let (mut position, mut key) = (Position(board.clone()), vec![0; Chess.key_words()]);
        Chess.encode(&position, &mut key);
        let play = |&mv: &Move| {
            let text = Chess.move_text(&position, &chess::Move(mv));
            position.0 = after(&position.0, mv);
            text
        };
        let solution = Vec::from_iter(line.iter().map(play));
        let is_mate = Chess.outcome(&position) == Ok(Some(crate::rules::Outcome::Loss));
        Puzzle { key, mate_in: is_mate.then_some(line.len().div_ceil(2) as u32), solution }
    }
}

/// When a search for mates gives up.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Patience<'a> {
    /// After this long.
    pub time: Option<Duration>,
    /// When this is set.
    pub cancel: Option<&'a AtomicBool>,
}

impl<'a> Patience<'a> {
    fn timer(self) -> impl Fn() -> bool + Sync + use<'a> {
        let began = Instant::now();
        move || {
            self.cancel.is_some_and(|cancel| cancel.load(Relaxed))
                || self.time.is_some_and(|time| began.elapsed() >= time)
        }
    }
}

/// What [`prove`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// The shortest mate, against the longest defence.
    pub mate: Option<Puzzle>,
    /// There is no mate in so many moves. It is all that were asked for, unless there is a mate or
    /// patience ran out.
    pub none_within: u32,
    /// The attacker's moves that were tried.
    pub nodes: u64,
}

/// Seeks the shortest mate within `moves` for the side to move in a `key` of chess.
pub fn prove(key: &[u64], moves: u32, patience: Patience) -> Result<Proof> {
    if !(1..=MAX_PROOF).contains(&moves) {
        return Err(Error::Input(format!(
            "a mate is sought in 1 to {MAX_PROOF} moves, not {moves}"
        )));
    }
    let (board, timer) = (Chess.decode(key).0, patience.timer());
    let mut prover = Prover::new(SMALL_TABLE << (2 * moves.saturating_sub(3)).min(10), &timer);
    let (mut mate, mut none_within) = (None, 0);
    while none_within < moves && mate.is_none() && !prover.has_stopped {
        if [0, ANY].into_iter().any(|quiet| prover.mates(&board, none_within + 1, quiet)) {
            mate = Some(Puzzle::of(&board, &prover.line(&board, none_within + 1)))
                .filter(|_| !prover.has_stopped);
        } else {
            none_within += u32::from(!prover.has_stopped);
        }
    }
    Ok(Proof { mate, none_within, nodes: prover.nodes })
}

/// The puzzles that [`generate`] should make.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The moves to mate, from 1 to [`MAX_MATE`].
    pub mate: u32,
    /// Whether shorter mates will do as well.
    pub or_shorter: bool,
    /// How many puzzles, all different.
    pub count: u64,
    /// Chooses them. It gives the same on every machine and with any threads, unless `patience`
    /// runs out.
    pub seed: u64,
    /// How many games are played for a puzzle, before the longest from them has to do.
    pub games: u64,
    /// The default is one for each core, up to 16.
    pub threads: Option<usize>,
    /// For all the puzzles together. When it ends, the longest at hand is the last.
    pub patience: Patience<'a>,
}

impl Request<'_> {
    /// One mate in `mate`, from at most 2000 games.
    pub fn new(mate: u32, seed: u64) -> Self {
        Request {
            mate,
            or_shorter: false,
            count: 1,
            seed,
            games: 2000,
            threads: None,
            patience: Patience::default(),
        }
    }
}

/// Gives `found` each puzzle as it is made. It ends early if a budget yields none at all.
///
/// Each is a mate in exactly its length against every defence. Whatever the defence, just one move
/// mates soonest at each turn but the last.
pub fn generate<E: From<Error>>(
    request: &Request,
    mut found: impl FnMut(Puzzle) -> Result<(), E>,
) -> Result<(), E> {
    let &Request { mate, or_shorter, count, seed, games, threads, patience } = request;
    if !(1..=MAX_MATE).contains(&mate) {
        return Err(
            Error::Input(format!("a puzzle is a mate in 1 to {MAX_MATE}, not {mate}")).into()
        );
    }
    let (workers, timer) =
        (Workers::new(threads.unwrap_or(Workers::available().min(16)))?, patience.timer());
    let mut provers =
        Vec::from_iter((0..workers.count()).map(|_| Prover::new(SMALL_TABLE, &timer)));
    // Games have their own dice, and are used in order, so threads change nothing.
    let (mut seeds, mut ready, mut seen) = (Rng::with_seed(seed), VecDeque::new(), HashSet::new());
    for _ in 0..count {
        let mut best: Option<Puzzle> = None;
        for _ in 0..games {
            if ready.is_empty() && !timer() {
                let seeds = Vec::from_iter((0..4 * workers.count() - 3).map(|_| seeds.u64(..)));
                ready =
                    VecDeque::from(workers.map(&mut provers, seeds.len(), |prover, game| {
                        let composed =
                            composer::compose(prover, &mut Rng::with_seed(seeds[game]), mate);
                        // A line is quick to find, and a puzzle should not be lost for the lack of one.
                        let line = |(board, moves)| {
                            Puzzle::of(
                                &board,
                                &Prover::new(SMALL_TABLE, &|| false).line(&board, moves),
                            )
                        };
                        Ok::<_, Error>(composed.map(line))
                    })?);
            }
            let Some(composed) = ready.pop_front() else { break };
            let is_better = |new: &Puzzle| {
                !seen.contains(&Chess.decode(&new.key).0.hash())
                    && best.as_ref().is_none_or(|best| new.mate_in > best.mate_in)
            };
            best = composed.filter(is_better).or(best);
            if best.as_ref().is_some_and(|best| or_shorter || best.mate_in == Some(mate)) {
                break;
            }
        }
        let Some(best) = best else { break };
        seen.insert(Chess.decode(&best.key).0.hash());
        let is_last = timer() && best.mate_in != Some(mate);
        found(best)?;
        if is_last {
            break;
        }
    }
    Ok(())
}
