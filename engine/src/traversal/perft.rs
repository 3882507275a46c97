//! Perft: counts the move sequences of a given length, which is the usual test of a move generator.
//!
//! [`perft`] splits the top of the tree among threads, and each subtree goes to [`count_lines`],
//! which is compiled for each game.

use plytree_cpu::with_bit_instructions;

use crate::rules::{Children, Error, Game, Result, Rules, Steps, Successor};
use crate::system::Workers;

/// The deepest [`perft`].
pub const MAX_PERFT_DEPTH: u32 = 100;

/// Subtrees differ greatly in size, so each thread gets many.
const TASKS_PER_THREAD: usize = 64;

/// Counts the move sequences of exactly `depth` plies from `key`.
pub fn perft(rules: &dyn Rules, key: &[u64], depth: u32, threads: usize) -> Result<u64> {
    perft_by(rules, key, depth, Steps::Moves, threads)
}

/// [`perft`], with a choice of what counts as a step.
pub fn perft_by(
    rules: &dyn Rules,
    key: &[u64],
    depth: u32,
    steps: Steps,
    threads: usize,
) -> Result<u64> {
    if depth > MAX_PERFT_DEPTH {
        return Err(Error::Input(format!("perft goes to depth {MAX_PERFT_DEPTH}, not {depth}")));
    }
    let workers = Workers::new(threads)?;
    let words = rules.key_words();
    let mut frontier = key.to_vec();
    let mut plies_left = depth;
    while plies_left > 0 && frontier.len() / words < TASKS_PER_THREAD * workers.count() {
        let mut children = Children::default();
        rules.expand_steps(&frontier, steps, &mut children)?;
        frontier = children.keys;
        plies_left -= 1;
    }
    let count = |(): &mut (), task: usize| {
        let key = &frontier[task * words..][..words];
        match steps {
            Steps::Moves => rules.count_lines(key, plies_left),
            _ => {
                count_steps(rules, key, steps, &mut vec![Children::default(); plies_left as usize])
            }
        }
    };
    let tasks = frontier.len() / words;
    Ok(workers.map(&mut vec![(); workers.count()], tasks, count)?.into_iter().sum())
}

/// Each legal move from `key`, with the sequences that begin with it and go on for `depth` more plies.
pub fn divide(
    rules: &dyn Rules,
    key: &[u64],
    depth: u32,
    steps: Steps,
    threads: usize,
) -> Result<Vec<(Successor, u64)>> {
    let mut first_steps = Children::default();
    rules.expand_steps(key, steps, &mut first_steps)?;
    let moves = rules.moves(key)?;
    let count = |mv: &Successor| {
        // Moves that reach the same position take the same victims, and so share its routes evenly.
        let steps_there =
            first_steps.keys.chunks(key.len()).filter(|child| *child == mv.key).count();
        let routes = steps_there / moves.iter().filter(|other| other.key == mv.key).count();
        Ok((mv.clone(), routes as u64 * perft_by(rules, &mv.key, depth, steps, threads)?))
    };
    moves.iter().map(count).collect()
}

/// The sequences from a batch of `keys` that have a step for each of `buffers`.
fn count_steps(
    rules: &dyn Rules,
    keys: &[u64],
    steps: Steps,
    buffers: &mut [Children],
) -> Result<u64> {
    const BATCH_KEYS: usize = 128;
    let Some((children, deeper)) = buffers.split_first_mut() else {
        return Ok((keys.len() / rules.key_words()) as u64);
    };
    rules.expand_steps(keys, steps, children)?;
    let batches = children.keys.chunks(BATCH_KEYS * rules.key_words());
    batches.map(|batch| count_steps(rules, batch, steps, deeper)).sum()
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
