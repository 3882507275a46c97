use super::board::Board;
use crate::Side;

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
}

/// Russian draughts: men capture backwards, kings fly, any capture may be chosen, and a man
/// crowned in mid-capture goes on as a king.
#[derive(Clone, Copy, Debug)]
pub struct Russian;

impl Variant for Russian {}

impl sealed::Sealed for Russian {
    const LAWS: Laws = Laws { name: "russian", board: Board::new(8), starts: Side::White };
}
