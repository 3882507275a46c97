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
    let (mut frontier, mut left) = (vec![key.to_vec()], depth);
    while left > 0 && frontier.len() < TASKS_PER_THREAD * workers.count() {
        let mut next = Vec::new();
        for key in &frontier {
            next.extend(rules.moves(key)?.into_iter().map(|successor| successor.key));
        }
        (frontier, left) = (next, left - 1);
    }
    let count = |_: &mut (), task: usize| rules.count_lines(&frontier[task], left);
    Ok(workers.map(&mut vec![(); workers.count()], frontier.len(), count)?.into_iter().sum())
}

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
            let (mut sum, mut failure) = (0, None);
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
