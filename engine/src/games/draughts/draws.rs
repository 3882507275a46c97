//! Draws by a count of moves.

use super::board::{Board, Squares};
use super::position::Position;
use crate::rules::Side;

/// What must have held throughout.
#[derive(Clone, Copy, Debug)]
pub(super) enum Count {
    KingMoves,
    /// Both sides have kings, there are this few to this many pieces, and none is taken or crowned.
    SameBalance(u32, u32),
    // The rest are against a lone king, and the stronger side has a king too.
    TwoPieces,
    ThreePieces,
    ThreeKings,
    ManyKings,
    LongDiagonal,
}

impl Count {
    fn text(self) -> &'static str {
        match self {
            Count::KingMoves => "of kings alone, with no capture",
            Count::SameBalance(..) => "with no capture and no new king",
            Count::TwoPieces => "of one or two pieces against a lone king",
            Count::ThreePieces | Count::ThreeKings => "of three pieces against a lone king",
            Count::ManyKings => "of three or more kings against a lone king",
            Count::LongDiagonal => "of three pieces against a lone king on the long diagonal",
        }
    }

    fn holds(self, board: Board, then: &Position, now: &Position) -> bool {
        let all = |position: &Position| position.own | position.enemy;
        let balance =
            |position: &Position| (all(position).count_ones(), position.kings.count_ones());
        let against_lone_king = |fits: &dyn Fn(u32, u32, Squares) -> bool| {
            Side::BOTH.into_iter().any(|side| {
                let (lone, strong) = (then.pieces(side), then.pieces(!side));
                let kings = (strong & then.kings).count_ones();
                lone.is_power_of_two()
                    && lone & then.kings != 0
                    && kings > 0
                    && fits(strong.count_ones(), kings, lone)
            })
        };
        match self {
            Count::KingMoves => {
                balance(then) == balance(now) && all(then) ^ then.kings == all(now) ^ now.kings
            }
            Count::SameBalance(least, most) => {
                let have_kings = now.own & now.kings != 0 && now.enemy & now.kings != 0;
                have_kings
                    && (least..=most).contains(&balance(now).0)
                    && balance(then) == balance(now)
            }
            Count::TwoPieces => against_lone_king(&|pieces, _, _| pieces <= 2),
            Count::ThreePieces => against_lone_king(&|pieces, _, _| pieces <= 3),
            Count::ThreeKings => against_lone_king(&|pieces, kings, _| (pieces, kings) == (3, 3)),
            Count::ManyKings => against_lone_king(&|_, kings, _| kings >= 3),
            Count::LongDiagonal => against_lone_king(&|pieces, _, lone| {
                let (file, rank) = board.file_and_rank(lone);
                pieces == 3 && file == rank
            }),
        }
    }
}

/// The first of `counts` that has run out in a game with these positions.
pub(super) fn by_count(
    board: Board,
    counts: &[(usize, Count)],
    positions: &[Position],
) -> Option<String> {
    let now = positions.last()?;
    counts.iter().find_map(|&(moves, count)| {
        let span = &positions[positions.len().checked_sub(2 * moves + 1)?..];
        span.iter()
            .all(|then| count.holds(board, then, now))
            .then(|| format!("{moves} moves {}", count.text()))
    })
}
