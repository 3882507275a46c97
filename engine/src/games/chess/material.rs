//! Every legal position of some pieces, in key order: the roots of an endgame tree.

use std::fmt;
use std::str::FromStr;

use cozy_chess::{BitBoard, Color, Piece, Rank, Square};

use super::position::Planes;
use super::{setup, symmetry};
use crate::rules::{Error, Result, quoted};

/// One more would be a hundred billion positions.
const MAX_PIECES: usize = 5;
/// All the placings of one side are held in memory.
const MAX_SIDE_PIECES: usize = 3;

/// White's pieces and Black's, written as in `KRvK`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Material([Vec<Piece>; 2]);

impl FromStr for Material {
    type Err = Error;

    /// It takes any letter case, and the `v` may be left out.
    fn from_str(text: &str) -> Result<Material> {
        let bad = |cause: &str| Error::Input(format!("bad material {}: {cause}", quoted(text)));
        let letters = text.trim().to_lowercase();
        let sides = letters.split_once('v').or_else(|| Some(letters.split_at(letters.rfind('k')?)));
        let side = |letters: &str| {
            let pieces = letters.trim().chars().map(|letter| Piece::try_from(letter).ok());
            let mut pieces: Vec<Piece> = pieces.collect::<Option<_>>()?;
            pieces.sort_unstable_by(|a, b| b.cmp(a));
            (pieces.iter().filter(|&&piece| piece == Piece::King).count() == 1).then_some(pieces)
        };
        let (white, black) =
            sides.and_then(|(white, black)| side(white).zip(side(black))).ok_or_else(|| {
                bad("write White's pieces, v, and Black's, with one king each, as in KRvK")
            })?;
        if white.len() + black.len() > MAX_PIECES || white.len().max(black.len()) > MAX_SIDE_PIECES
        {
            return Err(bad(&format!(
                "there may be {MAX_PIECES} pieces, and {MAX_SIDE_PIECES} on a side"
            )));
        }
        Ok(Material([white, black]))
    }
}

impl fmt::Display for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letters = |pieces: &[Piece]| {
            String::from_iter(pieces.iter().map(|&piece| setup::symbol(piece, Color::White)))
        };
        write!(f, "{}v{}", letters(&self.0[0]), letters(&self.0[1]))
    }
}

impl Material {
    /// Gives `visit` the keys in ascending batches, and stops at its first error. Either side may be to
    /// move, and neither may castle or take en passant. If `is_folded`, they are those that stand for
    /// their classes.
    pub fn each<E>(
        &self,
        is_folded: bool,
        mut visit: impl FnMut(&[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let [mut whites, mut blacks] = self.0.each_ref().map(|pieces| placings(pieces));
        if is_folded {
            if symmetry::strength(whites[0]) < symmetry::strength(blacks[0]) {
                std::mem::swap(&mut whites, &mut blacks);
            }
            // White's half leads a key, so the least image of a key has the least image of that half.
            whites.retain(|&white| {
                let mut is_least = true;
                symmetry::each_turning(white.0, [white, blacks[0]], |image| {
                    is_least &= white.0 <= image
                });
                is_least
            });
        }
        let stands_for_class = |key: &[u64; 6]| {
            let mut folded = *key;
            symmetry::fold(&mut folded);
            folded == *key
        };
        let mut keys = Vec::new();
        for white in whites {
            keys.clear();
            for &black in
                blacks.iter().filter(|&&black| occupied(black).is_disjoint(occupied(white)))
            {
                let turns =
                    Color::ALL.into_iter().filter(|&turn| !can_take_king([white, black], turn));
                keys.extend(turns.map(|turn| Planes::key(white, black, turn)));
            }
            keys.retain(|key| !is_folded || stands_for_class(key));
            keys.sort();
            keys.chunks(4096).try_for_each(|batch| visit(batch.as_flattened()))?;
        }
        Ok(())
    }
}

/// Every way to put one side's `pieces` on the board, in ascending order.
fn placings(pieces: &[Piece]) -> Vec<Planes> {
    let mut placings = vec![Planes::default()];
    for &piece in pieces {
        let back_ranks = Rank::First.bitboard() | Rank::Eighth.bitboard();
        let allowed = if piece == Piece::Pawn { !back_ranks } else { BitBoard::FULL };
        let with_piece = |&placing: &Planes| {
            (allowed - occupied(placing))
                .into_iter()
                .map(move |square| placing.with(piece, square.bitboard()))
        };
        placings = placings.iter().flat_map(with_piece).collect();
        placings.sort_unstable_by_key(|placing| placing.0);
        placings.dedup_by_key(|placing| placing.0);
    }
    placings
}

fn occupied(Planes(planes): Planes) -> BitBoard {
    BitBoard(planes[0] | planes[1] | planes[2])
}

fn can_take_king(sides: [Planes; 2], turn: Color) -> bool {
    let (ours, theirs) = (sides[turn as usize], sides[!turn as usize]);
    let king = Square::index(theirs.pieces(Piece::King).0.trailing_zeros() as usize);
    let blockers = occupied(ours) | occupied(theirs);
    let queens = ours.pieces(Piece::Queen);
    let attackers = cozy_chess::get_king_moves(king) & ours.pieces(Piece::King)
        | cozy_chess::get_knight_moves(king) & ours.pieces(Piece::Knight)
        | cozy_chess::get_pawn_attacks(king, !turn) & ours.pieces(Piece::Pawn)
        | cozy_chess::get_rook_moves(king, blockers) & (ours.pieces(Piece::Rook) | queens)
        | cozy_chess::get_bishop_moves(king, blockers) & (ours.pieces(Piece::Bishop) | queens);
    !attackers.is_empty()
}
