//! Perft: counts the move sequences of a given length, which is the usual test of a move generator.
//!
//! [`perft`] splits the top of the tree among threads, and each subtree goes to [`count_lines`],
//! which is compiled for each game.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use plytree_cpu::with_bit_instructions;

use crate::rules::{Children, Error, Game, Result, Rules, Steps, Successor};
use crate::system::Workers;

/// The deepest [`perft`].
pub const MAX_PERFT_DEPTH: u32 = 100;

/// Subtrees differ greatly in size, so each thread gets many.
const TASKS_PER_THREAD: usize = 64;
/// A count that can be cancelled looks at its flag above each subtree of so many plies.
const UNWATCHED_PLIES: u32 = 4;

/// Counts the move sequences of exactly `depth` plies from `key`.
pub fn perft(rules: &dyn Rules, key: &[u64], depth: u32, threads: usize) -> Result<u64> {
    Perft { threads: Some(threads), ..Perft::default() }.count(rules, key, depth)
}

/// [`perft`] with more settings.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Perft<'a> {
    /// What counts as a step.
    pub steps: Steps,
    /// The default is one for each core, unless the rules say otherwise.
    pub threads: Option<usize>,
    /// Set it, and the count fails with [`Error::Cancelled`].
    pub cancel: Option<&'a AtomicBool>,
}

impl Perft<'_> {
    /// Counts the sequences of exactly `depth` plies from `key`.
    pub fn count(&self, rules: &dyn Rules, key: &[u64], depth: u32) -> Result<u64> {
        if depth > MAX_PERFT_DEPTH {
            return Err(Error::Input(format!(
                "perft goes to depth {MAX_PERFT_DEPTH}, not {depth}"
            )));
        }
        let workers = Workers::new(self.threads.unwrap_or_else(|| rules.default_threads()))?;
        let words = rules.key_words();
        let mut frontier = key.to_vec();
        let mut plies_left = depth;
        while plies_left > 0 && frontier.len() / words < TASKS_PER_THREAD * workers.count() {
            let mut children = Children::default();
            rules.expand_steps(&frontier, self.steps, &mut children)?;
            frontier = children.keys;
            plies_left -= 1;
        }
        let compiled_plies = match (self.steps, self.cancel) {
            (Steps::Moves, None) => plies_left,
            (Steps::Moves, Some(_)) => plies_left.min(UNWATCHED_PLIES),
            _ => 0,
        };
        let count = |buffers: &mut Vec<Children>, task: usize| {
            self.count_batch(rules, &frontier[task * words..][..words], buffers, compiled_plies)
        };
        let buffers = vec![Children::default(); (plies_left - compiled_plies) as usize];
        let tasks = frontier.len() / words;
        Ok(workers.map(&mut vec![buffers; workers.count()], tasks, count)?.into_iter().sum())
    }

    /// Each legal move from `key`, with the sequences that begin with it and go on for `depth` more plies.
    pub fn divide(
        &self,
        rules: &dyn Rules,
        key: &[u64],
        depth: u32,
    ) -> Result<Vec<(Successor, u64)>> {
        let mut first_steps = Children::default();
        rules.expand_steps(key, self.steps, &mut first_steps)?;
        let moves = rules.moves(key)?;
        let count = |mv: &Successor| {
            // Moves that reach the same position take the same victims, and so share its routes evenly.
            let steps_there =
                first_steps.keys.chunks(key.len()).filter(|child| *child == mv.key).count();
            let routes = steps_there / moves.iter().filter(|other| other.key == mv.key).count();
            Ok((mv.clone(), routes as u64 * self.count(rules, &mv.key, depth)?))
        };
        moves.iter().map(count).collect()
    }

    /// The sequences from a batch of `keys` that have a step for each of `buffers`, and then
    /// `compiled_plies` more, which [`count_lines`] counts.
    fn count_batch(
        &self,
        rules: &dyn Rules,
        keys: &[u64],
        buffers: &mut [Children],
        compiled_plies: u32,
    ) -> Result<u64> {
        const BATCH_KEYS: usize = 128;
        let words = rules.key_words();
        let check_cancelled = || match self.cancel {
            Some(cancel) if cancel.load(Relaxed) => Err(Error::Cancelled),
            _ => Ok(()),
        };
        match buffers.split_first_mut() {
            None if compiled_plies == 0 => Ok((keys.len() / words) as u64),
            None => keys
                .chunks(words)
                .map(|key| check_cancelled().and_then(|()| rules.count_lines(key, compiled_plies)))
                .sum(),
            Some((children, deeper)) => {
                check_cancelled()?;
                rules.expand_steps(keys, self.steps, children)?;
                let batches = children.keys.chunks(BATCH_KEYS * words);
                batches.map(|batch| self.count_batch(rules, batch, deeper, compiled_plies)).sum()
            }
        }
    }
}

/// Perft on one thread. The last ply is counted without being played, and depth 2 has an arm of its
/// own so that this counting is inlined.
pub(crate) fn count_lines<G: Game>(game: &G, position: &G::Position, depth: u32) -> Result<u64> {
    match depth {
        0 => Ok(1),
        1 => game.count_moves(position),
        2 => sum_over_children(
            game,
            position,
            #[inline(always)]
            |child| game.count_moves(child),
        ),
        _ => sum_over_children(game, position, |child| count_lines(game, child, depth - 1)),
    }
}

#[inline(always)]
fn sum_over_children<G: Game>(
    game: &G,
    position: &G::Position,
    count: impl Fn(&G::Position) -> Result<u64>,
) -> Result<u64> {
    with_bit_instructions(
        #[inline(always)]
        || {
            let mut sum = 0;
            let mut failure = None;
            game.moves(
                position,
                #[inline(always)]
                |mv| {
                    if failure.is_none() {
                        match count(&game.play(position, &mv)) {
                            Ok(count) => sum += count,
                            Err(error) => failure = Some(error),
                        }
                    }
                },
            )?;
            failure.map_or(Ok(sum), Err)
        },
    )
}
