//! Makes a series of different puzzles, from games that the composer plays on several threads.

use std::collections::{HashSet, VecDeque};

use fastrand::Rng;

use super::composer::compose;
use super::patience::Patience;
use super::problem::{MAX_MATE, Puzzle};
use super::prover::{Prover, SMALL_TABLE};
use crate::games::chess::Chess;
use crate::rules::{Error, Game, Result};
use crate::system::Workers;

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
    let workers = Workers::new(threads.unwrap_or(Workers::available().min(16)))?;
    let must_stop = patience.timer();
    let mut provers =
        Vec::from_iter((0..workers.count()).map(|_| Prover::new(SMALL_TABLE, &must_stop)));
    // Each game has its own seed, and results are taken in order, so threads change nothing.
    let mut seeds = Rng::with_seed(seed);
    let mut candidates = VecDeque::new();
    let mut seen = HashSet::new();
    for _ in 0..count {
        let mut best: Option<Puzzle> = None;
        for _ in 0..games {
            if candidates.is_empty() && !must_stop() {
                candidates = play_games(&workers, &mut provers, &mut seeds, mate)?.into();
            }
            let Some(candidate) = candidates.pop_front() else { break };
            let is_better = |new: &Puzzle| {
                !seen.contains(&position_hash(new))
                    && best.as_ref().is_none_or(|best| new.mate_in > best.mate_in)
            };
            best = candidate.filter(is_better).or(best);
            if best.as_ref().is_some_and(|best| or_shorter || best.mate_in == Some(mate)) {
                break;
            }
        }
        let Some(best) = best else { break };
        seen.insert(position_hash(&best));
        let is_last = must_stop() && best.mate_in != Some(mate);
        found(best)?;
        if is_last {
            break;
        }
    }
    Ok(())
}

/// Plays a batch of games, and returns the puzzle of up to `mate` moves that each one gave.
fn play_games(
    workers: &Workers,
    provers: &mut [Prover],
    seeds: &mut Rng,
    mate: u32,
) -> Result<Vec<Option<Puzzle>>> {
    // One thread plays no game ahead of need. More play a few each, which evens out their lengths.
    let games = 4 * workers.count() - 3;
    let seeds = Vec::from_iter((0..games).map(|_| seeds.u64(..)));
    workers.map(provers, games, |prover, game| {
        let composed = compose(prover, &mut Rng::with_seed(seeds[game]), mate);
        Ok(composed.map(|(board, moves)| {
            // The solution is quick to find, so it is sought even if time has run out.
            let line = Prover::new(SMALL_TABLE, &|| false).line(&board, moves);
            Puzzle::from_line(&board, &line)
        }))
    })
}

fn position_hash(puzzle: &Puzzle) -> u64 {
    Chess.decode(&puzzle.key).0.hash()
}
