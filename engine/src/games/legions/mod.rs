//! Legions: cards on a board of 4 rows and 5 columns, which turn each other to their own colour.

mod battle;
mod cards;
mod position;
mod text;

use self::battle::Battle;
use self::cards::{Deck, Kind};
use self::position::{CELLS, COLUMNS, Position, ROWS};
use super::{move_by_text, set_bits};
use crate::rules::{
    Capabilities, Card, Cell, Columns, Diagram, Error, Game, Internal, Notation, Outcome,
    Recurrence, Result, Route, Side,
};

/// Each type with its power, in the order of their numbers.
pub(super) const POWERS: &[(&str, &str)] = &[
    (Kind::Warden.name(), "Defends with 1 more."),
    (Kind::Keeper.name(), "Attacks the nearest card in each direction, at any distance."),
    (Kind::Siren.name(), "On arrival, pulls the nearest card in each direction next to her."),
    (Kind::Saboteur.name(), "On arrival, lays a bomb on each empty cell beside it."),
    (Kind::Ravager.name(), "Gains 1 all round whenever it takes or is taken."),
    (Kind::Titan.name(), "On arrival, exchanges each neighbour's near and far values."),
    (Kind::Slayer.name(), "When it attacks, the two values change places, so the lower wins."),
    (
        Kind::Swarm.name(),
        "Has 1 more for each other Swarm of its owner, which its numbers include.",
    ),
    (Kind::Lancer.name(), "After a win, also attacks the card behind."),
];

pub(super) struct Legions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Move {
    /// Where the card was in the deck at the start.
    place: u8,
    cell: u8,
}

impl Move {
    /// Where the card is in the deck now.
    fn index(self, position: &Position) -> u8 {
        (position.decks[position.turn() as usize].left() & ((1 << self.place) - 1)).count_ones()
            as u8
    }
}

impl Game for Legions {
    type Position = Position;
    type Move = Move;

    fn name(&self) -> String {
        "legions".into()
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            picks: Some(POWERS),
            moves_made: Some(Position::cards_in),
            notation: Notation::PGN,
            ..Capabilities::default()
        }
    }

    fn is_built_in(&self, _: Internal) -> bool {
        true
    }

    fn start(&self) -> Position {
        Position::new(
            [[Kind::Warden, Kind::Keeper], [Kind::Siren, Kind::Saboteur]]
                .map(|picks| Deck::new(picks, 0xff)),
        )
    }

    fn to_move(&self, position: &Position) -> Side {
        position.turn()
    }

    fn side_name(&self, side: Side) -> &'static str {
        ["Blue", "Red"][side as usize]
    }

    #[inline]
    fn moves(&self, position: &Position, mut visit: impl FnMut(Move)) -> Result<()> {
        for place in set_bits(position.decks[position.turn() as usize].left().into()) {
            position
                .empty_cells()
                .for_each(|cell| visit(Move { place: place as u8, cell: cell as u8 }));
        }
        Ok(())
    }

    #[inline]
    fn play(&self, position: &Position, mv: &Move) -> Position {
        let mut after = *position;
        Battle::play(&mut after, mv.place, mv.cell.into());
        after
    }

    #[inline]
    fn count_moves(&self, position: &Position) -> Result<u64> {
        let empty = CELLS as u32 - (position.owned[0] | position.owned[1]).count_ones();
        Ok((position.decks[position.turn() as usize].left().count_ones() * empty).into())
    }

    #[inline]
    fn outcome(&self, position: &Position) -> Result<Option<Outcome>> {
        (position.decks[1].left() == 0)
            .then(|| self.evaluate(position).map(Outcome::of_lead))
            .transpose()
    }

    /// The lead in points.
    #[inline]
    fn evaluate(&self, position: &Position) -> Result<i32> {
        let score = position.score();
        let turn = position.turn();
        Ok(score[turn as usize] as i32 - score[!turn as usize] as i32)
    }

    fn recurrence(&self) -> Recurrence {
        Recurrence::Never
    }

    fn key_words(&self) -> usize {
        6
    }

    fn encode(&self, position: &Position, key: &mut [u64]) {
        position.encode(key);
    }

    fn decode(&self, key: &[u64]) -> Position {
        Position::decode(key)
    }

    fn parse_position(&self, text: &str) -> Result<Position> {
        text::parse(text).map_err(|cause| Error::position(text, cause))
    }

    fn write_position(&self, position: &Position, text: &mut String) {
        text::write(position, text);
    }

    fn parse_move(&self, position: &Position, text: &str) -> Result<Move> {
        let cards = position.decks[position.turn() as usize].left().count_ones() as u8;
        move_by_text(self, position, text, |text| match *text.as_bytes() {
            [index @ b'1'..=b'8', b'1'..=b'4', b'1'..=b'5'] if index - b'0' > cards => {
                format!("the deck's last card is number {cards}")
            }
            [b'1'..=b'8', b'1'..=b'4', b'1'..=b'5'] => "that cell is taken".into(),
            _ => format!(
                "a move is three digits: the card (1 to {cards}), the row (1 to {ROWS}) and the column (1 to {COLUMNS})"
            ),
        })
    }

    fn write_move(&self, position: &Position, mv: &Move, text: &mut String) {
        let numbers = [mv.index(position), mv.cell / COLUMNS as u8, mv.cell % COLUMNS as u8];
        text.extend(numbers.map(|number| char::from(b'1' + number)));
    }

    /// In place of a promotion stands the card's index in the deck, from 0.
    fn route(&self, position: &Position, mv: &Move) -> Route {
        let square = |cell: usize| (ROWS - 1 - cell / COLUMNS) * COLUMNS + cell % COLUMNS;
        let turned = Battle::play(&mut position.clone(), mv.place, mv.cell.into());
        Route::new(
            [square(mv.cell.into())],
            set_bits(turned.into()).map(square),
            Some(mv.index(position)),
        )
    }

    fn columns(&self) -> Columns {
        Columns::new(&["blue_score", "red_score"], &[])
    }

    fn measure(&self, position: &Position, values: &mut Vec<u64>) {
        values.extend(position.score().map(u64::from));
    }

    fn diagram(&self, position: &Position) -> Diagram {
        let shown = |side: Side, card: cards::Card, cell| Card {
            side,
            symbol: text::OWNERS[side as usize],
            name: card.kind.name(),
            values: battle::strengths(position, card, side, cell),
        };
        let cell = |cell: usize| match (position.cards[cell], position.bombs[cell]) {
            (Some(card), _) => Cell::Card(shown(position.owner(cell), card, Some(cell))),
            (None, 0) => Cell::Empty,
            (None, bombs) => Cell::Tokens(bombs),
        };
        let hands = Side::BOTH.map(|side| {
            let deck = position.decks[side as usize];
            set_bits(deck.left().into())
                .map(|place| shown(side, deck.card(side, place as u8), None))
                .collect()
        });
        let [blue, red] = position.score();
        let board = Diagram::new(COLUMNS, (0..CELLS).map(cell).collect());
        Diagram {
            hands,
            cell_names: (0..CELLS)
                .map(|cell| format!("{}{}", cell / COLUMNS + 1, cell % COLUMNS + 1))
                .collect(),
            caption: format!("Blue has {blue}, and Red {red}"),
            ..board.named(1..=COLUMNS, 1..=ROWS).styled("cards")
        }
    }
}
