//! What a column holds for one node, and the number that is stored for it.

use std::fmt;

use plytree_storage::codec::varint;
use plytree_storage::{ColumnType, Number};
use serde::{Serialize, Serializer};

/// A column's value for one node. It is serialised as a plain number or boolean, except that a count
/// is a decimal string.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell {
    /// Of a [`ColumnType::Integer`].
    Integer(i64),
    /// Of a [`ColumnType::Float`]. It is finite.
    Float(f64),
    /// Of a [`ColumnType::Boolean`].
    Boolean(bool),
    /// Of a [`ColumnType::Count`].
    Count(u128),
}

// No stored float is a NaN.
impl Eq for Cell {}

impl Cell {
    /// The nearest float. True is 1.
    pub fn to_f64(self) -> f64 {
        match self {
            Cell::Integer(integer) => integer as f64,
            Cell::Float(float) => float,
            Cell::Boolean(truth) => u8::from(truth).into(),
            Cell::Count(count) => count as f64,
        }
    }

    pub(crate) fn kind(self) -> ColumnType {
        match self {
            Cell::Integer(_) => ColumnType::Integer,
            Cell::Float(_) => ColumnType::Float,
            Cell::Boolean(_) => ColumnType::Boolean,
            Cell::Count(_) => ColumnType::Count,
        }
    }

    /// Whether a column of floats would keep all of it.
    pub(crate) fn is_exact_as_float(self) -> bool {
        !matches!(self, Cell::Integer(integer) if integer as f64 as i128 != integer.into())
    }

    /// Itself for a column of `kind`, which is its own or takes it in as a float.
    pub(crate) fn widened_to(self, kind: ColumnType) -> Cell {
        if kind == ColumnType::Float { Cell::Float(self.to_f64()) } else { self }
    }

    /// Never zero, which stands for no value. A float's bits are reversed, since those of a round one
    /// end in zeros.
    #[inline]
    pub(crate) fn encode(self) -> Number {
        match self {
            Cell::Integer(integer) => Number::from(varint::zigzag(0, integer.cast_unsigned())) + 1,
            // Adding zero turns -0 into 0.
            Cell::Float(float) => Number::from((float + 0.0).to_bits().reverse_bits()) + 1,
            Cell::Boolean(truth) => Number::from(truth) + 1,
            Cell::Count(count) => count,
        }
    }

    #[inline]
    pub(crate) fn decode(kind: ColumnType, number: Number) -> Option<Cell> {
        let bits = number.checked_sub(1)? as u64;
        Some(match kind {
            ColumnType::Integer => Cell::Integer(varint::unzigzag(0, bits).cast_signed()),
            ColumnType::Float => Cell::Float(f64::from_bits(bits.reverse_bits())),
            ColumnType::Boolean => Cell::Boolean(bits != 0),
            _ => Cell::Count(number),
        })
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Integer(integer) => integer.fmt(f),
            // A whole one keeps its point, and a huge one gets an exponent.
            Cell::Float(float) => write!(f, "{float:?}"),
            Cell::Boolean(truth) => truth.fmt(f),
            Cell::Count(count) => count.fmt(f),
        }
    }
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Cell::Integer(integer) => serializer.serialize_i64(integer),
            Cell::Float(float) => serializer.serialize_f64(float),
            Cell::Boolean(truth) => serializer.serialize_bool(truth),
            Cell::Count(count) => serializer.collect_str(&count),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_are_fixed() {
        for (cell, number) in [
            (Cell::Integer(0), 1),
            (Cell::Integer(-1), 2),
            (Cell::Integer(i64::MIN), 1 << 64),
            (Cell::Float(2.0), 3),
            (Cell::Float(-0.0), 1),
            (Cell::Boolean(false), 1),
            (Cell::Boolean(true), 2),
            (Cell::Count(1 << 100), 1 << 100),
        ] {
            assert_eq!(cell.encode(), number);
            assert_eq!(Cell::decode(cell.kind(), number), Some(cell));
            assert_eq!(Cell::decode(cell.kind(), 0), None);
        }
    }
}
