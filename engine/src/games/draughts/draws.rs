//! Draws by a count of moves. They depend on the history of a game, so they end games that are
//! played, and no line of a tree.

use super::board::{Board, Squares};
use super::position::Position;
use crate::rules::Side;

/// A game is drawn once `condition` has held for `moves` moves by each side.
#[derive(Clone, Copy, Debug)]
pub(super) struct DrawRule {
    moves: usize,
    condition: Condition,
}

impl DrawRule {
    pub(super) const fn after(moves: usize, condition: Condition) -> DrawRule {
        DrawRule { moves, condition }
    }
}

/// What must hold throughout the count. Where one side has a lone king, the other has a king too.
#[derive(Clone, Copy, Debug)]
pub(super) enum Condition {
    /// Only kings move, and nothing is captured.
    KingMoves,
    /// Both sides have kings, and no piece is captured or crowned.
    SameBalance { min_pieces: u32, max_pieces: u32 },
    /// At most two pieces against a lone king.
    TwoPieces,
    /// At most three pieces against a lone king.
    ThreePieces,
    /// Three kings and no man against a lone king.
    ThreeKings,
    /// Three kings or more against a lone king.
    ManyKings,
    /// Three pieces against a lone king that stands on the long diagonal.
    LongDiagonal,
    /// The same, while none of the three stands on it.
    LongDiagonalAlone,
}

impl Condition {
    fn text(self) -> &'static str {
        match self {
            Condition::KingMoves => "of kings alone, with no capture",
            Condition::SameBalance { .. } => "with no capture and no new king",
            Condition::TwoPieces => "of one or two pieces against a lone king",
            Condition::ThreePieces | Condition::ThreeKings => "of three pieces against a lone king",
            Condition::ManyKings => "of three or more kings against a lone king",
            Condition::LongDiagonal | Condition::LongDiagonalAlone => {
                "of three pieces against a lone king on the long diagonal"
            }
        }
    }

    /// Whether it holds in `earlier`, one position of the counted stretch that ends in `now`.
    fn holds(self, board: Board, earlier: &Position, now: &Position) -> bool {
        let all = |position: &Position| position.own | position.enemy;
        let balance =
            |position: &Position| (all(position).count_ones(), position.kings.count_ones());
        let long_diagonal: Squares = (0..board.size()).filter_map(|at| board.at(at, at)).sum();
        // `fits` is given the stronger side's pieces and kings, as counts, and the lone king's
        // square.
        let against_lone_king = |fits: &dyn Fn(u32, u32, Squares) -> bool| {
            Side::BOTH.into_iter().any(|side| {
                let lone = earlier.pieces(side);
                let strong = earlier.pieces(!side);
                let kings = (strong & earlier.kings).count_ones();
                lone.is_power_of_two()
                    && lone & earlier.kings != 0
                    && kings > 0
                    && fits(strong.count_ones(), kings, lone)
            })
        };
        match self {
            Condition::KingMoves => {
                balance(earlier) == balance(now)
                    && all(earlier) ^ earlier.kings == all(now) ^ now.kings
            }
            Condition::SameBalance { min_pieces, max_pieces } => {
                let have_kings = now.own & now.kings != 0 && now.enemy & now.kings != 0;
                have_kings
                    && (min_pieces..=max_pieces).contains(&balance(now).0)
                    && balance(earlier) == balance(now)
            }
            Condition::TwoPieces => against_lone_king(&|pieces, _, _| pieces <= 2),
            Condition::ThreePieces => against_lone_king(&|pieces, _, _| pieces <= 3),
            Condition::ThreeKings => {
                against_lone_king(&|pieces, kings, _| (pieces, kings) == (3, 3))
            }
            Condition::ManyKings => against_lone_king(&|_, kings, _| kings >= 3),
            Condition::LongDiagonal => {
                against_lone_king(&|pieces, _, lone| pieces == 3 && lone & long_diagonal != 0)
            }
            Condition::LongDiagonalAlone => against_lone_king(&|pieces, _, lone| {
                pieces == 3 && all(earlier) & long_diagonal == lone
            }),
        }
    }
}

/// The first of `rules` that draws a game with these positions, in words.
pub(super) fn reason(board: Board, rules: &[DrawRule], positions: &[Position]) -> Option<String> {
    let now = positions.last()?;
    rules.iter().find_map(|&DrawRule { moves, condition }| {
        let span = &positions[positions.len().checked_sub(2 * moves + 1)?..];
        span.iter()
            .all(|earlier| condition.holds(board, earlier, now))
            .then(|| format!("{moves} moves {}", condition.text()))
    })
}
