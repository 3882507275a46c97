//! Positions as text: the four picks, and once play has begun, the board and both decks.
//!
//! ```text
//! 4 1 3 9 B4:6545,*1,.,.,./*1,.,.,.,./.,.,.,.,./.,.,.,.,. 2345678 12345678
//! ```

use super::cards::{Card, Deck, Kind};
use super::position::{COLUMNS, Position, ROWS};
use crate::games::set_bits;
use crate::rules::{Side, quoted};

pub(super) const OWNERS: [char; 2] = ['B', 'R'];

/// Ten is `A`.
fn digit(number: u8) -> char {
    char::from(b"0123456789A"[usize::from(number)])
}

pub(super) fn write(position: &Position, text: &mut String) {
    text.extend(position.picks().iter().flat_map(|&kind| [digit(kind as u8), ' ']));
    text.pop();
    if position.owned == [0; 2] {
        return;
    }
    for (cell, card) in position.cards.iter().enumerate() {
        text.push(if cell == 0 {
            ' '
        } else if cell % COLUMNS == 0 {
            '/'
        } else {
            ','
        });
        match (card, position.bombs[cell]) {
            (Some(card), _) => {
                text.extend([OWNERS[position.owner(cell) as usize], digit(card.kind as u8), ':']);
                text.extend(card.values.map(digit));
            }
            (None, 0) => text.push('.'),
            (None, bombs) => text.extend(['*', digit(bombs)]),
        }
    }
    for deck in position.decks {
        text.push_str(if deck.left() == 0 { " -" } else { " " });
        text.extend(set_bits(deck.left().into()).map(|place| digit(place as u8 + 1)));
    }
}

pub(super) fn parse(text: &str) -> Result<Position, String> {
    let mut words = Vec::from_iter(text.split_whitespace().take(8));
    if !text.contains('/') {
        words = text
            .split([',', ' ', '\t'])
            .map(str::trim)
            .filter(|word| !word.is_empty())
            .take(8)
            .collect();
    }
    let (picks, board, decks) = match words[..] {
        [a, b, c, d] => ([[a, b], [c, d]], None, ["12345678"; 2]),
        [a, b, c, d, board, blue, red] => ([[a, b], [c, d]], Some(board), [blue, red]),
        _ => return Err("it is Blue's two types and Red's two, as in \"1 2 3 4\", and then the board and both decks if play has begun".into()),
    };
    let mut position =
        Position::new([parse_deck(picks[0], decks[0])?, parse_deck(picks[1], decks[1])?]);
    if let Some(board) = board {
        if !board.split('/').map(|row| row.split(',').count()).eq([COLUMNS; ROWS]) {
            return Err(format!(
                "the board is {ROWS} rows with / between them, of {COLUMNS} cells with commas"
            ));
        }
        for (cell, text) in board.split(['/', ',']).enumerate() {
            parse_cell(&mut position, cell, text).ok_or_else(|| {
                format!(
                    "{} at {} is not a dot, bombs such as *2, or a card such as B4:654A",
                    quoted(text),
                    place(cell)
                )
            })?;
        }
    }
    check(&position).map(|()| position)
}

fn parse_deck(picks: [&str; 2], places: &str) -> Result<Deck, String> {
    let [first, second] = picks.map(|word| {
        let kind = word.parse().ok().map_or_else(|| Kind::named(word), Kind::numbered);
        kind.ok_or_else(|| format!("{} is no type of card; they are 1 to 9", quoted(word)))
    });
    let picks = [first?, second?];
    let places = if places == "-" { &[][..] } else { places.as_bytes() };
    if picks[0] == picks[1] {
        return Err(format!("a player picks two different types, not {} twice", picks[0].name()));
    } else if !places.is_sorted_by(|a, b| a < b)
        || !places.iter().all(|place| (b'1'..=b'8').contains(place))
    {
        return Err(
            "a deck is the first places of its cards, 1 to 8 in order, or - if it is empty".into(),
        );
    }
    Ok(Deck::new(picks, places.iter().map(|place| 1 << (place - b'1')).sum()))
}

fn parse_cell(position: &mut Position, cell: usize, text: &str) -> Option<()> {
    let number =
        |digit: char| digit.to_digit(11).filter(|&number| number > 0).map(|number| number as u8);
    match Vec::from_iter(text.chars().take(8).map(|symbol| symbol.to_ascii_uppercase()))[..] {
        ['.'] => {}
        ['*', bombs] => position.bombs[cell] = number(bombs)?,
        [owner, kind, ':', top, right, bottom, left] => {
            let side = Side::BOTH[OWNERS.iter().position(|&symbol| symbol == owner)?];
            let values = [number(top)?, number(right)?, number(bottom)?, number(left)?];
            position.put(cell, side, Card { kind: Kind::numbered(number(kind)?.into())?, values });
        }
        _ => return None,
    }
    Some(())
}

/// Refuses a board that the decks do not account for.
fn check(position: &Position) -> Result<(), String> {
    let [blue, red] = position.decks.map(|deck| 8 - deck.left().count_ones());
    if blue != red && blue != red + 1 {
        return Err(format!(
            "Blue starts and the sides take turns, so they cannot have played {blue} and {red} cards"
        ));
    }
    let on_board = |kind| position.cards.iter().flatten().filter(|card| card.kind == kind).count();
    for kind in (1..).map_while(Kind::numbered) {
        let gone = |deck: &Deck| {
            set_bits((!deck.left()).into()).filter(|place| deck.picks[place / 4] == kind).count()
        };
        let played: usize = position.decks.iter().map(gone).sum();
        if played != on_board(kind) {
            return Err(format!(
                "the decks lack {played} of type {}, and the board has {}",
                kind.name(),
                on_board(kind)
            ));
        }
    }
    match position.bombs.iter().position(|&bombs| usize::from(bombs) > on_board(Kind::Saboteur)) {
        Some(cell) => Err(format!("{} has more bombs than there are Saboteurs", place(cell))),
        None => Ok(()),
    }
}

fn place(cell: usize) -> String {
    format!("row {}, column {}", cell / COLUMNS + 1, cell % COLUMNS + 1)
}
