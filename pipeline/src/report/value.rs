//! A solved value, as every report shows it.

use plytree_engine::Value;
use serde::Serialize;

/// What a position is proved to be worth to the side to move. The default proves nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ValueReport {
    /// `win`, `loss` or `draw`, if one is proved.
    pub value: Option<&'static str>,
    /// For a win or a loss, the plies to the end.
    pub distance: Option<u32>,
    /// Whether a distance is exact, and not an upper bound.
    pub exact: bool,
}

impl ValueReport {
    /// The report of a value, or of the lack of one.
    pub fn new(value: Option<Value>, exact: bool) -> ValueReport {
        ValueReport {
            value: value.map(|value| value.outcome.name()),
            distance: value.and_then(|value| value.distance),
            exact,
        }
    }
}
