//! Finds a puzzle in one game, which it plays against itself until a short mate appears.
//!
//! It then takes back the loser's last moves, and tries others, in search of a longer mate that has
//! one solution. The result depends only on the random numbers.

use cozy_chess::{Board, Move};
use fastrand::Rng;

use super::prover::{ANY, Prover, after, legal};
use crate::games::chess::{Chess, Position};
use crate::rules::Game;

/// A game is given up after so many plies, since later positions have few pieces left.
const LONGEST_GAME: usize = 140;
/// A move's score is off by up to this many hundredths of a pawn.
const NOISE: u32 = 120;
/// How many of the loser's moves are taken back and varied.
const TAKE_BACKS: usize = 3;
/// Mates are first sought among those with so few quiet moves, which is far quicker.
const FEW_QUIET: u32 = 1;

/// The longest puzzle of up to `most` moves around the end of a game, with its length.
pub(super) fn compose(prover: &mut Prover, rng: &mut Rng, most: u32) -> Option<(Board, u32)> {
    let mut game = vec![Board::startpos()];
    while prover.shortest(game.last()?, most.min(3), 0).is_none() {
        let next =
            after(game.last()?, choose(game.last()?, rng).filter(|_| game.len() < LONGEST_GAME)?);
        game.push(next);
    }

    let mut best: Option<(Board, u32)> = None;
    for before in game.iter().rev().skip(1).step_by(2).take(TAKE_BACKS) {
        let mut moves = legal(before);
        // This is a shuffle. That of fastrand would differ between 32-bit and 64-bit machines.
        moves.sort_by_cached_key(|_| rng.u32(..));
        for board in moves.into_iter().map(|mv| after(before, mv)) {
            let found = prover
                .shortest(&board, most, FEW_QUIET)
                .filter(|&moves| best.as_ref().is_none_or(|best| moves > best.1));
            if let Some(moves) = found.filter(|&moves| is_sound(prover, &board, moves))
                && !prover.has_stopped
            {
                best = Some((board, moves));
            }
            if prover.has_stopped || best.as_ref().is_some_and(|best| best.1 == most) {
                return best;
            }
        }
    }
    best
}

/// The best move by two plies of material, and some noise.
fn choose(board: &Board, rng: &mut Rng) -> Option<Move> {
    let lead = |board: &Board| Chess.evaluate(&Position(board.clone())).unwrap_or(0);
    let worth = |&mv: &Move| {
        let board = after(board, mv);
        let mut worst = -lead(&board);
        let ours = board.colors(!board.side_to_move());
        board.generate_moves(|mut replies| {
            replies.to &= ours;
            for reply in replies {
                // A piece that can be taken back is not simply lost.
                let taken = after(&board, reply);
                let back = legal_to(&taken, reply).map(|back| -lead(&after(&taken, back)));
                worst = worst.min(lead(&taken).max(back.unwrap_or(i32::MIN)));
            }
            false
        });
        worst + rng.u32(..NOISE) as i32
    };
    let moves = legal(board);
    moves.iter().map(worth).zip(&moves).max_by_key(|&(worth, _)| worth).map(|(_, &mv)| mv)
}

/// A move that takes the piece that has just made `last`.
fn legal_to(board: &Board, last: Move) -> Option<Move> {
    let mut found = None;
    board.generate_moves(|mut moves| {
        moves.to &= last.to.bitboard();
        found = moves.into_iter().last();
        found.is_some()
    });
    found
}

/// Whether a mate in `moves` makes a sound puzzle: none is shorter, just one move (its key) begins
/// it, and the same holds after every defence, up to the last move. The cheap tests come first.
fn is_sound(prover: &mut Prover, board: &Board, moves: u32) -> bool {
    let keys = Vec::from_iter(prover.keys(board, moves, FEW_QUIET).take(2));
    let key = match keys[..] {
        [] => prover.keys(board, moves, ANY).next(),
        [key] => Some(key),
        _ => None,
    };
    let Some(key) = key else { return false };
    let attacked = after(board, key);
    let holds_up = |reply| {
        let board = after(&attacked, reply);
        prover
            .shortest(&board, moves - 1, ANY)
            .is_some_and(|left| left == 1 || is_sound(prover, &board, left))
    };
    legal(&attacked).into_iter().all(holds_up)
        && (moves == 1 || !prover.mates(board, moves - 1, ANY))
        && legal(board).into_iter().all(|mv| mv == key || !prover.attack(board, mv, moves, ANY))
}
