//! Reading the columns of a stored tree.

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

use plytree_pipeline::{Cell, ColumnType};

use crate::node::PLYTREE_NO_NODE;
use crate::pointers::{self, Array, non_null};
use crate::status::{Failure, PlytreeStatus, guard};
use crate::tree::PlytreeTree;

/// What a column's values are.
pub type PlytreeColumnType = u32;
/// `int64_t`.
pub const PLYTREE_INTEGER: PlytreeColumnType = 1;
/// `double`, and finite.
pub const PLYTREE_FLOAT: PlytreeColumnType = 2;
/// `uint8_t`: 0 or 1.
pub const PLYTREE_BOOLEAN: PlytreeColumnType = 3;
/// `PlytreeCount`, which only `plytree_count` stores.
pub const PLYTREE_COUNT: PlytreeColumnType = 4;

/// A count of 128 bits. It is a value.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PlytreeCount {
    /// Its low 64 bits.
    pub low: u64,
    /// Its high 64 bits.
    pub high: u64,
}

impl From<u128> for PlytreeCount {
    fn from(count: u128) -> PlytreeCount {
        PlytreeCount { low: count as u64, high: (count >> u64::BITS) as u64 }
    }
}

/// What a column holds for one node. It is a value.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PlytreeCell {
    /// 0 if the node has no value there. All the rest is then 0 too.
    pub has_value: c_int,
    /// The value of an integer or a boolean.
    pub integer: i64,
    /// The value of a float, or the nearest to that of any other type.
    pub number: f64,
    /// The value of a count.
    pub count: PlytreeCount,
}

impl From<Option<Cell>> for PlytreeCell {
    fn from(cell: Option<Cell>) -> PlytreeCell {
        let Some(cell) = cell else { return PlytreeCell::default() };
        let found = PlytreeCell { has_value: 1, number: cell.to_f64(), ..PlytreeCell::default() };
        match cell {
            Cell::Integer(integer) => PlytreeCell { integer, ..found },
            Cell::Boolean(truth) => PlytreeCell { integer: truth.into(), ..found },
            Cell::Count(count) => PlytreeCell { count: count.into(), ..found },
            _ => found,
        }
    }
}

/// The name and the type of a column, by its `place` from 0. `plytree_tree_stats` says how many there
/// are. `column_type` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_column(
    tree: Option<&PlytreeTree>,
    place: u32,
    column_type: Option<&mut MaybeUninit<PlytreeColumnType>>,
    text: *mut c_char,
    size: usize,
    length: Option<&mut MaybeUninit<usize>>,
) -> PlytreeStatus {
    guard(|| {
        let column = non_null(tree, "tree")?.tree.columns().into_iter().nth(place as usize);
        let column = column.ok_or_else(|| {
            Failure::new(
                PlytreeStatus::PlytreeOutOfRange,
                format!("the tree has no column {place}"),
            )
        })?;
        // SAFETY: it has room for `size` bytes, or is null.
        unsafe { Array::new(text, size, "text") }?.print(column.name, length)?;
        column_type.map(|out| {
            out.write(match column.kind {
                ColumnType::Integer => PLYTREE_INTEGER,
                ColumnType::Float => PLYTREE_FLOAT,
                ColumnType::Boolean => PLYTREE_BOOLEAN,
                _ => PLYTREE_COUNT,
            })
        });
        Ok(())
    })
}

/// Fills `cells` with what the column of this `name` holds for each of `count` `ids`.
/// `PLYTREE_NO_NODE` has no value. A page that is in the cache is read without a lock.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn plytree_tree_cells(
    tree: Option<&PlytreeTree>,
    name: *const c_char,
    ids: *const u64,
    count: usize,
    cells: *mut PlytreeCell,
) -> PlytreeStatus {
    guard(|| {
        let tree = &non_null(tree, "tree")?.tree;
        // SAFETY: it is a C string or null.
        let name = unsafe { pointers::text(name, "name") }?;
        // SAFETY: it has `count` ids, or is null.
        let ids = unsafe { pointers::slice(ids, count, "ids") }?;
        // SAFETY: it has room for `count` cells, or is null.
        let out = unsafe { Array::new(cells, count, "cells") }?;
        let cell = |&id: &u64| if id == PLYTREE_NO_NODE { Ok(None) } else { tree.cell(name, id) };
        let found = ids.iter().map(cell).collect::<Result<Vec<_>, _>>()?;
        out.fill(found.into_iter().map(PlytreeCell::from)).map(drop)
    })
}
