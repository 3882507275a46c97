//! Converts keys to and from the bitboards that draughts engines use, for the C API and for Hub.

use super::board::Board;
use super::position::{self, Position};
use super::variant;
use crate::rules::capabilities::not_draughts;
use crate::rules::{Error, Key, Result, Rules, Side};

/// A draughts position as engines keep it. Bit `n - 1` is square `n`, in the numbering of PDN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bitboards {
    /// White's men and kings.
    pub white: u64,
    /// Black's men and kings.
    pub black: u64,
    /// The kings of both sides.
    pub kings: u64,
    /// Whose turn it is.
    pub to_move: Side,
}

impl Bitboards {
    /// The position of a key, if `rules` are a built-in kind of draughts.
    pub fn from_key(rules: &dyn Rules, key: &[u64]) -> Result<Bitboards> {
        let board = board_of(rules)?;
        let position = Position::decode(board, key);
        let [white, black, kings] =
            [position.pieces(Side::White), position.pieces(Side::Black), position.kings]
                .map(|squares| board.numbered(squares));
        Ok(Bitboards { white, black, kings, to_move: position.turn })
    }

    /// The inverse of [`Bitboards::from_key`].
    pub fn to_key(self, rules: &dyn Rules) -> Result<Key> {
        let board = board_of(rules)?;
        let Bitboards { white, black, kings, to_move } = self;
        for (squares, cause) in [
            ((white | black | kings) & !board.numbered(board.squares), "is off the board"),
            (white & black, "is both White's and Black's"),
            (kings & !(white | black), "has a king of neither side"),
        ] {
            if squares != 0 {
                return Err(Error::Input(format!(
                    "bad bitboards: square {} {cause}",
                    squares.trailing_zeros() + 1
                )));
            }
        }
        let [white, black, kings] = [white, black, kings].map(|bits| board.unnumbered(bits));
        let mut key = vec![0; position::key_words(board)];
        Position::new(white, black, kings, to_move).encode(board, &mut key);
        Ok(key)
    }
}

/// The board on which the keys of `rules` are positions.
fn board_of(rules: &dyn Rules) -> Result<Board> {
    let size = rules.capabilities().draughts_board;
    let mut boards = variant::ALL.iter().map(|laws| laws.board);
    boards
        .find(|&board| {
            Some(board.size()) == size && position::key_words(board) == rules.key_words()
        })
        .ok_or_else(|| not_draughts(rules))
}
