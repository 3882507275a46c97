//! Moves as text: UCI and SAN.
//!
//! cozy-chess encodes castling as the king taking its own rook, while text names the square where
//! the king lands. [`landing`] converts the one to the other.

use cozy_chess::{Board, File, Move, Piece, Rank, Square, util};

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
pub(super) fn parse(board: &Board, legal: &[Move], text: &str) -> Result<Move, String> {
    let text = text.trim().trim_end_matches("e.p.");
    let plain: Vec<char> =
        text.chars().filter(|mark| !"x:-–=+#!?()".contains(*mark)).take(8).collect();
    // A small b is first a file, and then a bishop.
    let capital = Vec::from_iter(
        plain.iter().take(1).map(char::to_ascii_uppercase).chain(plain.iter().skip(1).copied()),
    );
    let small = Vec::from_iter(plain.iter().map(char::to_ascii_lowercase));
    let is_castles =
        small.iter().all(|letter| matches!(letter, 'o' | '0')) && (2..=3).contains(&small.len());
    let fitting = if is_castles {
        let rook = if small.len() == 2 { File::H } else { File::A };
        legal.iter().copied().filter(|&mv| is_castling(board, mv) && mv.to.file() == rook).collect()
    } else {
        // A capital B stays a bishop, unless all the text is in capitals.
        let readings = [
            Some(&plain),
            Some(&capital),
            (!plain.iter().any(char::is_ascii_lowercase)).then_some(&small),
        ];
        let patterns =
            Vec::from_iter(readings.into_iter().flatten().filter_map(|text| Pattern::read(text)));
        if patterns.is_empty() {
            return Err("a move is written as e2e4 or Nf3".into());
        }
        let fitting = |pattern: &Pattern| {
            Vec::from_iter(legal.iter().copied().filter(|&mv| pattern.fits(board, mv)))
        };
        patterns.iter().map(fitting).find(|moves| !moves.is_empty()).unwrap_or_default()
    };
    match fitting[..] {
        [mv] => Ok(mv),
        [] if legal.is_empty() => Err("the game is over".into()),
        [] if board.checkers().is_empty() => Err("it is not legal here".into()),
        [] => Err("it is not legal here, where the king is in check".into()),
        _ => Err(format!(
            "it could be {}",
            Vec::from_iter(fitting.iter().map(|&mv| san(board, mv))).join(" or ")
        )),
    }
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

    fn fits(&self, board: &Board, mv: Move) -> bool {
        // A pawn that captures must name its file.
        let file = self.file.or((self.piece == Some(Piece::Pawn)).then_some(self.to.file()));
        landing(board, mv) == self.to
            && self.piece.is_none_or(|piece| board.pieces(piece).has(mv.from))
            && file.is_none_or(|file| file == mv.from.file())
            && self.rank.is_none_or(|rank| rank == mv.from.rank())
            && self.promotion.is_none_or(|piece| mv.promotion == Some(piece))
    }
}
