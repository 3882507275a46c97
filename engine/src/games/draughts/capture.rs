//! Captures: which pieces can begin one, and every route that it can take.
//!
//! The [`generator`](super::generator) first tries [`single_jumps`], which answers most positions
//! with a few shifts. The rest go to a depth-first search, which follows one piece from jump to
//! jump and reports a move where it can jump no further.
//!
//! For example, take a white man on c3 and black men on d4, d6 and f6. The man jumps d4 and lands
//! on e5. From there it can jump d6 or f6, so e5 ends no move, and the search follows both. That
//! gives two moves, c3:e5:c7 and c3:e5:g7. Jumped pieces stay on the board until the move ends, so
//! they cannot be jumped twice, and they block a flying king.

use std::cmp::Ordering;
use std::marker::PhantomData;

use smallvec::SmallVec;

use super::Variant;
use super::board::{Direction, Squares, each_square};
use super::position::{Move, Position};
use super::variant::Crowning;
use crate::rules::Side;

/// The captures of a position. Only composed problems have so many that this allocates.
pub(super) type Captures = SmallVec<[Move; 32]>;

/// A route has a start, and a landing for each victim. No victim stands on the edge, and a 10x10
/// board has 32 other squares.
const LONGEST_ROUTE: usize = 33;

/// The empty squares that a king reaches from `from`.
#[inline(always)]
pub(super) fn king_reach<V: Variant>(
    direction: Direction,
    from: Squares,
    empty: Squares,
) -> Squares {
    if V::LAWS.kings_fly { direction.slide(from, empty) } else { direction.step(from) & empty }
}

#[inline(always)]
fn man_may_capture<V: Variant>(direction: Direction, side: Side) -> bool {
    V::LAWS.men_capture_backwards || V::LAWS.board.forward(side).contains(&direction)
}

/// The pieces of the side to move that can capture.
#[inline(always)]
pub(super) fn capturers<V: Variant>(position: &Position) -> Squares {
    let board = V::LAWS.board;
    let empty = position.empty(board);
    let kings = position.own & position.kings;
    let mut capturers = 0;
    for direction in board.directions() {
        let victims = direction.back(empty) & position.enemy;
        capturers |= direction.back(victims)
            & if man_may_capture::<V>(direction, position.turn) { position.own } else { kings };
        if V::LAWS.kings_fly && kings != 0 {
            let approach = direction.reversed().slide(victims, empty);
            capturers |= direction.back(approach) & kings;
        }
    }
    capturers
}

/// The squares where men land, for each of the board's directions, if every capture is a single
/// jump by a man. All four are empty if nothing can capture.
///
/// `None` means that a search is needed: a king can capture, or a man might jump again.
#[inline(always)]
pub(super) fn single_jumps<V: Variant>(position: &Position) -> Option<[Squares; 4]> {
    let board = V::LAWS.board;
    let empty = position.empty(board);
    let men = position.own & !position.kings;
    let mut landings = [0; 4];
    // The squares from which a man could jump, whether or not one stands there.
    let mut jump_starts = 0;
    for (landings, direction) in landings.iter_mut().zip(board.directions()) {
        let from = direction.back(direction.back(empty) & position.enemy);
        let from = if man_may_capture::<V>(direction, position.turn) { from } else { 0 };
        *landings = direction.step(direction.step(from & men));
        jump_starts |= from;
    }
    if V::LAWS.crowning == Crowning::GoesOnAsKing {
        jump_starts |= board.far_row(position.turn);
    }
    let may_go_on = (landings[0] | landings[1] | landings[2] | landings[3]) & jump_starts != 0;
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

/// Calls `found` once for each route of each complete capture by `capturers`, nearer landings
/// first. It is given the move, and the bit number of each square on the route.
///
/// This ignores the rule that a capture must take the most pieces; [`collect`] applies it.
pub(super) fn routes<V: Variant>(
    position: &Position,
    capturers: Squares,
    found: impl FnMut(Move, &[u8]),
) {
    let board = V::LAWS.board;
    let mut search = CaptureSearch {
        from: 0,
        empty: 0,
        enemy: position.enemy,
        side: position.turn,
        route: [0; LONGEST_ROUTE],
        found,
        variant: PhantomData::<V>,
    };
    for from in each_square(capturers) {
        // The starting square counts as empty. Jumped pieces stay until the move ends.
        search.from = from;
        search.empty = position.empty(board) | from;
        if from & position.kings == 0 {
            search.man(from, 0, 0);
        } else {
            search.king(from, 0, 0);
        }
    }
}

/// The search for the captures of the piece that starts on `from`.
struct CaptureSearch<V, F> {
    from: Squares,
    empty: Squares,
    enemy: Squares,
    side: Side,
    /// The bit number of the square where the piece stood after each jump so far.
    route: [u8; LONGEST_ROUTE],
    found: F,
    variant: PhantomData<V>,
}

impl<V: Variant, F: FnMut(Move, &[u8])> CaptureSearch<V, F> {
    /// Follows every further jump of a man that has reached `at` in `jumps` jumps, and returns
    /// whether there was one.
    fn man(&mut self, at: Squares, captured: Squares, jumps: usize) -> bool {
        self.route[jumps] = at.trailing_zeros() as u8;
        let mut jumped = false;
        for direction in V::LAWS.board.directions() {
            let victim = direction.step(at) & self.enemy & !captured;
            let landing = direction.step(victim) & self.empty;
            if landing == 0 || !man_may_capture::<V>(direction, self.side) {
                continue;
            }
            jumped = true;
            let captured = captured | victim;
            let crown = landing & V::LAWS.board.far_row(self.side);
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

    /// As [`Self::man`], for a king. If it can capture again from some of the squares behind its
    /// victim, it must land on one of those.
    fn king(&mut self, at: Squares, captured: Squares, jumps: usize) -> bool {
        self.route[jumps] = at.trailing_zeros() as u8;
        let mut jumped = false;
        for direction in V::LAWS.board.directions() {
            let approach = if V::LAWS.kings_fly { direction.slide(at, self.empty) } else { 0 };
            let victim = direction.step(at | approach) & self.enemy & !captured;
            let landings = king_reach::<V>(direction, victim, self.empty);
            if landings == 0 {
                continue;
            }
            jumped = true;
            let captured = captured | victim;
            let mut landing = direction.step(victim);
            let mut went_on = false;
            while landing & landings != 0 {
                went_on |= self.king(landing, captured, jumps + 1);
                landing = direction.step(landing);
            }
            if !went_on {
                each_square(landings).for_each(|to| self.finish(to, captured, to, jumps + 1));
            }
        }
        jumped
    }

    /// Reports the capture that ends on `to`.
    #[inline(always)]
    fn finish(&mut self, to: Squares, captured: Squares, crown: Squares, jumps: usize) {
        self.route[jumps] = to.trailing_zeros() as u8;
        (self.found)(Move { from: self.from, to, captured, crown }, &self.route[..=jumps]);
    }
}
