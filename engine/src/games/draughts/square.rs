//! Squares as text, `c3` or a number, for both [`fen`](super::fen) and
//! [`notation`](super::notation).

use std::borrow::Cow;

use super::Variant;
use super::board::{Board, Squares};
use crate::rules::quoted;

/// The two ways to name a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Naming {
    Algebraic,
    Numeric,
}

/// A square's name in ASCII, and its length. Only 8x8 is printed with algebraic names.
#[inline]
pub(super) const fn name(board: Board, naming: Naming, square: Squares) -> ([u8; 2], usize) {
    let number = board.number(square) as u8;
    let (file, rank) = board.file_and_rank(square);
    match naming {
        Naming::Algebraic => ([b'a' + file as u8, b'1' + rank as u8], 2),
        Naming::Numeric if number < 10 => ([b'0' + number, 0], 1),
        Naming::Numeric => ([b'0' + number / 10, b'0' + number % 10], 2),
    }
}

#[inline]
pub(super) fn write<V: Variant>(square: Squares, text: &mut String) {
    let (name, length) = name(V::LAWS.board, V::LAWS.naming, square);
    name[..length].iter().for_each(|&letter| text.push(char::from(letter)));
}

/// The square whose [`name`] begins `text`, and the rest of that.
#[inline]
pub(super) fn strip_name<V: Variant>(text: &[u8]) -> Option<(Squares, &[u8])> {
    let board = V::LAWS.board;
    let numbered = |number: u8| {
        (u32::from(number) <= board.square_count()).then(|| board.square(number.into()))
    };
    match (V::LAWS.naming, text) {
        (Naming::Algebraic, [file @ b'a'..=b'h', rank @ b'1'..=b'8', rest @ ..]) => {
            Some((board.at((file - b'a').into(), (rank - b'1').into())?, rest))
        }
        (Naming::Numeric, [tens @ b'1'..=b'9', units @ b'0'..=b'9', rest @ ..]) => {
            Some((numbered(10 * (tens - b'0') + (units - b'0'))?, rest))
        }
        (Naming::Numeric, [units @ b'1'..=b'9', rest @ ..]) => {
            Some((numbered(units - b'0')?, rest))
        }
        _ => None,
    }
}

/// Lowers the case, and replaces the Cyrillic letters and typographic signs that people type for
/// Latin letters and ASCII signs.
///
/// Among Latin letters a few Cyrillic ones are too few to tell Windows-1251 by, so each also counts in
/// the shape that Windows-1252 gives its byte.
pub(super) fn normalize(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return text.into();
    }
    let latin = |letter| match letter {
        'а' | 'à' => 'a',
        'б' | 'в' | 'ь' | 'á' | 'â' | 'ü' => 'b',
        'с' | 'ñ' => 'c',
        'д' | 'ä' => 'd',
        'е' | 'å' => 'e',
        'ф' | 'ô' => 'f',
        'г' | 'ã' => 'g',
        'н' | 'í' => 'h',
        'к' | 'ê' => 'k',
        'х' | 'õ' | '×' => 'x',
        '‐'..='—' | '−' => '-',
        other => other,
    };
    text.chars().flat_map(char::to_lowercase).map(latin).collect()
}

/// Reads a square named either way, from text that has been through [`normalize`].
pub(super) fn parse(board: Board, text: &str) -> Result<(Squares, Naming), String> {
    let off_board = || format!("square {text} is off the board");
    match text.as_bytes() {
        digits if is_number(digits) => match text.parse() {
            Ok(number) if (1..=board.square_count()).contains(&number) => {
                Ok((board.square(number), Naming::Numeric))
            }
            _ => Err(format!("{}, which runs from 1 to {}", off_board(), board.square_count())),
        },
        [letter @ b'a'..=b'z', digits @ ..] if is_number(digits) => {
            let file = u32::from(letter - b'a');
            let rank = text[1..].parse::<u32>().map_or(u32::MAX, |rank| rank.wrapping_sub(1));
            if file.max(rank) >= board.size() {
                return Err(off_board());
            }
            let square = board.at(file, rank).ok_or_else(|| format!("{text} is a light square"))?;
            Ok((square, Naming::Algebraic))
        }
        _ => Err(format!("{} is not a square", quoted(text))),
    }
}

fn is_number(digits: &[u8]) -> bool {
    (1..=3).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit)
}
