//! The five kinds of draughts, each a constant table of the rules in which they differ.

use super::board::Board;
use super::draws::Condition::*;
use super::draws::DrawRule;
use super::square::Naming;
use crate::rules::Side;
use crate::rules::capabilities::Pdn;

/// A kind of draughts. Its rules are constants, so each kind compiles to its own generator, which
/// does not test them at run time.
pub trait Variant: sealed::Sealed + Copy + Send + Sync + 'static {}

pub(super) mod sealed {
    pub trait Sealed {
        const LAWS: super::Laws;
    }
}

/// The rule book of a [`Variant`].
#[derive(Clone, Copy, Debug)]
pub struct Laws {
    pub(super) name: &'static str,
    pub(super) board: Board,
    pub(super) starts: Side,
    pub(super) men_capture_backwards: bool,
    pub(super) kings_fly: bool,
    /// Whether a capture must take as many pieces as any could.
    pub(super) takes_most: bool,
    pub(super) crowning: Crowning,
    pub(super) naming: Naming,
    /// The draws by a count of moves.
    pub(super) draw_rules: &'static [DrawRule],
    pub(super) pdn: Pdn,
    /// The words, beside its name, by which a `Variant` tag may name it.
    pub(super) other_names: &'static [&'static str],
    /// What the Hub protocol calls it.
    pub(super) hub_variant: &'static str,
}

/// What becomes of a man that reaches the far row in mid-capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Crowning {
    /// It is crowned at once, and captures on as a king.
    GoesOnAsKing,
    /// It is crowned only if the move ends there. One that cannot capture backwards must stop.
    GoesOnAsMan,
}

const RUSSIAN: Laws = Laws {
    name: "russian",
    board: Board::new(8),
    starts: Side::White,
    men_capture_backwards: true,
    kings_fly: true,
    takes_most: false,
    crowning: Crowning::GoesOnAsKing,
    naming: Naming::Algebraic,
    draw_rules: &[
        DrawRule::after(15, KingMoves),
        DrawRule::after(15, ManyKings),
        DrawRule::after(5, LongDiagonal),
        DrawRule::after(5, TwoPieces),
        DrawRule::after(30, SameBalance { min_pieces: 4, max_pieces: 5 }),
        DrawRule::after(60, SameBalance { min_pieces: 6, max_pieces: 7 }),
    ],
    pdn: Pdn { capture_sign: ':', ..Pdn::new(25) },
    other_names: &["shashki", "русские", "шашки", "8x8", "64", "checkers", "draughts"],
    hub_variant: "russian",
};
const POOL: Laws = Laws {
    name: "pool",
    crowning: Crowning::GoesOnAsMan,
    draw_rules: &[DrawRule::after(13, ThreeKings)],
    pdn: Pdn { either_side_starts: true, game_type_details: ",W,8,8,A0,0", ..Pdn::new(23) },
    other_names: &["american", "8x8", "checkers", "draughts"],
    hub_variant: "pool",
    ..RUSSIAN
};
const BRAZILIAN: Laws = Laws {
    name: "brazilian",
    takes_most: true,
    draw_rules: RUSSIAN.draw_rules,
    pdn: Pdn::new(26),
    other_names: &["brasilian", "бразильские", "шашки", "8x8", "64", "checkers", "draughts"],
    hub_variant: "brazilian",
    ..POOL
};
const INTERNATIONAL: Laws = Laws {
    name: "international",
    board: Board::new(10),
    naming: Naming::Numeric,
    draw_rules: &[
        DrawRule::after(25, KingMoves),
        DrawRule::after(16, ThreePieces),
        DrawRule::after(5, LongDiagonalAlone),
        DrawRule::after(5, TwoPieces),
    ],
    pdn: Pdn { wins_score_two: true, ..Pdn::new(20) },
    other_names: &["polish", "международные", "шашки", "10x10", "100", "checkers", "draughts"],
    hub_variant: "normal",
    ..BRAZILIAN
};
const ENGLISH: Laws = Laws {
    name: "english",
    starts: Side::Black,
    men_capture_backwards: false,
    kings_fly: false,
    naming: Naming::Numeric,
    draw_rules: &[DrawRule::after(40, KingMoves)],
    pdn: Pdn { scores_black_first: true, ..Pdn::new(21) },
    other_names: &["american", "british", "8x8", "checkers", "draughts"],
    hub_variant: "english",
    ..POOL
};

macro_rules! variants {
    ($($(#[$doc:meta])* $name:ident = $laws:expr;)*) => {
    pub(super) const ALL: &[Laws] = &[$($laws),*];
    $(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Variant for $name {}

        impl sealed::Sealed for $name {
            const LAWS: Laws = $laws;
        }
    )*};
}

variants! {
    /// Men capture backwards, kings fly, any capture may be chosen, and a man crowned in
    /// mid-capture goes on as a king.
    Russian = RUSSIAN;
    /// As [`Russian`], but a man is crowned only where its move ends.
    Pool = POOL;
    /// As [`Pool`], but a capture must take the most pieces.
    Brazilian = BRAZILIAN;
    /// As [`Brazilian`], on a 10x10 board.
    International = INTERNATIONAL;
    /// Black starts, men capture only forwards, and kings step one square.
    English = ENGLISH;
}
