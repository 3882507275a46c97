//! Moves as text: `c3-d4`, `c3:e5:g7`.

use super::board::Squares;
use super::position::{Move, Position};
use super::{Variant, capture, generator, square};

/// Longer than any route, fully spelt out.
const MAX_LENGTH: usize = 256;

/// The squares that a move stands on, from its first to its last.
type Route = Vec<Squares>;

/// Every legal move by every route, each move's usual route first.
fn routes<V: Variant>(position: &Position) -> Vec<(Move, Route)> {
    let mut routes = Vec::new();
    match capture::capturers::<V>(position) {
        0 => generator::moves::<V>(position, |mv| routes.push((mv, vec![mv.from, mv.to]))),
        capturers => capture::routes::<V>(position, capturers, |mv, bits| {
            routes.push((mv, bits.iter().map(|bit| 1 << bit).collect()));
        }),
    }
    routes
}

pub(super) fn text<V: Variant>(position: &Position, mv: &Move) -> String {
    let name = square::name::<V>;
    if mv.captured == 0 {
        return format!("{}-{}", name(mv.from), name(mv.to));
    }
    let mut route = Vec::new();
    capture::routes::<V>(position, mv.from, |other, bits| {
        if route.is_empty() && other == *mv {
            route.extend(bits.iter().map(|bit| name(1 << bit)));
        }
    });
    route.join(":")
}

/// Reads a legal move. A capture may leave out landing squares while only one move fits. The
/// error is the cause alone.
pub(super) fn parse<V: Variant>(position: &Position, typed: &str) -> Result<Move, String> {
    let written = squares::<V>(typed)?;
    let routes = routes::<V>(position);
    let fitting = |fits: &dyn Fn(&Route) -> bool| {
        distinct(routes.iter().filter(|(_, route)| fits(route)).map(|&(mv, _)| mv))
    };
    let mut moves = fitting(&|route| *route == written);
    if moves.is_empty() {
        moves = fitting(&|route| abbreviates(&written, route));
    }
    let list = |moves: &[Move]| {
        let mut texts: Vec<_> = moves.iter().map(|mv| text::<V>(position, mv)).collect();
        texts.sort();
        texts.join(" ")
    };
    match moves[..] {
        [mv] => Ok(mv),
        [] if routes.is_empty() => Err("the game is over".into()),
        [] => Err(format!("it is not legal here; the moves are {}", list(&fitting(&|_| true)))),
        _ => Err(format!("it fits several moves: {}", list(&moves))),
    }
}

/// The squares that a move's text names.
fn squares<V: Variant>(typed: &str) -> Result<Route, String> {
    if typed.len() > MAX_LENGTH {
        return Err(format!("it is longer than {MAX_LENGTH} bytes"));
    }
    let text = typed.to_lowercase();
    let mut squares = Vec::new();
    for mut part in text.split(['-', ':', 'x']).map(str::trim) {
        // Squares may run together, as in `a3b4`.
        while let Some(at) = part.bytes().skip(1).position(|byte| byte.is_ascii_lowercase())
            && part.as_bytes()[at].is_ascii_digit()
        {
            squares.push(square::parse(V::LAWS.board, &part[..=at])?.0);
            part = &part[at + 1..];
        }
        squares.push(square::parse(V::LAWS.board, part)?.0);
    }
    if squares.len() < 2 {
        return Err("a move names at least two squares, as in c3-d4".into());
    }
    Ok(squares)
}

/// Whether `written` is `route` with some of its middle left out.
fn abbreviates(written: &[Squares], route: &[Squares]) -> bool {
    let ([first, middle @ .., last], [start, landings @ .., end]) = (written, route) else {
        return false;
    };
    let mut landings = landings.iter();
    (first, last) == (start, end) && middle.iter().all(|at| landings.any(|landing| landing == at))
}

fn distinct(moves: impl Iterator<Item = Move>) -> Vec<Move> {
    let mut distinct = Vec::new();
    for mv in moves {
        if !distinct.contains(&mv) {
            distinct.push(mv);
        }
    }
    distinct
}
