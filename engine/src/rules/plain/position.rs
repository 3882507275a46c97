//! A position on the plain board, with its text and its key.

use std::fmt;

use smallvec::SmallVec;

use super::Board;
use crate::rules::packing::{Packer, Unpacker};
use crate::rules::{Error, MAX_KEY_WORDS, Result, Side};

/// The most extra bytes in a [`Position`]. A board of over 52 squares leaves room for fewer:
/// 55 beside 64 squares, and 15 beside 128.
pub const MAX_EXTRA_BYTES: usize = 63;

/// A position of a game that callables define.
///
/// As text it is the board, `w` or `b` for the side to move, and any extra bytes in hexadecimal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The pieces.
    pub board: Board,
    /// Whose turn it is.
    pub to_move: Side,
    extra: SmallVec<[u8; 64]>,
}

impl Position {
    /// A position with no extra bytes.
    pub fn new(board: Board, to_move: Side) -> Position {
        Position { board, to_move, extra: SmallVec::new() }
    }

    /// The position with these extra bytes: hands, scores, rights, or whatever else decides the
    /// moves. All positions of a game have as many.
    pub fn with_extra(self, extra: &[u8]) -> Result<Position> {
        let room = (64 * MAX_KEY_WORDS - 1 - Board::CODE_BITS * self.board.squares().len()) / 8;
        match room.min(MAX_EXTRA_BYTES) {
            room if extra.len() > room => Err(Error::Input(format!(
                "this board leaves room for {room} extra bytes, not {}",
                extra.len()
            ))),
            _ => Ok(Position { extra: SmallVec::from_slice(extra), ..self }),
        }
    }

    /// Its extra bytes.
    pub fn extra(&self) -> &[u8] {
        &self.extra
    }

    /// Its extra bytes, to change.
    pub fn extra_mut(&mut self) -> &mut [u8] {
        &mut self.extra
    }

    /// The position as the other side sees it. The two halves of the extra bytes change places,
    /// around a middle byte if there is one.
    pub(crate) fn for_other_side(&self) -> Position {
        let mut extra = self.extra.clone();
        let half = self.extra.len() / 2;
        let (first, second) = extra.split_at_mut(self.extra.len() - half);
        first[..half].swap_with_slice(second);
        Position { board: self.board.for_other_side(), to_move: !self.to_move, extra }
    }

    /// Whether two positions could be of one game.
    pub(crate) fn is_shaped_like(&self, other: &Position) -> bool {
        let shape = |it: &Position| (it.board.columns(), it.board.rows(), it.extra.len());
        shape(self) == shape(other)
    }

    /// Refuses a position with another board, or another number of extra bytes.
    pub(crate) fn expect_shape(&self, columns: usize, rows: usize, extra: usize) -> Result<()> {
        let wanted = Position::new(Board::new(columns, rows)?, self.to_move)
            .with_extra(&[0; MAX_EXTRA_BYTES][..extra])?;
        if !self.is_shaped_like(&wanted) {
            let found = self.describe_shape();
            let wanted = wanted.describe_shape();
            return Err(Error::Input(format!("bad board: it has {found}, and the game {wanted}")));
        }
        Ok(())
    }

    pub(crate) fn describe_shape(&self) -> String {
        format!(
            "{}x{} squares and {} extra bytes",
            self.board.columns(),
            self.board.rows(),
            self.extra.len()
        )
    }

    pub(crate) fn key_words(&self) -> usize {
        (1 + Board::CODE_BITS * self.board.squares().len() + 8 * self.extra.len()).div_ceil(64)
    }

    /// The turn, the squares and the extra bytes, from the top of the key down.
    pub(crate) fn encode(&self, key: &mut [u64]) {
        let mut packer = Packer::new(key);
        let mut put = |value: u8, bits| packer.put(value, bits);
        put(self.to_move as u8, 1);
        self.board.codes[self.board.squares()].iter().for_each(|&code| put(code, Board::CODE_BITS));
        self.extra.iter().for_each(|&byte| put(byte, 8));
    }

    /// The inverse of [`Position::encode`], for a key of a position shaped like this one.
    pub(crate) fn decode(&self, key: &[u64]) -> Position {
        let mut position = self.clone();
        let mut unpacker = Unpacker::new(key);
        let mut take = |bits| unpacker.take(bits) as u8;
        position.to_move = if take(1) == 0 { Side::White } else { Side::Black };
        position.board.codes[self.board.squares()].fill_with(|| take(Board::CODE_BITS));
        position.extra.fill_with(|| take(8));
        position
    }

    /// Reads the text of a position shaped like this one.
    pub(crate) fn parse(&self, text: &str) -> Result<Position> {
        let bad = |cause: &str| Error::position(text, format!("{cause}; write it as \"{self}\""));
        let mut words = text.split_whitespace();
        let board = if self.board.squares().is_empty() {
            self.board
        } else {
            words.next().unwrap_or("").parse()?
        };
        let to_move = match words.next() {
            Some("w" | "W") => Side::White,
            Some("b" | "B") => Side::Black,
            _ => return Err(bad("the side to move is w or b")),
        };
        let digits =
            words.flat_map(str::chars).map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>();
        let digits = digits.filter(|digits| digits.len().is_multiple_of(2));
        let digits = digits.ok_or_else(|| bad("extra bytes are pairs of hexadecimal digits"))?;
        let extra = digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect();
        self.check_parsed(Position { board, to_move, extra }, text)
    }

    /// Returns `parsed` if it is shaped like this position, and otherwise an error that quotes
    /// `text`.
    pub(crate) fn check_parsed(&self, parsed: Position, text: &str) -> Result<Position> {
        if !parsed.is_shaped_like(self) {
            let found = parsed.describe_shape();
            let wanted = self.describe_shape();
            return Err(Error::position(text, format!("it has {found}, and the game {wanted}")));
        }
        Ok(parsed)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let turn = if self.to_move == Side::White { "w" } else { "b" };
        let extra = String::from_iter(self.extra.iter().map(|byte| format!("{byte:02x}")));
        f.write_str(format!("{} {turn} {extra}", self.board).trim())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::rules::plain::Piece;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn keys_text_and_turning_round_trip(
            (columns, rows) in prop_oneof![(0..=11usize, 0..=11usize), Just((16, 8)), Just((128, 1))],
            pieces in prop::collection::vec(prop::option::of((any::<bool>(), 0..15u8)), 128),
            extra in prop::collection::vec(any::<u8>(), 0..=15),
            turn: bool,
        ) {
            let side = |is_white| if is_white { Side::White } else { Side::Black };
            let mut board = Board::new(columns, rows)?;
            let blank = Position::new(board, Side::White).with_extra(&vec![0; extra.len()])?;
            for square in board.squares() {
                board.set(square, pieces[square].map(|(is_white, kind)| Piece::new(side(is_white), kind)));
                let (column, row) = board.coordinates(square);
                prop_assert_eq!(board.square(column, row), Some(square));
            }
            let position = Position::new(board, side(turn)).with_extra(&extra)?;
            let key = &mut [0; MAX_KEY_WORDS][..position.key_words()];
            position.encode(key);
            prop_assert_eq!(&blank.decode(key), &position);
            prop_assert_eq!(&blank.parse(&position.to_string())?, &position);
            prop_assert_eq!(position.for_other_side().for_other_side(), position);
        }
    }

    #[test]
    fn what_does_not_fit_a_key_is_refused() {
        assert!(Board::new(13, 10).is_err() && Board::new(usize::MAX, 2).is_err());
        for (size, room) in [((0, 0), MAX_EXTRA_BYTES), ((8, 8), 55), ((16, 8), 15)] {
            let position = Position::new(Board::new(size.0, size.1).unwrap(), Side::White);
            assert!(position.clone().with_extra(&vec![0; room]).is_ok());
            assert!(position.with_extra(&vec![0; room + 1]).is_err());
        }
    }
}
