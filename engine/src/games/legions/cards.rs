//! The nine types of card, and the decks that they make.

use crate::rules::Side;

/// Top, right, bottom and left, each from 1 to 10.
pub(super) type Values = [u8; 4];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Warden = 1,
    Keeper,
    Siren,
    Saboteur,
    Ravager,
    Titan,
    Slayer,
    Swarm,
    Lancer,
}

/// Each type, with its name and Blue's first card. Red's is its mirror image.
const KINDS: [(Kind, &str, Values); 9] = [
    (Kind::Warden, "Warden", [6, 6, 4, 4]),
    (Kind::Keeper, "Keeper", [9, 5, 1, 5]),
    (Kind::Siren, "Siren", [7, 4, 4, 5]),
    (Kind::Saboteur, "Saboteur", [6, 5, 4, 5]),
    (Kind::Ravager, "Ravager", [8, 4, 6, 2]),
    (Kind::Titan, "Titan", [7, 4, 6, 3]),
    (Kind::Slayer, "Slayer", [1, 6, 7, 6]),
    (Kind::Swarm, "Swarm", [7, 3, 3, 3]),
    (Kind::Lancer, "Lancer", [6, 4, 6, 4]),
];

impl Kind {
    pub(super) fn numbered(number: usize) -> Option<Kind> {
        KINDS.get(number.checked_sub(1)?).map(|&(kind, ..)| kind)
    }

    pub(super) fn named(name: &str) -> Option<Kind> {
        KINDS.iter().find(|(_, own, _)| own.eq_ignore_ascii_case(name)).map(|&(kind, ..)| kind)
    }

    pub(super) const fn name(self) -> &'static str {
        KINDS[self as usize - 1].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Card {
    pub(super) kind: Kind,
    pub(super) values: Values,
}

impl Card {
    #[inline]
    pub(super) fn raise(&mut self) {
        self.values = self.values.map(|value| (value + 1).min(10));
    }

    #[inline]
    pub(super) fn lower(&mut self, bombs: u8) {
        self.values = self.values.map(|value| value.saturating_sub(bombs).max(1));
    }
}

/// What is left of a player's eight cards: four of each pick, each a quarter turn from the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Deck {
    pub(super) picks: [Kind; 2],
    /// Bit n is the card that was at place n at the start.
    left: u8,
}

impl Deck {
    /// The deck with the cards of `left`.
    ///
    /// A Lancer looks the same after a half turn, so its four cards are two equal pairs, and
    /// different sets of places can hold the same sequence of cards. Equal positions need equal
    /// keys, so this picks the earliest such set.
    #[inline]
    pub(super) fn new(picks: [Kind; 2], mut left: u8) -> Deck {
        if let Some(shift) =
            picks.iter().position(|&kind| kind == Kind::Lancer).map(|pick| 4 * pick)
        {
            let lancers = left >> shift & 0xf;
            let earliest = match lancers {
                0b0100 | 0b1000 | 0b1100 => lancers >> 2,
                0b1001 => 0b0011,
                _ => lancers,
            };
            left ^= (lancers ^ earliest) << shift;
        }
        Deck { picks, left }
    }

    pub(super) fn left(self) -> u8 {
        self.left
    }

    #[inline]
    pub(super) fn without(self, place: u8) -> Deck {
        Deck::new(self.picks, self.left & !(1 << place))
    }

    /// The card that was at `place` at the start.
    #[inline]
    pub(super) fn card(self, side: Side, place: u8) -> Card {
        let kind = self.picks[usize::from(place / 4)];
        let [top, right, bottom, left] = KINDS[kind as usize - 1].2;
        let first = if side == Side::White {
            [top, right, bottom, left]
        } else {
            [top, left, bottom, right]
        };
        Card {
            kind,
            values: u32::from_le_bytes(first).rotate_left(8 * u32::from(place % 4)).to_le_bytes(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::set_bits;

    #[test]
    fn decks_are_equal_when_their_cards_are() {
        let picks = [Kind::Swarm, Kind::Lancer];
        let cards = |left: u8| {
            Vec::from_iter(
                set_bits(left.into())
                    .map(|place| Deck { picks, left }.card(Side::White, place as u8)),
            )
        };
        for (one, other) in (0..=255).flat_map(|one| (0..=255).map(move |other| (one, other))) {
            assert_eq!(
                Deck::new(picks, one) == Deck::new(picks, other),
                cards(one) == cards(other)
            );
            assert_eq!(cards(Deck::new(picks, one).left), cards(one));
        }
    }
}
