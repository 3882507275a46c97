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
/// The code of a rook that may castle, or of a pawn that may be taken en passant.
const MARK: u8 = 0b111;

/// One side's half of a key: a bitboard for each bit of its pieces' codes.
#[derive(Clone, Copy, Default)]
pub(super) struct Planes(pub(super) [u64; 3]);

impl Planes {
    /// White's and Black's, without the turn.
    #[inline(always)]
    pub(super) fn of_key(key: &[u64]) -> [Planes; 2] {
        let white = Planes([key[0], key[1], key[2]]);
        let black = Planes([key[3], key[4], key[5]]);
        [white, black.without(white.pieces(Piece::King))]
    }

    /// Whose turn it is in `key`.
    #[inline(always)]
    pub(super) fn turn_in(key: &[u64]) -> Color {
        let white_king = Planes([key[0], key[1], key[2]]).pieces(Piece::King);
        Color::ALL[usize::from(key[5] & white_king.0 != 0)]
    }

    /// The key that has these two halves.
    #[inline(always)]
    pub(super) fn key(white: Planes, black: Planes, to_move: Color) -> [u64; 6] {
        let turn = white.pieces(Piece::King).0 * to_move as u64;
        [white.0[0], white.0[1], white.0[2], black.0[0], black.0[1], black.0[2] | turn]
    }

    /// The squares of one kind of piece, apart from those that are marked.
    #[inline(always)]
    pub(super) fn pieces(self, piece: Piece) -> BitBoard {
        self.squares(CODES[piece as usize])
    }

    /// The squares that have the code [`MARK`].
    #[inline(always)]
    pub(super) fn marked(self) -> BitBoard {
        self.squares(MARK)
    }

    #[inline(always)]
    fn squares(self, code: u8) -> BitBoard {
        let agreeing = |bit: usize| !(self.0[bit] ^ spread(code, bit));
        BitBoard(agreeing(0) & agreeing(1) & agreeing(2))
    }

    /// With nothing on `squares`.
    #[inline(always)]
    pub(super) fn without(self, squares: BitBoard) -> Planes {
        Planes(self.0.map(|plane| plane & !squares.0))
    }

    /// With an unmarked `piece` on each of `squares`, whatever stood there.
    #[inline(always)]
    pub(super) fn with(self, piece: Piece, squares: BitBoard) -> Planes {
        let Planes(planes) = self.without(squares);
        let code = CODES[piece as usize];
        Planes(std::array::from_fn(|bit| planes[bit] | squares.0 & spread(code, bit)))
    }
}

/// One bit of a code, on every square.
#[inline(always)]
fn spread(code: u8, bit: usize) -> u64 {
    u64::from(code >> bit & 1).wrapping_neg()
}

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
        let half = |color| Planes(planes.map(|plane| (plane & board.colors(color)).0));
        Planes::key(half(Color::White), half(Color::Black), board.side_to_move())
    }

    pub(super) fn from_key(key: &[u64]) -> Position {
        let halves = Planes::of_key(key);
        let mut builder = BoardBuilder::empty();
        builder.side_to_move = Planes::turn_in(key);
        for (color, planes) in Color::ALL.into_iter().zip(halves) {
            for piece in Piece::ALL {
                for square in planes.pieces(piece) {
                    *builder.square_mut(square) = Some((piece, color));
                }
            }
            for square in planes.marked() {
                let piece = if square.rank() == Rank::First.relative_to(color) {
                    allow_castling(&mut builder, square);
                    Piece::Rook
                } else {
                    builder.en_passant =
                        Some(Square::new(square.file(), Rank::Third.relative_to(color)));
                    Piece::Pawn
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
