//! Captures: who can begin one, and every route that it can take.

use std::cmp::Ordering;
use std::marker::PhantomData;

use smallvec::SmallVec;

use super::Variant;
use super::board::{Direction, Squares, each};
use super::position::{Move, Position};
use super::variant::Crowning;
use crate::rules::Side;

/// Only composed problems have more captures than fit without allocating.
pub(super) type Captures = SmallVec<[Move; 32]>;

/// A victim stands off the edge, and a 10x10 board has 32 such squares.
const LONGEST_ROUTE: usize = 33;

/// The empty squares that a king reaches from `from`.
#[inline(always)]
pub(super) fn king_reach<V: Variant>(way: Direction, from: Squares, empty: Squares) -> Squares {
    if V::LAWS.kings_fly { way.slide(from, empty) } else { way.step(from) & empty }
}

#[inline(always)]
fn man_may_capture<V: Variant>(way: Direction, side: Side) -> bool {
    V::LAWS.men_capture_backwards || V::LAWS.board.forward(side).contains(&way)
}

/// The pieces of the side to move that can capture.
#[inline(always)]
pub(super) fn capturers<V: Variant>(position: &Position) -> Squares {
    let board = V::LAWS.board;
    let (empty, kings) = (position.empty(board), position.own & position.kings);
    let mut capturers = 0;
    for way in board.directions() {
        let victims = way.back(empty) & position.enemy;
        capturers |= way.back(victims)
            & if man_may_capture::<V>(way, position.turn) { position.own } else { kings };
        if V::LAWS.kings_fly && kings != 0 {
            let run_up = way.reversed().slide(victims, empty);
            capturers |= way.back(run_up) & kings;
        }
    }
    capturers
}

/// Where men land in each of the board's directions, if every capture is one jump by a man. Most
/// positions are so simple, and need no search.
#[inline(always)]
pub(super) fn single_jumps<V: Variant>(position: &Position) -> Option<[Squares; 4]> {
    let board = V::LAWS.board;
    let (empty, men) = (position.empty(board), position.own & !position.kings);
    let (mut landings, mut launches) = ([0; 4], 0);
    for (landings, way) in landings.iter_mut().zip(board.directions()) {
        let from = way.back(way.back(empty) & position.enemy);
        let from = if man_may_capture::<V>(way, position.turn) { from } else { 0 };
        (*landings, launches) = (way.step(way.step(from & men)), launches | from);
    }
    if V::LAWS.crowning == Crowning::GoesOnAsKing {
        launches |= board.far_row(position.turn);
    }
    let may_go_on = (landings[0] | landings[1] | landings[2] | landings[3]) & launches != 0;
    let kings = position.own & position.kings;
    (!may_go_on && (kings == 0 || capturers::<V>(position) & kings == 0)).then_some(landings)
}

/// Fills `captures` with the legal captures, each once.
#[inline(never)]
pub(super) fn collect<V: Variant>(position: &Position, captures: &mut Captures) {
    routes::<V>(position, capturers::<V>(position), |mv, _| {
        if V::LAWS.takes_most
            && let Some(best) = captures.first()
        {
            match mv.captured.count_ones().cmp(&best.captured.count_ones()) {
                Ordering::Less => return,
                Ordering::Equal => {}
                Ordering::Greater => captures.clear(),
            }
        }
        if !captures.contains(&mv) {
            captures.push(mv);
        }
    });
}

/// Calls `found` with every complete capture by `capturers` and the bit numbers of the squares
/// that it stands on, once for each route. Nearer landings come first. Where a capture must take
/// the most pieces, not all of them are legal.
pub(super) fn routes<V: Variant>(
    position: &Position,
    capturers: Squares,
    found: impl FnMut(Move, &[u8]),
) {
    let board = V::LAWS.board;
    let mut search = Search {
        from: 0,
        empty: 0,
        enemy: position.enemy,
        side: position.turn,
        route: [0; LONGEST_ROUTE],
        found,
        variant: PhantomData::<V>,
    };
    for from in each(capturers) {
        // The starting square counts as empty. Jumped pieces stay until the move ends.
        (search.from, search.empty) = (from, position.empty(board) | from);
        if from & position.kings == 0 {
            search.man(from, 0, 0);
        } else {
            search.king(from, 0, 0);
        }
    }
}

struct Search<V, F> {
    from: Squares,
    empty: Squares,
    enemy: Squares,
    side: Side,
    route: [u8; LONGEST_ROUTE],
    found: F,
    variant: PhantomData<V>,
}

impl<V: Variant, F: FnMut(Move, &[u8])> Search<V, F> {
    /// Follows every jump of a man that stands `at` after `jumps` of them. Returns whether it
    /// had one.
    fn man(&mut self, at: Squares, captured: Squares, jumps: usize) -> bool {
        self.route[jumps] = at.trailing_zeros() as u8;
        let mut jumped = false;
        for way in V::LAWS.board.directions() {
            let victim = way.step(at) & self.enemy & !captured;
            let landing = way.step(victim) & self.empty;
            if landing == 0 || !man_may_capture::<V>(way, self.side) {
                continue;
            }
            jumped = true;
            let (captured, crown) = (captured | victim, landing & V::LAWS.board.far_row(self.side));
            let went_on = if crown == 0 || V::LAWS.crowning == Crowning::GoesOnAsMan {
                self.man(landing, captured, jumps + 1)
            } else {
                self.king(landing, captured, jumps + 1)
            };
            if !went_on {
                self.finish(landing, captured, crown, jumps + 1);
            }
        }
        jumped
    }

    /// The same for a king, which must land where it can capture again, if it can.
    fn king(&mut self, at: Squares, captured: Squares, jumps: usize) -> bool {
        self.route[jumps] = at.trailing_zeros() as u8;
        let mut jumped = false;
        for way in V::LAWS.board.directions() {
            let run_up = if V::LAWS.kings_fly { way.slide(at, self.empty) } else { 0 };
            let victim = way.step(at | run_up) & self.enemy & !captured;
            let landings = king_reach::<V>(way, victim, self.empty);
            if landings == 0 {
                continue;
            }
            jumped = true;
            let captured = captured | victim;
            let (mut landing, mut went_on) = (way.step(victim), false);
            while landing & landings != 0 {
                went_on |= self.king(landing, captured, jumps + 1);
                landing = way.step(landing);
            }
            if !went_on {
                each(landings).for_each(|to| self.finish(to, captured, to, jumps + 1));
            }
        }
        jumped
    }

    #[inline(always)]
    fn finish(&mut self, to: Squares, captured: Squares, crown: Squares, jumps: usize) {
        self.route[jumps] = to.trailing_zeros() as u8;
        (self.found)(Move { from: self.from, to, captured, crown }, &self.route[..=jumps]);
    }
}
