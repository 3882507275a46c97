//! All five variants, slowly and plainly, on rows and columns. It shares no code with the engine.

use std::collections::BTreeMap;

use plytree_engine::games;

use crate::{Dice, fen};

type Grid = Vec<Vec<u8>>;
/// Row from the top, and column.
type At = (i32, i32);

#[derive(Clone, Copy)]
struct Book {
    name: &'static str,
    size: usize,
    backwards: bool,
    flying: bool,
    most: bool,
    crowned_on_the_way: bool,
}

const RUSSIAN: Book = Book {
    name: "russian",
    size: 8,
    backwards: true,
    flying: true,
    most: false,
    crowned_on_the_way: true,
};
const BOOKS: [Book; 5] = [
    RUSSIAN,
    Book { name: "english", backwards: false, flying: false, crowned_on_the_way: false, ..RUSSIAN },
    Book { name: "international", size: 10, most: true, crowned_on_the_way: false, ..RUSSIAN },
    Book { name: "brazilian", most: true, crowned_on_the_way: false, ..RUSSIAN },
    Book { name: "pool", crowned_on_the_way: false, ..RUSSIAN },
];
const WAYS: [At; 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];

/// A move in progress.
#[derive(Clone)]
struct Trip {
    piece: u8,
    route: Vec<At>,
    taken: Vec<At>,
}

fn look(grid: &Grid, (row, column): At) -> Option<u8> {
    grid.get(usize::try_from(row).ok()?)?.get(usize::try_from(column).ok()?).copied()
}

fn put(grid: &mut Grid, (row, column): At, symbol: u8) {
    grid[row as usize][column as usize] = symbol;
}

impl Book {
    fn is_forward(piece: u8, way: At) -> bool {
        (way.0 < 0) == piece.eq_ignore_ascii_case(&b'w')
    }

    fn crowned(self, piece: u8, at: At) -> u8 {
        let far_row = if piece == b'w' { 0 } else { self.size as i32 - 1 };
        if at.0 == far_row { piece.to_ascii_uppercase() } else { piece }
    }

    /// The empty squares that `piece` reaches from `from`.
    fn run(self, grid: &Grid, piece: u8, from: At, way: At) -> Vec<At> {
        let farthest = if piece.is_ascii_uppercase() && self.flying { 10 } else { 1 };
        let squares = (1..=farthest).map(|far| (from.0 + far * way.0, from.1 + far * way.1));
        squares.take_while(|&at| look(grid, at) == Some(b'.')).collect()
    }

    /// The finished captures that go on from `trip`.
    fn jumps(self, grid: &Grid, trip: &Trip) -> Vec<Trip> {
        let at = trip.route[trip.route.len() - 1];
        let is_king = trip.piece.is_ascii_uppercase();
        let mut finished = Vec::new();
        for way in WAYS
            .into_iter()
            .filter(|&way| is_king || self.backwards || Book::is_forward(trip.piece, way))
        {
            let before = if is_king && self.flying {
                self.run(grid, trip.piece, at, way).pop().unwrap_or(at)
            } else {
                at
            };
            let victim = (before.0 + way.0, before.1 + way.1);
            let is_enemy = |other: u8| other != b'.' && !other.eq_ignore_ascii_case(&trip.piece);
            if !look(grid, victim).is_some_and(is_enemy) || trip.taken.contains(&victim) {
                continue;
            }
            let landed = |to: At| Trip {
                piece: if self.crowned_on_the_way {
                    self.crowned(trip.piece, to)
                } else {
                    trip.piece
                },
                route: [&trip.route[..], &[to]].concat(),
                taken: [&trip.taken[..], &[victim]].concat(),
            };
            let landings =
                Vec::from_iter(self.run(grid, trip.piece, victim, way).into_iter().map(landed));
            let longer = Vec::from_iter(landings.iter().flat_map(|trip| self.jumps(grid, trip)));
            finished.extend(if longer.is_empty() { landings } else { longer });
        }
        finished
    }

    /// Every legal route of the side whose men are `man`.
    fn trips(self, grid: &Grid, man: u8) -> Vec<Trip> {
        let mut captures = Vec::new();
        let mut steps = Vec::new();
        for from in (0..self.size as i32)
            .flat_map(|row| (0..self.size as i32).map(move |column| (row, column)))
        {
            let Some(piece) = look(grid, from).filter(|piece| piece.eq_ignore_ascii_case(&man))
            else {
                continue;
            };
            let mut lifted = grid.clone();
            put(&mut lifted, from, b'.');
            captures.extend(self.jumps(&lifted, &Trip { piece, route: vec![from], taken: vec![] }));
            for way in WAYS.into_iter().filter(|&way| piece != man || Book::is_forward(piece, way))
            {
                let step = |to| Trip { piece, route: vec![from, to], taken: vec![] };
                steps.extend(self.run(grid, piece, from, way).into_iter().map(step));
            }
        }
        let most = captures.iter().map(|trip| trip.taken.len()).max();
        captures.retain(|trip| !self.most || Some(trip.taken.len()) == most);
        if captures.is_empty() { steps } else { captures }
    }

    fn after(self, grid: &Grid, trip: &Trip) -> Grid {
        let mut grid = grid.clone();
        let to = trip.route[trip.route.len() - 1];
        trip.taken.iter().chain(&trip.route[..1]).for_each(|&at| put(&mut grid, at, b'.'));
        put(&mut grid, to, self.crowned(trip.piece, to));
        grid
    }
}

#[test]
fn the_bitboards_give_every_legal_move_and_no_other() {
    let mut dice = Dice::default();
    for book in BOOKS {
        let rules = games::by_name(book.name).unwrap();
        let mut longest = 0;
        for (turn, next, man) in [('W', 'B', b'w'), ('B', 'W', b'b')].repeat(2000) {
            let grid = dice.draughts_board(book.size);
            let key = rules.parse_position(&fen(&grid, turn)).unwrap();
            let mut expected = BTreeMap::new();
            for mut trip in book.trips(&grid, man) {
                let child = rules.parse_position(&fen(&book.after(&grid, &trip), next)).unwrap();
                let name = |&(row, column): &At| {
                    format!("{}{}", char::from(b'a' + column as u8), book.size as i32 - row)
                };
                let text = Vec::from_iter(trip.route.iter().map(name)).join("-");
                assert_eq!(
                    rules.play(&key, &text).unwrap().key,
                    child,
                    "{text} in {}",
                    fen(&grid, turn)
                );
                longest = longest.max(trip.taken.len());
                trip.taken.sort();
                expected.insert((trip.route[0], trip.route.pop(), trip.taken), child);
            }
            let mut expected = Vec::from_iter(expected.into_values());
            let mut given = Vec::from_iter(rules.moves(&key).unwrap().into_iter().map(|mv| mv.key));
            expected.sort();
            given.sort();
            assert_eq!(given, expected, "{}: {}", book.name, fen(&grid, turn));
            assert_eq!(rules.count_lines(&key, 1), Ok(expected.len() as u64));

            let drawn = rules.diagram(&key).cells.into_iter().map(|cell| match cell {
                plytree_engine::Cell::Piece { symbol, .. } => symbol as u8,
                _ => b'.',
            });
            assert_eq!(Vec::from_iter(drawn), grid.concat());
            assert_eq!(rules.parse_position(&rules.position_text(&key)), Ok(key));
        }
        assert!(longest >= 5, "{}: the positions are too tame", book.name);
    }
}
