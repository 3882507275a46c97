//! A position of Legions, and its key: the four picks, the two decks, and a number for each cell.

use super::cards::{Card, Deck, Kind};
use crate::games::set_bits;
use crate::rules::Side;
use crate::rules::packing::{Packer, Unpacker};

pub(super) const ROWS: usize = 4;
pub(super) const COLUMNS: usize = 5;
pub(super) const CELLS: usize = ROWS * COLUMNS;

/// A cell's number in a key is its count of bombs if it is below this, and otherwise a card. The
/// card's decimal digits, after this is subtracted, are its pick with its owner, and its four
/// values.
const FIRST_CARD: u32 = 16;
const CELL_BITS: usize = 17;

/// Cells count from 0 in reading order. Blue is [`Side::White`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::games) struct Position {
    pub(super) cards: [Option<Card>; CELLS],
    pub(super) bombs: [u8; CELLS],
    /// The cells of each side's cards, as bits.
    pub(super) owned: [u32; 2],
    pub(super) decks: [Deck; 2],
}

impl Position {
    pub(super) fn new(decks: [Deck; 2]) -> Position {
        Position { cards: [None; CELLS], bombs: [0; CELLS], owned: [0; 2], decks }
    }

    #[inline]
    pub(super) fn turn(&self) -> Side {
        Side::BOTH[(self.owned[0] | self.owned[1]).count_ones() as usize % 2]
    }

    #[inline]
    pub(super) fn empty_cells(&self) -> impl Iterator<Item = usize> + use<> {
        set_bits(u64::from(!(self.owned[0] | self.owned[1])) & ((1 << CELLS) - 1))
    }

    /// Whose the card on a cell is.
    #[inline]
    pub(super) fn owner(&self, cell: usize) -> Side {
        Side::BOTH[(self.owned[1] >> cell & 1) as usize]
    }

    #[inline]
    pub(super) fn put(&mut self, cell: usize, side: Side, card: Card) {
        self.cards[cell] = Some(card);
        self.owned[side as usize] |= 1 << cell;
    }

    /// Blue's and Red's points. Blue has one for starting.
    #[inline]
    pub(super) fn score(&self) -> [u32; 2] {
        [self.owned[0].count_ones() + 1, self.owned[1].count_ones()]
    }

    pub(super) fn picks(&self) -> [Kind; 4] {
        let [[a, b], [c, d]] = self.decks.map(|deck| deck.picks);
        [a, b, c, d]
    }

    pub(super) fn encode(&self, key: &mut [u64]) {
        let mut packer = Packer::new(key);
        let picks = self.picks();
        picks.iter().for_each(|&kind| packer.put(kind as u8, 4));
        self.decks.iter().for_each(|deck| packer.put(deck.left(), 8));
        for (cell, card) in self.cards.iter().enumerate() {
            let code = card.map_or(self.bombs[cell].into(), |Card { kind, values }| {
                let pick = picks.iter().position(|&pick| pick == kind).unwrap_or(0) as u32;
                let head = 2 * pick + self.owner(cell) as u32;
                FIRST_CARD
                    + values.iter().fold(head, |code, &value| 10 * code + u32::from(value - 1))
            });
            packer.put(code, CELL_BITS);
        }
    }

    /// How many cards a key has on the board. A look-up may bring any words, so it decodes none.
    pub(super) fn cards_in(key: &[u64]) -> u32 {
        let mut unpacker = Unpacker::new(key);
        let _picks_and_decks = unpacker.take(32);
        (0..CELLS).map(|_| u32::from(unpacker.take(CELL_BITS) as u32 >= FIRST_CARD)).sum()
    }

    pub(super) fn decode(key: &[u64]) -> Position {
        let mut unpacker = Unpacker::new(key);
        let picks = [(); 4]
            .map(|()| Kind::numbered(unpacker.take(4) as usize).expect("a key holds four types"));
        let mut position = Position::new(
            [0, 2].map(|first| Deck::new([picks[first], picks[first + 1]], unpacker.take(8) as u8)),
        );
        for cell in 0..CELLS {
            match unpacker.take(CELL_BITS) as u32 {
                bombs @ ..FIRST_CARD => position.bombs[cell] = bombs as u8,
                code => {
                    let values =
                        [1000, 100, 10, 1].map(|unit| ((code - FIRST_CARD) / unit % 10) as u8 + 1);
                    let head = (code - FIRST_CARD) as usize / 10_000;
                    position.put(
                        cell,
                        Side::BOTH[head % 2],
                        Card { kind: picks[head / 2], values },
                    );
                }
            }
        }
        position
    }
}
