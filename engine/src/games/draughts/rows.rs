//! The legal moves of a whole row at once.
//!
//! The positions of a row share the turn, the kings and White's pieces, and differ in Black's. So
//! "is this square empty?" has a set of positions for its answer. The rules are those of
//! [`generator`](super::generator) and [`capture`](super::capture), with such a set where those have a
//! bool: each step of a move narrows `who`, the positions that have come so far.

use std::fmt;
use std::marker::PhantomData;

use plytree_cpu::vectorised;

use super::Variant;
use super::board::{Direction, Squares, each_square};
use super::position::{self, Move};
use super::position_set::{Occupancy, PositionSet};
use super::variant::Crowning;
use crate::rules::Side;
use crate::rules::rows::{KeyChange, MAX_ROW_PIECE, RowMoves, RowRules};

/// The [`RowRules`] of a variant. A tail is Black's pieces.
pub(super) struct Rows<V>(pub(super) PhantomData<V>);

impl<V: Variant> Rows<V> {
    /// The bits from one field of a key to the next: Black, White, and the kings under the turn.
    const FIELD_BITS: u32 =
        if position::key_words(V::LAWS.board) == 2 { V::LAWS.board.bits() } else { 64 };
    /// The bit of a head that is set on Black's turn.
    const TURN: u128 = 1 << (Self::FIELD_BITS + V::LAWS.board.bits());
}

impl<V: Variant> fmt::Debug for Rows<V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rows({})", V::LAWS.name)
    }
}

impl<V: Variant> RowRules for Rows<V> {
    fn tail_span(&self) -> u32 {
        Self::FIELD_BITS
    }

    fn tail_bits(&self) -> u32 {
        V::LAWS.board.bits()
    }

    fn head_after_tail_move(&self, head: u128) -> u128 {
        head ^ Self::TURN
    }

    fn expand(&self, head: u128, tails: &[u64], moves: &mut RowMoves) {
        moves.clear(tails.len());
        vectorised(
            #[inline(always)]
            || match tails.len() {
                ..=64 => expand::<V, 1>(head, tails, moves),
                65..=256 => expand::<V, 4>(head, tails, moves),
                257..=MAX_ROW_PIECE => expand::<V, { MAX_ROW_PIECE / 64 }>(head, tails, moves),
                _ => panic!("a piece of a row has at most {MAX_ROW_PIECE} tails"),
            },
        );
    }
}

#[inline(always)]
fn expand<V: Variant, const N: usize>(head: u128, tails: &[u64], moves: &mut RowMoves) {
    let board = V::LAWS.board;
    let mut black = Occupancy::<N>::EMPTY;
    black.fill(tails);
    let white = head as u64 & board.squares;
    let sometimes_black = tails.iter().fold(0, |some, tail| some | tail);
    let always_black = tails.iter().fold(board.squares, |all, tail| all & tail);
    let turn = if head & Rows::<V>::TURN == 0 { Side::White } else { Side::Black };
    let mut row = Row::<V, N> {
        turn,
        white,
        kings: (head >> Rows::<V>::FIELD_BITS) as u64 & board.squares,
        black: &black,
        own: if turn == Side::White { white } else { sometimes_black },
        enemy: if turn == Side::White { sometimes_black } else { white },
        empty: board.squares & !(white | always_black),
        from: 0,
        moves,
        variant: PhantomData,
    };
    // Capture is compulsory.
    let all = PositionSet::first(tails.len());
    let quiet = all - row.captures(all);
    if !quiet.is_empty() {
        row.steps_of_men(quiet);
        row.steps_of_kings(quiet);
    }
}

struct Row<'a, V, const N: usize> {
    turn: Side,
    white: Squares,
    kings: Squares,
    black: &'a Occupancy<N>,
    /// The squares that are so in some position at least. They spare most questions to `black`.
    own: Squares,
    enemy: Squares,
    empty: Squares,
    /// Where the capture in hand began. That square counts as empty, while jumped pieces stay.
    from: Squares,
    moves: &'a mut RowMoves,
    variant: PhantomData<V>,
}

impl<V: Variant, const N: usize> Row<'_, V, N> {
    /// Those of `who` in which `side` stands on `square`, where it does in some.
    #[inline(always)]
    fn standing(&self, side: Side, square: Squares, who: PositionSet<N>) -> PositionSet<N> {
        if side == Side::White { who } else { who & self.black.on(square) }
    }

    /// Those of `who` in which `square` is on the board and empty, unless there are none.
    #[inline(always)]
    fn vacant(&self, square: Squares, who: PositionSet<N>) -> Option<PositionSet<N>> {
        if square & (self.empty | self.from) == 0 {
            return None;
        }
        let who = if square == self.from { who } else { who - self.black.on(square) };
        (!who.is_empty()).then_some(who)
    }

    /// Visits each square that a king reaches from `start`, with those of `who` in which it does.
    #[inline(always)]
    fn king_reach(
        &mut self,
        way: Direction,
        start: Squares,
        mut who: PositionSet<N>,
        mut visit: impl FnMut(&mut Self, Squares, PositionSet<N>),
    ) {
        let mut square = way.step(start);
        while let Some(arrived) = self.vacant(square, who) {
            visit(self, square, arrived);
            if !V::LAWS.kings_fly {
                break;
            }
            who = arrived;
            square = way.step(square);
        }
    }

    /// A man steps one square forward, and is crowned on the far row.
    #[inline(always)]
    fn steps_of_men(&mut self, who: PositionSet<N>) {
        let board = V::LAWS.board;
        for way in board.forward(self.turn) {
            for to in each_square(way.step(self.own & !self.kings) & self.empty) {
                let from = way.back(to);
                if let Some(who) = self.vacant(to, self.standing(self.turn, from, who)) {
                    self.add(
                        Move { from, to, captured: 0, crown: to & board.far_row(self.turn) },
                        who,
                    );
                }
            }
        }
    }

    /// A king moves in any direction, and any distance if kings fly.
    #[inline(always)]
    fn steps_of_kings(&mut self, who: PositionSet<N>) {
        for from in each_square(self.own & self.kings) {
            for way in V::LAWS.board.directions() {
                self.king_reach(
                    way,
                    from,
                    who,
                    #[inline(always)]
                    |row, to, who| {
                        row.add(Move { from, to, captured: 0, crown: to }, who);
                    },
                );
            }
        }
    }

    /// Lists the captures of `who`, and returns those that have one.
    #[inline(always)]
    fn captures(&mut self, who: PositionSet<N>) -> PositionSet<N> {
        let launches = |way: Direction| way.back(way.back(self.empty) & self.enemy);
        let may_jump =
            V::LAWS.board.directions().into_iter().fold(0, |all, way| all | launches(way));
        let mut capturing = PositionSet::NONE;
        for from in each_square(self.own & (may_jump | self.kings)) {
            self.from = from;
            let who = self.standing(self.turn, from, who);
            capturing |= if from & self.kings == 0 {
                self.man(from, 0, &who)
            } else {
                self.king(from, 0, &who)
            };
        }
        self.from = 0;
        if V::LAWS.takes_most && !capturing.is_empty() {
            self.moves.keep_highest_priority();
        }
        capturing
    }

    /// Follows every jump of a man that stands `at`. Returns those of `who` in which it has one.
    fn man(&mut self, at: Squares, captured: Squares, who: &PositionSet<N>) -> PositionSet<N> {
        vectorised(
            #[inline(always)]
            || {
                let board = V::LAWS.board;
                let mut jumped = PositionSet::NONE;
                for way in board.directions() {
                    let victim = way.step(at) & self.enemy & !captured;
                    let to = way.step(victim);
                    let may_capture =
                        V::LAWS.men_capture_backwards || board.forward(self.turn).contains(&way);
                    if !may_capture || to & (self.empty | self.from) == 0 {
                        continue;
                    }
                    let Some(who) = self.vacant(to, self.standing(!self.turn, victim, *who)) else {
                        continue;
                    };
                    jumped |= who;
                    let captured = captured | victim;
                    let crown = to & board.far_row(self.turn);
                    let went_on = if crown == 0 || V::LAWS.crowning == Crowning::GoesOnAsMan {
                        self.man(to, captured, &who)
                    } else {
                        self.king(to, captured, &who)
                    };
                    self.add(Move { from: self.from, to, captured, crown }, who - went_on);
                }
                jumped
            },
        )
    }

    /// The same for a king, which may have a run-up if kings fly.
    fn king(&mut self, at: Squares, captured: Squares, who: &PositionSet<N>) -> PositionSet<N> {
        vectorised(
            #[inline(always)]
            || {
                let mut jumped = PositionSet::NONE;
                for way in V::LAWS.board.directions() {
                    let mut square = way.step(at);
                    let mut approaching = Some(*who);
                    while let Some(who) = approaching {
                        if square & self.enemy & !captured != 0 {
                            let who = self.standing(!self.turn, square, who);
                            jumped |= self.jump_of_king(way, square, captured | square, who);
                        }
                        approaching = self.vacant(square, who).filter(|_| V::LAWS.kings_fly);
                        square = way.step(square);
                    }
                }
                jumped
            },
        )
    }

    /// A king jumps `victim`, and must land where it can capture again, if it can. Returns those of
    /// `who` in which it can land at all.
    #[inline(always)]
    fn jump_of_king(
        &mut self,
        way: Direction,
        victim: Squares,
        captured: Squares,
        who: PositionSet<N>,
    ) -> PositionSet<N> {
        let mut landed = PositionSet::NONE;
        let mut went_on = PositionSet::NONE;
        self.king_reach(
            way,
            victim,
            who,
            #[inline(always)]
            |row, to, who| {
                landed |= who;
                went_on |= row.king(to, captured, &who);
            },
        );
        self.king_reach(
            way,
            victim,
            landed - went_on,
            #[inline(always)]
            |row, to, who| {
                row.add(Move { from: row.from, to, captured, crown: to }, who);
            },
        );
        landed
    }

    /// Lists `mv` for `who`, if that is anyone. Its priority is how many pieces it takes.
    #[inline(always)]
    fn add(&mut self, mv: Move, who: PositionSet<N>) {
        if who.is_empty() {
            return;
        }
        let kings = self.kings & !(mv.from | mv.captured) | mv.crown;
        let head = |white: Squares| u128::from(kings) << Rows::<V>::FIELD_BITS | u128::from(white);
        let change = match self.turn {
            Side::White => KeyChange {
                new_head: Rows::<V>::TURN | head(self.white ^ mv.from ^ mv.to),
                cleared: mv.captured,
                set: 0,
            },
            Side::Black => KeyChange {
                new_head: head(self.white ^ mv.captured),
                cleared: mv.from & !mv.to,
                set: mv.to & !mv.from,
            },
        };
        // Only a capture of several pieces can have two routes to the same position.
        match mv.captured.count_ones() {
            victims @ 0..=1 => self.moves.push(change, victims, &who.0),
            victims => self.moves.unite(change, victims, &who.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::super::{Brazilian, Draughts, English, International, Pool, Position, Russian};
    use super::*;
    use crate::rules::Game;

    /// Compares the moves of random rows with those of each position on its own.
    fn check<V: Variant>(variant: V) {
        let game = Draughts(variant);
        let board = V::LAWS.board;
        let mut random = fastrand::Rng::with_seed(1);
        let mut moves = RowMoves::default();
        let head_of = |position: &Position| {
            let turn = if position.turn == Side::Black { Rows::<V>::TURN } else { 0 };
            turn | u128::from(position.kings) << Rows::<V>::FIELD_BITS
                | u128::from(position.pieces(Side::White))
        };
        for length in [1, 2, 12, 13, 64, 65, 256, 257, MAX_ROW_PIECE].into_iter().cycle().take(270)
        {
            let turn = Side::BOTH[random.usize(..2)];
            let [white_share, black_share, king_share] = [(); 3].map(|()| random.u32(1..45));
            let mut some = |squares, percent| {
                each_square(squares).filter(|_| random.u32(..100) < percent).sum::<Squares>()
            };
            let white = some(board.squares, white_share);
            let black_kings = some(board.squares & !white, king_share / 8);
            let kings = black_kings | some(white, king_share) | white & board.far_row(Side::White);
            let free = board.squares & !white & !board.far_row(Side::Black);
            let tails = Vec::from_iter(BTreeSet::from_iter(
                (0..length).map(|_| black_kings | some(free, black_share)),
            ));

            let mut expected = BTreeSet::new();
            for (place, &tail) in tails.iter().enumerate() {
                let position = Position::new(white, tail, kings, turn);
                let note = |mv| {
                    let child = position.after(&mv);
                    expected.insert((place, head_of(&child), child.pieces(Side::Black)));
                };
                game.moves(&position, note).unwrap();
            }
            Rows::<V>(PhantomData).expand(
                head_of(&Position::new(white, 0, kings, turn)),
                &tails,
                &mut moves,
            );
            let mut found = Vec::new();
            for mv in moves.iter() {
                let places = (0..tails.len())
                    .filter(|place| mv.parents[place / 64] >> (place % 64) & 1 == 1);
                let children = Vec::from_iter(
                    places.map(|place| (place, mv.head, tails[place] ^ mv.tail_change)),
                );
                assert!(!children.is_empty() && children.is_sorted_by_key(|child| child.2));
                found.extend(children);
            }
            found.sort_unstable();
            assert!(
                found.iter().eq(&expected),
                "{}: White {white:x}, kings {kings:x}",
                V::LAWS.name
            );
        }
    }

    #[test]
    fn a_row_has_the_moves_of_its_positions() {
        check(Russian);
        check(Pool);
        check(Brazilian);
        check(International);
        check(English);
    }
}
