//! Squares as text: `c3`, or a number.

use super::Variant;
use super::board::{Board, Squares};
use crate::error::quoted;

/// The two ways to name a square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Naming {
    Algebraic,
    Numeric,
}

#[inline]
pub(super) fn write<V: Variant>(square: Squares, text: &mut String) {
    let mut number = V::LAWS.board.number(square);
    if V::LAWS.naming == Naming::Algebraic {
        let (file, rank) = V::LAWS.board.file_and_rank(square);
        text.push(char::from(b'a' + file as u8));
        number = rank + 1;
    }
    if number >= 10 {
        text.push(char::from(b'0' + (number / 10) as u8));
    }
    text.push(char::from(b'0' + (number % 10) as u8));
}

/// Text in lower case, with the Latin letter or plain sign for each that is typed in its place.
pub(super) fn plain(text: &str) -> String {
    let latin = |letter| match letter {
        'а' => 'a',
        'б' | 'в' | 'ь' => 'b',
        'с' => 'c',
        'д' => 'd',
        'е' => 'e',
        'ф' => 'f',
        'г' => 'g',
        'н' => 'h',
        'к' => 'k',
        'х' | '×' => 'x',
        '‐'..='—' | '−' => '-',
        other => other,
    };
    text.chars().flat_map(char::to_lowercase).map(latin).collect()
}

/// Reads a square in [`plain`] text, named either way.
pub(super) fn parse(board: Board, text: &str) -> Result<(Squares, Naming), String> {
    let off_board = || format!("square {text} is off the board");
    match text.as_bytes() {
        digits if is_number(digits) => match text.parse() {
            Ok(number) if (1..=board.last()).contains(&number) => {
                Ok((board.square(number), Naming::Numeric))
            }
            _ => Err(format!("{}, which runs from 1 to {}", off_board(), board.last())),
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
