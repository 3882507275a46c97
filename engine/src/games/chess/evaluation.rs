//! How good a position looks, in hundredths of a pawn.

use cozy_chess::{BitBoard, Board, Color, Piece, Square};

/// The value of each of [`Piece::ALL`].
pub(super) const PIECE_VALUES: [i32; 6] = [100, 310, 325, 500, 900, 0];

/// Whether no series of moves could mate: there is one knight at most, or only bishops that all
/// stand on one colour.
pub(super) fn has_insufficient_material(board: &Board) -> bool {
    let others = board.occupied() ^ board.pieces(Piece::King);
    let bishops = board.pieces(Piece::Bishop);
    let is_one_colour =
        bishops.is_subset(BitBoard::DARK_SQUARES) || bishops.is_subset(BitBoard::LIGHT_SQUARES);
    others == bishops && is_one_colour || others == board.pieces(Piece::Knight) && others.len() == 1
}

pub(super) fn evaluate(board: &Board) -> i32 {
    if has_insufficient_material(board) {
        return 0;
    }
    let us = board.side_to_move();
    let is_endgame = (board.occupied() ^ board.pieces(Piece::Pawn)).len() <= 6;
    let worth = |color| {
        let each = |piece| {
            let squares = board.colored_pieces(color, piece).into_iter();
            squares
                .map(|square| {
                    PIECE_VALUES[piece as usize]
                        + square_bonus(piece, square.relative_to(color), is_endgame)
                })
                .sum::<i32>()
        };
        Piece::ALL.map(each).iter().sum::<i32>()
    };
    let lead = worth(us) - worth(!us);
    // To mate, the stronger side's king has to come near.
    let [white, black] = Color::ALL.map(|color| board.king(color));
    let apart = (white.file() as i32 - black.file() as i32).abs()
        + (white.rank() as i32 - black.rank() as i32).abs();
    if is_endgame && lead.abs() > 300 { lead + lead.signum() * 5 * (14 - apart) } else { lead }
}

/// What a piece of White's gains by standing on a square.
fn square_bonus(piece: Piece, square: Square, is_endgame: bool) -> i32 {
    let file = square.file() as i32;
    let rank = square.rank() as i32;
    let inward = file.min(7 - file);
    let centrality = file.min(7 - file) + rank.min(7 - rank);
    match piece {
        Piece::Pawn if is_endgame => 3 * (rank - 1) * (rank - 1),
        Piece::Pawn => (rank - 1) * inward * inward,
        Piece::Knight => 7 * centrality - 20,
        Piece::Bishop => 4 * centrality - 10,
        Piece::Rook => 2 * inward + if rank == 6 { 15 } else { 0 },
        Piece::Queen => centrality,
        Piece::King if is_endgame => 8 * centrality,
        Piece::King => -20 * rank.min(3) - if inward == 3 { 25 } else { 0 },
    }
}
