//! Moves as text: `c3-d4`, `c3:e5:g7`, `32-28`, `28x19x10`.

use smallvec::{SmallVec, smallvec};

use super::board::{Board, Squares};
use super::position::{Move, Position};
use super::square::Naming;
use super::{Variant, capture, generator, square};

/// Longer than any route, fully spelt out.
const MAX_LENGTH: usize = 256;

/// The squares that a move stands on, from its first to its last.
type Path = SmallVec<[Squares; 8]>;
type Moves = SmallVec<[Move; 4]>;

/// Visits every legal move by every route, each move's usual route first.
fn each_route<V: Variant>(position: &Position, mut visit: impl FnMut(Move, &[Squares])) {
    match capture::capturers::<V>(position) {
        0 => generator::moves::<V>(position, |mv| visit(mv, &[mv.from, mv.to])),
        capturers => {
            let mut legal = Moves::new();
            generator::moves::<V>(position, |mv| legal.push(mv));
            capture::routes::<V>(position, capturers, |mv, bits| {
                if legal.contains(&mv) {
                    visit(mv, &Path::from_iter(bits.iter().map(|bit| 1 << bit)));
                }
            });
        }
    }
}

/// The legal moves that have a route which `fits`.
fn moves_with<V: Variant>(position: &Position, fits: impl Fn(&[Squares]) -> bool) -> Moves {
    let mut moves = Moves::new();
    each_route::<V>(position, |mv, route| {
        if fits(route) && !moves.contains(&mv) {
            moves.push(mv);
        }
    });
    moves
}

/// The usual route of a legal move.
pub(super) fn route<V: Variant>(position: &Position, mv: &Move) -> Path {
    if mv.captured.count_ones() <= 1 {
        return smallvec![mv.from, mv.to];
    }
    let mut route = Path::new();
    capture::routes::<V>(position, mv.from, |other, bits| {
        if route.is_empty() && other == *mv {
            route.extend(bits.iter().map(|bit| 1 << bit));
        }
    });
    route
}

pub(super) fn write<V: Variant>(position: &Position, mv: &Move, text: &mut String) {
    let sign = match V::LAWS.naming {
        _ if mv.captured == 0 => '-',
        Naming::Numeric => 'x',
        Naming::Algebraic => ':',
    };
    for &square in &route::<V>(position, mv) {
        square::write::<V>(square, text);
        text.push(sign);
    }
    text.pop();
}

/// Reads a legal move. It may leave out ranks and landing squares while only one move fits. The
/// error is the cause alone.
pub(super) fn parse<V: Variant>(position: &Position, typed: &str) -> Result<Move, String> {
    if let Some(mv) = plain_move::<V>(position, typed.as_bytes()) {
        return Ok(mv);
    }
    let moves = fitting::<V>(position, typed)?;
    let list = |moves: &[Move]| texts::<V>(position, moves).join(" ");
    match moves[..] {
        [mv] => Ok(mv),
        [] => match &moves_with::<V>(position, |_| true)[..] {
            [] => Err("the game is over".into()),
            legal => Err(format!("it is not legal here; the moves are {}", list(legal))),
        },
        _ => Err(format!("it fits several moves: {}", list(&moves))),
    }
}

/// The legal step or single jump that `typed` is, if it gives both squares in full, as nine moves in ten
/// of a file do.
#[inline]
fn plain_move<V: Variant>(position: &Position, typed: &[u8]) -> Option<Move> {
    let board = V::LAWS.board;
    let numbered = |number: u8| {
        (1..=board.square_count()).contains(&number.into()).then(|| board.square(number.into()))
    };
    let square = |name: &[u8]| match *name {
        [file @ b'a'..=b'h', rank @ b'1'..=b'8'] => {
            board.at((file - b'a').into(), (rank - b'1').into())
        }
        [ones @ b'0'..=b'9'] => numbered(ones - b'0'),
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => numbered(10 * (tens - b'0') + (ones - b'0')),
        _ => None,
    };
    let sign = typed.iter().position(|byte| matches!(byte, b'-' | b':' | b'x'))?;
    let ends = (square(&typed[..sign])?, square(&typed[sign + 1..])?);
    let mut found = None;
    generator::moves::<V>(position, |mv| {
        if (mv.from, mv.to) == ends && mv.captured.count_ones() <= 1 {
            found = Some(mv);
        }
    });
    found
}

/// The canonical text of each move that `typed` fits in the position of `key`.
pub(super) fn readings<V: Variant>(key: &[u64], typed: &str) -> Vec<String> {
    let position = Position::decode(V::LAWS.board, key);
    texts::<V>(&position, &fitting::<V>(&position, typed).unwrap_or_default())
}

fn fitting<V: Variant>(position: &Position, typed: &str) -> Result<Moves, String> {
    let written = named_squares(V::LAWS.board, typed)?;
    let exact = moves_with::<V>(position, |route| *route == *written);
    Ok(if exact.is_empty() {
        moves_with::<V>(position, |route| abbreviates(&written, route))
    } else {
        exact
    })
}

fn texts<V: Variant>(position: &Position, moves: &[Move]) -> Vec<String> {
    let mut texts = vec![String::new(); moves.len()];
    moves.iter().zip(&mut texts).for_each(|(mv, text)| write::<V>(position, mv, text));
    texts.sort();
    texts
}

/// What a move's text names: squares, and whole files where a rank is left out, as in `cd4`.
fn named_squares(board: Board, typed: &str) -> Result<Path, String> {
    if typed.len() > MAX_LENGTH {
        return Err(format!("it is longer than {MAX_LENGTH} bytes"));
    }
    let text = square::normalize(typed);
    let mut squares = Path::new();
    for mut part in text.trim_end_matches(['!', '?', '*']).split(['-', ':', 'x']).map(str::trim) {
        loop {
            // Squares may run together, as in `a3b4` and `3228`.
            let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
            let length = match part.as_bytes() {
                [b'a'..=b'z', ..] => 1 + digits(&part[1..]),
                _ if digits(part) >= 4 && part.len().is_multiple_of(2) => 2,
                _ => part.len(),
            };
            let (name, rest) = part.split_at(length);
            squares.push(match name.as_bytes() {
                &[letter @ b'a'..=b'z'] if u32::from(letter - b'a') < board.size() => {
                    let file = u32::from(letter - b'a');
                    (0..board.size()).filter_map(|rank| board.at(file, rank)).sum()
                }
                _ => square::parse(board, name)?.0,
            });
            part = rest;
            if part.is_empty() {
                break;
            }
        }
    }
    if squares.len() < 2 {
        return Err("a move names at least two squares, as in c3-d4 or 32-28".into());
    }
    Ok(squares)
}

/// Whether `written` fits `route` with some of its middle left out.
fn abbreviates(written: &[Squares], route: &[Squares]) -> bool {
    let ([first, middle @ .., last], [start, landings @ .., end]) = (written, route) else {
        return false;
    };
    let mut landings = landings.iter();
    first & start != 0
        && last & end != 0
        && middle.iter().all(|at| landings.any(|landing| landing & at != 0))
}
