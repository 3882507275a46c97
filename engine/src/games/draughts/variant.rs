use super::board::Board;
use super::draws::Count::{self, *};
use super::square::Naming;
use crate::rules::Side;
use crate::rules::capabilities::Pdn;

/// What sets one kind of draughts apart. They are constants, so each kind compiles to its own
/// generator with no test for them left in it.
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
    /// What draws a game, after so many moves by each side.
    pub(super) counts: &'static [(usize, Count)],
    pub(super) pdn: Pdn,
    /// What the Hub protocol calls it.
    pub(super) hub_variant: &'static str,
}

/// What becomes of a man that reaches the far row in mid-capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Crowning {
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
    counts: &[
        (15, KingMoves),
        (15, ManyKings),
        (5, LongDiagonal),
        (5, TwoPieces),
        (30, SameBalance(4, 5)),
        (60, SameBalance(6, 7)),
    ],
    pdn: Pdn::new(25),
    hub_variant: "russian",
};
const POOL: Laws = Laws {
    name: "pool",
    crowning: Crowning::GoesOnAsMan,
    counts: &[(13, ThreeKings)],
    pdn: Pdn { either_side_starts: true, ..Pdn::new(23) },
    hub_variant: "pool",
    ..RUSSIAN
};
const BRAZILIAN: Laws = Laws {
    name: "brazilian",
    takes_most: true,
    counts: RUSSIAN.counts,
    pdn: Pdn::new(26),
    hub_variant: "brazilian",
    ..POOL
};
const INTERNATIONAL: Laws = Laws {
    name: "international",
    board: Board::new(10),
    naming: Naming::Numeric,
    counts: &[(25, KingMoves), (16, ThreePieces), (5, TwoPieces)],
    pdn: Pdn::new(20),
    hub_variant: "normal",
    ..BRAZILIAN
};
const ENGLISH: Laws = Laws {
    name: "english",
    starts: Side::Black,
    men_capture_backwards: false,
    kings_fly: false,
    naming: Naming::Numeric,
    counts: &[(40, KingMoves)],
    pdn: Pdn { scores_black_first: true, ..Pdn::new(21) },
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
