//! Moves as text: UCI and SAN.
//!
//! cozy-chess encodes castling as the king taking its own rook, while text names the square where
//! the king lands. [`landing`] converts the one to the other.

use std::iter::{once, once_with};

use cozy_chess::{BitBoard, Board, File, Move, Piece, Rank, Square, util};
use smallvec::SmallVec;

type Letters = SmallVec<[char; 8]>;

pub(super) fn is_castling(board: &Board, mv: Move) -> bool {
    board.colors(board.side_to_move()).has(mv.to)
}

/// Where the piece ends up.
pub(super) fn landing(board: &Board, mv: Move) -> Square {
    match mv.to.file() {
        _ if !is_castling(board, mv) => mv.to,
        File::H => Square::new(File::G, mv.to.rank()),
        _ => Square::new(File::C, mv.to.rank()),
    }
}

pub(super) fn write_uci(board: &Board, mv: Move, text: &mut String) {
    for square in [mv.from, landing(board, mv)] {
        text.extend([char::from(square.file()), square.rank().into()]);
    }
    text.extend(mv.promotion.map(char::from));
}

pub(super) fn san(board: &Board, mv: Move) -> String {
    util::display_san_move(board, mv).to_string()
}

/// Reads UCI, SAN or long algebraic text. Marks of capture and check are not needed, nor tested.
pub(super) fn parse(board: &Board, text: &str) -> Result<Move, String> {
    let text = text.trim().trim_end_matches("e.p.");
    let plain: Letters = text.chars().filter_map(plain_letter).take(8).collect();
    let is_castles = (2..=3).contains(&plain.len())
        && plain.iter().all(|letter| matches!(letter, 'O' | 'o' | '0'));
    let fitting = if is_castles {
        let rook = if plain.len() == 2 { File::H } else { File::A };
        moves_with(board, BitBoard::FULL, |mv| is_castling(board, mv) && mv.to.file() == rook)
    } else {
        // A small b is first a file, and then a bishop. A capital B stays a bishop, unless all the
        // text is in capitals.
        let capital = || {
            let mut letters = plain.clone();
            letters.first_mut()?.make_ascii_uppercase();
            Some(letters)
        };
        let small = || {
            let is_all_capitals = !plain.iter().any(char::is_ascii_lowercase);
            is_all_capitals.then(|| plain.iter().map(char::to_ascii_lowercase).collect())
        };
        let readings = once(Some(plain.clone())).chain(once_with(capital)).chain(once_with(small));
        let mut patterns = readings.flatten().filter_map(|text| Pattern::read(&text)).peekable();
        if patterns.peek().is_none() {
            return Err("a move is written as e2e4 or Nf3".into());
        }
        let fitting = |pattern: Pattern| {
            let pieces = pattern.piece.map_or(BitBoard::FULL, |piece| board.pieces(piece));
            moves_with(board, pieces, |mv| pattern.fits(board, mv))
        };
        patterns.map(fitting).find(|moves| !moves.is_empty()).unwrap_or_default()
    };
    match fitting[..] {
        [mv] => Ok(mv),
        [] if !board.generate_moves(|_| true) => Err("the game is over".into()),
        [] if board.checkers().is_empty() => Err("it is not legal here".into()),
        [] => Err("it is not legal here, where the king is in check".into()),
        _ => Err(format!(
            "it could be {}",
            Vec::from_iter(fitting.iter().map(|&mv| san(board, mv))).join(" or ")
        )),
    }
}

/// What a sign of a move's text stands for, unless it is only a mark.
fn plain_letter(sign: char) -> Option<char> {
    Some(match sign {
        'x' | '×' | ':' | '-' | '–' | '=' | '/' | '+' | '#' | '!' | '?' | '(' | ')' | '♙' | '♟' =>
        {
            return None;
        }
        '♔' | '♚' => 'K',
        '♕' | '♛' => 'Q',
        '♖' | '♜' => 'R',
        '♗' | '♝' => 'B',
        '♘' | '♞' => 'N',
        letter => letter,
    })
}

/// The legal moves of `pieces` that are `wanted`.
fn moves_with(
    board: &Board,
    pieces: BitBoard,
    wanted: impl Fn(Move) -> bool,
) -> SmallVec<[Move; 4]> {
    let mut found = SmallVec::new();
    board.generate_moves_for(pieces, |moves| {
        found.extend(moves.into_iter().filter(|&mv| wanted(mv)));
        false
    });
    found
}

/// What a text says of a move.
struct Pattern {
    piece: Option<Piece>,
    file: Option<File>,
    rank: Option<Rank>,
    to: Square,
    promotion: Option<Piece>,
}

impl Pattern {
    fn read(mut text: &[char]) -> Option<Pattern> {
        /// Takes the last letter off, if it is a `T`.
        fn last<T: TryFrom<char>>(text: &mut &[char], letter: fn(&char) -> char) -> Option<T> {
            let read = T::try_from(letter(text.last()?)).ok()?;
            text.split_off_last().and(Some(read))
        }
        let promotion = last(&mut text, char::to_ascii_lowercase);
        let to_rank = last(&mut text, char::clone)?;
        let to_file = last(&mut text, char::clone)?;
        let rank = last(&mut text, char::clone);
        let file = last(&mut text, char::clone);
        let piece = match text {
            [] => (rank.is_none() || file.is_none()).then_some(Piece::Pawn),
            [letter @ 'A'..='Z'] => Some(Piece::try_from(letter.to_ascii_lowercase()).ok()?),
            _ => return None,
        };
        Some(Pattern { piece, file, rank, to: Square::new(to_file, to_rank), promotion })
    }

    /// Whether it fits a move of its piece.
    fn fits(&self, board: &Board, mv: Move) -> bool {
        // A pawn that captures must name its file.
        let file = self.file.or((self.piece == Some(Piece::Pawn)).then_some(self.to.file()));
        landing(board, mv) == self.to
            && file.is_none_or(|file| file == mv.from.file())
            && self.rank.is_none_or(|rank| rank == mv.from.rank())
            && self.promotion.is_none_or(|piece| mv.promotion == Some(piece))
    }
}
