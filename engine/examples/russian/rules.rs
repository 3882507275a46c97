//! Russian draughts as two callables, in the words of the rule book.

use plytree_engine::Side;
use plytree_engine::callables::{Board, Move, Piece, Square, Validity};

pub(crate) const MAN: u8 = 0;
pub(crate) const KING: u8 = 1;

const DIAGONALS: [(isize, isize); 4] = [(-1, 1), (1, 1), (-1, -1), (1, -1)];

/// Twelve men a side, on the dark squares of the first three rows.
pub(crate) fn initial_board() -> Board {
    let rows = "
        .a.a.a.a
        a.a.a.a.
        .a.a.a.a
        ........
        ........
        A.A.A.A.
        .A.A.A.A
        A.A.A.A.";
    rows.parse().expect("this is a board")
}

/// Capturing is compulsory: while any piece can capture, no piece may step.
pub(crate) fn is_valid(board: &Board, from: Square, to: Square) -> bool {
    let Some(piece) = board.get(from) else { return false };
    let must_capture = board.pieces(piece.side()).any(|square| can_capture(board, square));
    let allowed = if must_capture { captures(board, from) } else { steps(board, from) };
    allowed.iter().any(|mv| mv.to() == to)
}

/// A piece captures if it can, and otherwise steps, as far as the position allows.
pub(crate) fn moves_of(board: &Board, from: Square, is_valid: Validity) -> Vec<Move> {
    let mut moves =
        if can_capture(board, from) { captures(board, from) } else { steps(board, from) };
    moves.retain(|mv| is_valid(board, from, mv.to()));
    moves
}

/// A man steps one square forward. A king steps any distance, either way.
fn steps(board: &Board, from: Square) -> Vec<Move> {
    let Some(piece) = board.get(from) else { return Vec::new() };
    let forward = if piece.side() == Side::White { 1 } else { -1 };
    let ways = DIAGONALS.into_iter().filter(|&(_, rows)| piece.kind() == KING || rows == forward);
    let ends = ways.flat_map(|way| reach(board, piece, from, way));
    ends.map(|to| crowned_if_due(board, piece, Move::new(from, to)).1).collect()
}

fn can_capture(board: &Board, from: Square) -> bool {
    board.get(from).is_some_and(|piece| {
        DIAGONALS.into_iter().any(|way| victim(board, piece, from, way).is_some())
    })
}

/// Every capture of one piece, each carried to its end.
fn captures(board: &Board, from: Square) -> Vec<Move> {
    // The square that the piece leaves counts as empty.
    let mut left = *board;
    left.set(from, None);
    board.get(from).map_or_else(Vec::new, |piece| jumps(&left, piece, from, None))
}

/// The ways in which a capture that has come `so_far` can go on from `at`.
fn jumps(board: &Board, piece: Piece, at: Square, so_far: Option<&Move>) -> Vec<Move> {
    let mut moves = Vec::new();
    for way in DIAGONALS {
        // Jumped pieces stay until the move ends: they block, and cannot be jumped twice.
        let is_fresh = |square: &Square| so_far.is_none_or(|mv| !mv.captures().contains(square));
        let Some(victim) = victim(board, piece, at, way).filter(is_fresh) else { continue };
        let mut going_on = Vec::new();
        let mut ending = Vec::new();
        for landing in reach(board, piece, victim, way) {
            let jump = so_far.cloned().map_or(Move::new(at, landing), |mv| mv.then(landing));
            let (piece, jump) = crowned_if_due(board, piece, jump.capturing(victim));
            going_on.extend(jumps(board, piece, landing, Some(&jump)));
            ending.push(jump);
        }
        // A king must land where it can capture again, if it can.
        moves.extend(if going_on.is_empty() { ending } else { going_on });
    }
    moves
}

/// The enemy that can be jumped along a diagonal: next to a man, or at any distance from a king,
/// with an empty square behind it.
fn victim(board: &Board, piece: Piece, at: Square, way: (isize, isize)) -> Option<Square> {
    let run_up = if piece.kind() == KING { reach(board, piece, at, way).last() } else { None };
    let square = board.offset(run_up.unwrap_or(at), way.0, way.1)?;
    let has_room = reach(board, piece, square, way).next().is_some();
    (board.get(square)?.side() != piece.side() && has_room).then_some(square)
}

/// The empty squares along a diagonal: one at most for a man.
fn reach(
    board: &Board,
    piece: Piece,
    from: Square,
    way: (isize, isize),
) -> impl Iterator<Item = Square> {
    let farthest = if piece.kind() == KING { 7 } else { 1 };
    let squares = (1..=farthest).map_while(move |far| board.offset(from, far * way.0, far * way.1));
    squares.take_while(|&square| board.get(square).is_none())
}

/// A man that reaches the far row is crowned at once, even in the middle of a capture.
fn crowned_if_due(board: &Board, piece: Piece, mv: Move) -> (Piece, Move) {
    let far_row = if piece.side() == Side::White { 7 } else { 0 };
    if piece.kind() == MAN && board.coordinates(mv.to()).1 == far_row {
        (Piece::new(piece.side(), KING), mv.promoting(KING))
    } else {
        (piece, mv)
    }
}
