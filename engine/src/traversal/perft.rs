//! Perft: counts the move sequences of a given length, which is the usual test of a move generator.
//!
//! [`perft`] splits the top of the tree among threads, and each subtree goes to [`count_lines`],
//! which is compiled for each game.

use plytree_cpu::with_bit_instructions;

use crate::rules::{Error, Game, Result, Rules};
use crate::system::Workers;

/// The deepest [`perft`].
pub const MAX_PERFT_DEPTH: u32 = 100;

/// Subtrees differ greatly in size, so each thread gets many.
const TASKS_PER_THREAD: usize = 64;

/// Counts the move sequences of exactly `depth` plies from `key`.
pub fn perft(rules: &dyn Rules, key: &[u64], depth: u32, threads: usize) -> Result<u64> {
    if depth > MAX_PERFT_DEPTH {
        return Err(Error::Input(format!("perft goes to depth {MAX_PERFT_DEPTH}, not {depth}")));
    }
    let workers = Workers::new(threads)?;
    let mut frontier = vec![key.to_vec()];
    let mut plies_left = depth;
    while plies_left > 0 && frontier.len() < TASKS_PER_THREAD * workers.count() {
        let mut next = Vec::new();
        for key in &frontier {
            next.extend(rules.moves(key)?.into_iter().map(|successor| successor.key));
        }
        frontier = next;
        plies_left -= 1;
    }
    let count = |_: &mut (), task: usize| rules.count_lines(&frontier[task], plies_left);
    Ok(workers.map(&mut vec![(); workers.count()], frontier.len(), count)?.into_iter().sum())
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
