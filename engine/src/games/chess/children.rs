//! The keys of a position's children, made by editing its own key.
//!
//! An ordinary move lifts a piece's code from one square, clears another square, and sets the code
//! there. That is several times as quick as playing the move on a board and encoding the result,
//! which is left for the rare moves that do more. [`Position::key`] describes the key.

use cozy_chess::{BitBoard, Board, Color, Piece, PieceMoves, Rank};

use super::position::{Planes, Position};

/// Appends the key of each child of `key` to `children`, in the order of the moves.
#[inline(always)]
pub(super) fn expand(key: &[u64], children: &mut Vec<u64>) {
    let Position(board) = &Position::from_key(key);
    let us = board.side_to_move();
    let [white, black] = Planes::of_key(key);
    let (ours, theirs) = if us == Color::White { (white, black) } else { (black, white) };
    // The chance to take en passant lasts for one move.
    let theirs = theirs.with(Piece::Pawn, theirs.marked() & board.pieces(Piece::Pawn));

    board.generate_moves(|moves| {
        if !moves.to.is_disjoint(special_targets(board, moves)) {
            play_each(board, moves, children);
        } else if us == Color::White {
            edit_each(ours, theirs, moves, |white, black| {
                children.extend_from_slice(&Planes::key(white, black, Color::Black));
            });
        } else {
            edit_each(ours, theirs, moves, |black, white| {
                children.extend_from_slice(&Planes::key(white, black, Color::White));
            });
        }
        false
    });
}

/// Gives `visit` our pieces and theirs after each of one piece's ordinary moves.
#[inline(always)]
fn edit_each(
    ours: Planes,
    theirs: Planes,
    moves: PieceMoves,
    mut visit: impl FnMut(Planes, Planes),
) {
    let mut lifted = ours.without(moves.from.bitboard());
    if moves.piece == Piece::King {
        // A king that moves gives up castling.
        lifted = lifted.with(Piece::Rook, ours.marked());
    }
    for to in moves.to {
        visit(lifted.with(moves.piece, to.bitboard()), theirs.without(to.bitboard()));
    }
}

/// The squares where a piece might do more than move and capture: castle, promote, take en passant,
/// or offer to be taken so.
#[inline(always)]
fn special_targets(board: &Board, moves: PieceMoves) -> BitBoard {
    let us = board.side_to_move();
    let rank = |rank: Rank| rank.relative_to(us).bitboard();
    match moves.piece {
        // cozy-chess writes castling as a move onto the king's own rook.
        Piece::King => board.colors(us),
        Piece::Pawn if rank(Rank::Second).has(moves.from) => {
            let their_pawns = board.colored_pieces(!us, Piece::Pawn).0;
            BitBoard(their_pawns << 1 | their_pawns >> 1) & rank(Rank::Fourth)
        }
        Piece::Pawn if board.en_passant().is_some() => rank(Rank::Sixth) | rank(Rank::Eighth),
        Piece::Pawn => rank(Rank::Eighth),
        _ => BitBoard::EMPTY,
    }
}

#[cold]
fn play_each(board: &Board, moves: PieceMoves, children: &mut Vec<u64>) {
    for mv in moves {
        let mut child = board.clone();
        child.play_unchecked(mv);
        children.extend(Position(child).key());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::chess::Chess;
    use crate::rules::Game;

    fn assert_edits_equal_plays(position: &Position, depth: u32) {
        let mut played = Vec::new();
        Chess.moves(position, |mv| played.push(Chess.play(position, &mv))).unwrap();
        let mut edited = Vec::new();
        expand(&position.key(), &mut edited);
        assert_eq!(edited, Vec::from_iter(played.iter().flat_map(Position::key)), "{position:?}");
        if depth > 0 {
            played.iter().for_each(|child| assert_edits_equal_plays(child, depth - 1));
        }
    }

    #[test]
    fn edited_keys_are_those_of_the_moves_played() {
        for text in [
            "startpos",
            "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -",
            "r3k2r/1P6/8/3pP3/8/2N3N1/6b1/R3K2R w KQkq d6",
            "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -",
            "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -",
        ] {
            assert_edits_equal_plays(&Chess.parse_position(text).unwrap(), 3);
        }
    }
}
