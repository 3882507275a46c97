//! A chess position, and the six words of its key.

use cozy_chess::{
    BitBoard, Board, BoardBuilder, CastleRights, Color, File, Move, Piece, Rank, Square,
    get_pawn_attacks,
};

/// A chess position. Its move counters, and an en passant square where no pawn can legally
/// capture, are no part of it.
#[derive(Clone, Debug)]
pub struct Position(pub(crate) Board);

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Position {}

/// The three bits that a key has for each of [`Piece::ALL`].
const CODES: [u8; 6] = [0b001, 0b010, 0b100, 0b101, 0b110, 0b011];

impl Position {
    /// Where a pawn can legally capture en passant.
    #[inline]
    pub(super) fn en_passant(&self) -> Option<Square> {
        let board = &self.0;
        let us = self.0.side_to_move();
        let to = Square::new(board.en_passant()?, Rank::Sixth.relative_to(us));
        let takers = get_pawn_attacks(to, !us) & board.colored_pieces(us, Piece::Pawn);
        takers
            .into_iter()
            .any(|from| board.is_legal(Move { from, to, promotion: None }))
            .then_some(to)
    }

    /// The rooks that may still castle.
    #[inline]
    pub(super) fn castling_rooks(&self) -> BitBoard {
        let rooks = |color| {
            let CastleRights { short, long } = self.0.castle_rights(color);
            BitBoard(u64::from(short.is_some()) << 7 | u64::from(long.is_some()))
        };
        rooks(Color::White) | rooks(Color::Black).flip_ranks()
    }

    /// Three bitboards for White, and then three for Black. The three bits that a side has for a
    /// square are the code of its piece there. So positions sort by White's pieces first, and
    /// neighbours in a level differ little, which compresses well.
    ///
    /// The spare code, 0b111, marks a rook that may castle or a pawn that may be taken en passant.
    /// The turn needs no bit of its own: when it is Black's, White's king is also set in Black's
    /// last bitboard, which is the only way for the two sides to overlap.
    #[inline]
    pub(super) fn key(&self) -> [u64; 6] {
        let board = &self.0;
        let passed = self.en_passant().map_or(BitBoard::EMPTY, |to| {
            to.file().bitboard() & Rank::Fifth.relative_to(board.side_to_move()).bitboard()
        });
        let mut planes = [self.castling_rooks() | passed; 3];
        for (piece, code) in Piece::ALL.into_iter().zip(CODES) {
            (0..3)
                .filter(|bit| code >> bit & 1 == 1)
                .for_each(|bit| planes[bit] |= board.pieces(piece));
        }
        let mut key: [u64; 6] =
            std::array::from_fn(|word| (planes[word % 3] & board.colors(Color::ALL[word / 3])).0);
        key[5] |= board.colored_pieces(Color::White, Piece::King).0 * board.side_to_move() as u64;
        key
    }

    pub(super) fn from_key(key: &[u64]) -> Position {
        let white = BitBoard(key[0] | key[1] | key[2]);
        let black = BitBoard(key[3] | key[4] | key[5]);
        let mut builder = BoardBuilder::empty();
        builder.side_to_move = if white.is_disjoint(black) { Color::White } else { Color::Black };
        for (color, squares, planes) in
            [(Color::White, white, &key[..3]), (Color::Black, black - white, &key[3..])]
        {
            for square in squares {
                let code = (0..3)
                    .fold(0, |code, bit| code | (planes[bit] >> square as u32 & 1) << bit)
                    as u8;
                let piece = match CODES.iter().position(|&known| known == code) {
                    Some(place) => Piece::ALL[place],
                    None if square.rank() == Rank::First.relative_to(color) => {
                        allow_castling(&mut builder, square);
                        Piece::Rook
                    }
                    None => {
                        builder.en_passant =
                            Some(Square::new(square.file(), Rank::Third.relative_to(color)));
                        Piece::Pawn
                    }
                };
                *builder.square_mut(square) = Some((piece, color));
            }
        }
        Position(builder.build().expect("a key holds a sound position"))
    }
}

/// Lets the rook in a corner castle.
pub(super) fn allow_castling(builder: &mut BoardBuilder, rook: Square) {
    let rights = builder.castle_rights_mut(if rook.rank() == Rank::First {
        Color::White
    } else {
        Color::Black
    });
    *(if rook.file() == File::H { &mut rights.short } else { &mut rights.long }) =
        Some(rook.file());
}
