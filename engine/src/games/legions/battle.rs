//! What a card does when it is played: its type's effect, then its attack, then any combos.

use std::mem::take;

use super::cards::{Card, Kind, Values};
use super::position::{CELLS, COLUMNS, Position};
use crate::games::set_bits;
use crate::rules::Side;

/// Up, right, down and left, which are also the places of a card's values.
type Direction = usize;
const DIRECTIONS: [Direction; 4] = [0, 1, 2, 3];

const fn opposite(direction: Direction) -> Direction {
    direction ^ 2
}

#[inline]
fn step(cell: usize, direction: Direction) -> Option<usize> {
    match direction {
        0 => cell.checked_sub(COLUMNS),
        1 => Some(cell + 1).filter(|next| !next.is_multiple_of(COLUMNS)),
        2 => Some(cell + COLUMNS).filter(|&next| next < CELLS),
        _ => (!cell.is_multiple_of(COLUMNS)).then(|| cell - 1),
    }
}

/// The cells from `cell` to the edge.
fn ray(cell: usize, direction: Direction) -> impl Iterator<Item = usize> {
    std::iter::successors(step(cell, direction), move |&cell| step(cell, direction))
}

/// The values that a `card` fights with, on a `cell` or from a hand. A Swarm has one more for each other
/// Swarm that its owner has on the board.
#[inline]
pub(super) fn strengths(
    position: &Position,
    card: Card,
    owner: Side,
    cell: Option<usize>,
) -> Values {
    if card.kind != Kind::Swarm {
        return card.values;
    }
    let is_swarm =
        |friend: &usize| position.cards[*friend].is_some_and(|it| it.kind == Kind::Swarm);
    let friends =
        set_bits(position.owned[owner as usize].into()).filter(|&friend| Some(friend) != cell);
    let swarms = friends.filter(is_swarm).count() as u8;
    card.values.map(|value| (value + swarms).min(10))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Comparison {
    Win,
    Tie,
    Loss,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attack {
    /// The attack of the card that was just played.
    Opening,
    /// An attack by a card that was just captured.
    Combo,
}

/// One move, as it unfolds.
pub(super) struct Battle<'a> {
    position: &'a mut Position,
    mover: Side,
}

impl Battle<'_> {
    /// Plays a card of the side to move, and returns the cells of those that it turns.
    #[inline]
    pub(super) fn play(position: &mut Position, place: u8, cell: usize) -> u32 {
        let mover = position.turn();
        let deck = &mut position.decks[mover as usize];
        let mut card = deck.card(mover, place);
        *deck = deck.without(place);
        card.lower(take(&mut position.bombs[cell]));
        position.put(cell, mover, card);

        let mut battle = Battle { position, mover };
        match card.kind {
            Kind::Saboteur => battle.lay_bombs(cell),
            Kind::Siren => {
                DIRECTIONS.into_iter().for_each(|direction| battle.pull(cell, direction))
            }
            Kind::Titan => {
                DIRECTIONS.into_iter().for_each(|direction| battle.flip_neighbour(cell, direction))
            }
            _ => {}
        }
        let enemies = battle.position.owned[!mover as usize];
        battle.attack(cell, Attack::Opening);
        enemies ^ battle.position.owned[!mover as usize]
    }

    /// A Saboteur's effect: a bomb on each empty cell beside it.
    fn lay_bombs(&mut self, cell: usize) {
        for beside in DIRECTIONS.into_iter().filter_map(|direction| step(cell, direction)) {
            self.position.bombs[beside] += u8::from(self.position.cards[beside].is_none());
        }
    }

    /// A Siren's effect: the nearest card in `direction` moves next to it, and is weakened by the
    /// bombs that it crosses.
    fn pull(&mut self, cell: usize, direction: Direction) {
        let Some((from, to)) = self.in_sight(cell, direction).zip(step(cell, direction)) else {
            return;
        };
        let mut card = self.card(from);
        let owner = self.position.owner(from);
        let passed = ray(cell, direction).take_while(|&passed| passed != from);
        card.lower(passed.map(|passed| take(&mut self.position.bombs[passed])).sum());
        self.position.cards[from] = None;
        self.position.owned[owner as usize] ^= 1 << from;
        self.position.put(to, owner, card);
    }

    /// A Titan's effect: the neighbour's near and far values change places.
    fn flip_neighbour(&mut self, cell: usize, direction: Direction) {
        if let Some(card) =
            step(cell, direction).and_then(|beside| self.position.cards[beside].as_mut())
        {
            card.values.swap(direction, opposite(direction));
        }
    }

    fn attack(&mut self, cell: usize, attack: Attack) {
        let kind = self.card(cell).kind;
        // All are compared before anything is captured.
        let results = DIRECTIONS.map(|direction| {
            let target = if kind == Kind::Keeper {
                self.in_sight(cell, direction)
            } else {
                self.adjacent(cell, direction)
            }?;
            Some((target, self.compare(cell, target, direction)))
        });
        let ties =
            results.iter().flatten().filter(|(_, result)| *result == Comparison::Tie).count();
        // The Same rule: two ties or more in an opening attack capture too.
        let is_same = attack == Attack::Opening && ties >= 2;
        for (direction, result) in results.into_iter().enumerate() {
            match result.filter(|&(target, _)| self.position.owner(target) != self.mover) {
                Some((target, Comparison::Win)) => {
                    self.capture(cell, target, attack == Attack::Combo);
                    if kind == Kind::Lancer
                        && let Some(behind) = self.adjacent(target, direction)
                        && self.position.owner(behind) != self.mover
                        && self.compare(cell, behind, direction) == Comparison::Win
                    {
                        self.capture(cell, behind, attack == Attack::Combo);
                    }
                }
                Some((target, Comparison::Tie)) if is_same => self.capture(cell, target, true),
                _ => {}
            }
        }
    }

    fn capture(&mut self, attacker: usize, target: usize, starts_combo: bool) {
        self.position.owned = self.position.owned.map(|cells| cells ^ 1 << target);
        for cell in [attacker, target] {
            self.position.cards[cell]
                .iter_mut()
                .filter(|card| card.kind == Kind::Ravager)
                .for_each(Card::raise);
        }
        if starts_combo {
            self.attack(target, Attack::Combo);
        }
    }

    #[inline]
    fn compare(&self, attacker: usize, target: usize, direction: Direction) -> Comparison {
        let is_warding =
            self.card(target).kind == Kind::Warden && self.position.owner(target) != self.mover;
        let mut attack = self.strength(attacker, direction);
        let mut defence =
            (self.strength(target, opposite(direction)) + u8::from(is_warding)).min(10);
        if self.card(attacker).kind == Kind::Slayer {
            std::mem::swap(&mut attack, &mut defence);
        }
        if attack > defence || attack == 1 && defence == 10 {
            Comparison::Win
        } else if attack == defence {
            Comparison::Tie
        } else {
            Comparison::Loss
        }
    }

    #[inline]
    fn strength(&self, cell: usize, direction: Direction) -> u8 {
        strengths(self.position, self.card(cell), self.position.owner(cell), Some(cell))[direction]
    }

    #[inline]
    fn adjacent(&self, cell: usize, direction: Direction) -> Option<usize> {
        step(cell, direction).filter(|&cell| self.position.cards[cell].is_some())
    }

    /// The nearest card in `direction`, at any distance.
    fn in_sight(&self, cell: usize, direction: Direction) -> Option<usize> {
        ray(cell, direction).find(|&cell| self.position.cards[cell].is_some())
    }

    #[inline]
    fn card(&self, cell: usize) -> Card {
        self.position.cards[cell].expect("only cells with cards fight")
    }
}
