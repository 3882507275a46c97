//! The columns that a game adds to exported tables. [`Game::measure`](super::Game::measure) fills
//! them.

/// What a game adds to its exported tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Columns {
    /// The names of the nodes' small numbers, such as counts of pieces.
    pub counts: &'static [&'static str],
    /// The names of the nodes' sets of squares, of 64 bits each.
    pub bitboards: &'static [&'static str],
    /// Whether edges say how many pieces their move takes.
    pub captures: bool,
}

impl Columns {
    /// Columns of nodes alone.
    pub const fn new(
        counts: &'static [&'static str],
        bitboards: &'static [&'static str],
    ) -> Columns {
        Columns { counts, bitboards, captures: false }
    }

    /// These, and `captures` for edges.
    pub const fn with_captures(self) -> Columns {
        Columns { captures: true, ..self }
    }
}
