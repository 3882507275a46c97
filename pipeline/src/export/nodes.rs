//! Rows of the node table. A task reads the keys of its nodes, and computes only the chosen
//! columns.

use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{
    ArrayRef, BooleanArray, Decimal128Array, FixedSizeListArray, Float64Array, Int8Array,
    Int32Array, Int64Array, RecordBatch, StringArray,
};
use arrow_schema::DataType;
use plytree_engine::{Outcome, Side, Value};
use plytree_storage::ColumnType;

use super::best_moves::best_moves;
use super::schema::{COUNT_DIGITS, NodeColumn, item};
use super::source::Source;
use crate::job::{Error, Orbit, Result};
use crate::tree::{Cell, StoredColumn};

/// The rows of `ids`, which ascend in one level.
pub(super) fn batch(source: &Source, ids: &[u64]) -> Result<RecordBatch> {
    let Source { view, rules, layouts, .. } = source;
    let level = source.level_of(ids[0]);
    let rows = ids.len();
    let columns = &layouts.nodes.columns;
    let all_keys = view.keys_of(level, ids)?;
    let keys = || all_keys.chunks_exact(view.store.key_words());

    let mut move_counts = Vec::new();
    let mut measures = Vec::new();
    if columns.iter().any(|column| matches!(column, NodeColumn::MoveCount | NodeColumn::Outcome)) {
        move_counts = keys().map(|key| rules.count_lines(key, 1)).collect::<Result<_, _>>()?;
    }
    if columns.iter().any(|column| matches!(column, NodeColumn::Count(_) | NodeColumn::Bitboard(_)))
    {
        keys().for_each(|key| rules.measure(key, &mut measures));
    }
    let needs_values =
        columns.iter().any(|column| matches!(column, NodeColumn::Value | NodeColumn::Distance));
    let values = view.values(if needs_values { ids } else { &[] })?;
    let measured = |place: usize| measures[place..].iter().copied().step_by(measures.len() / rows);

    let array = |column: &NodeColumn| -> Result<ArrayRef> {
        Ok(match *column {
            NodeColumn::Id => int64(ids.iter().copied()),
            NodeColumn::Depth => Arc::new(Int32Array::from_value(level.depth() as i32, rows)),
            NodeColumn::Parent => match view.parents_of(level, ids)? {
                Some(parents) => int64(parents),
                None => Arc::new(Int64Array::new_null(rows)),
            },
            NodeColumn::Position => {
                let mut text = rules.position_text(keys().next().unwrap_or_default());
                let mut texts = StringBuilder::with_capacity(rows, rows * (text.len() + 8));
                for key in keys() {
                    text.clear();
                    rules.write_position(key, &mut text);
                    texts.append_value(&text);
                }
                Arc::new(texts.finish())
            }
            NodeColumn::ToMove => {
                let names = Side::BOTH.map(|side| rules.side_name(side).to_lowercase());
                Arc::new(StringArray::from_iter_values(
                    keys().map(|key| &names[rules.to_move(key) as usize]),
                ))
            }
            NodeColumn::Outcome => {
                let outcome =
                    |(key, &moves)| if moves == 0 { rules.outcome(key) } else { Ok(None) };
                outcomes(keys().zip(&move_counts).map(outcome).collect::<Result<Vec<_>, _>>()?)
            }
            NodeColumn::MoveCount => int32(move_counts.iter().copied()),
            NodeColumn::Expanded => {
                Arc::new(BooleanArray::from(vec![view.is_expanded(level.depth()); rows]))
            }
            NodeColumn::Images => {
                let images = keys().map(|key| Orbit::of(&**rules, key).map(Orbit::images));
                int32(images.collect::<Result<Vec<_>>>()?)
            }
            NodeColumn::Count(place) => int32(measured(place)),
            NodeColumn::Bitboard(place) => int64(measured(place)),
            NodeColumn::Value => results(&values),
            NodeColumn::Distance => distances(&values),
            NodeColumn::Board(layout) => {
                let size = layout.rows * layout.columns;
                let mut squares = Vec::with_capacity(rows * size);
                keys().try_for_each(|key| layout.write(&**rules, key, &mut squares))?;
                let squares = Arc::new(Int8Array::from(squares));
                Arc::new(FixedSizeListArray::new(item(DataType::Int8), size as i32, squares, None))
            }
            NodeColumn::BestMoves => best_moves(source, level.depth(), ids, &all_keys)?,
            NodeColumn::Stored(place) => {
                let column =
                    StoredColumn::all(&view.store).nth(place).expect("the layout lists it");
                cells(column, &view.cells(column, ids)?)?
            }
        })
    };
    let arrays = columns.iter().map(array).collect::<Result<_>>()?;
    Ok(RecordBatch::try_new(Arc::clone(&layouts.nodes.schema), arrays)
        .expect("the arrays follow the layout"))
}

pub(super) fn results(values: &[Option<Value>]) -> ArrayRef {
    outcomes(values.iter().map(|value| value.map(|value| value.outcome)))
}

pub(super) fn distances(values: &[Option<Value>]) -> ArrayRef {
    Arc::new(Int32Array::from_iter(values.iter().map(|&value| Some(value?.distance? as i32))))
}

pub(super) fn cells(column: StoredColumn, cells: &[Option<Cell>]) -> Result<ArrayRef> {
    let cells = cells.iter().copied();
    Ok(match column.kind {
        ColumnType::Integer => Arc::new(Int64Array::from_iter(cells.map(|cell| match cell {
            Some(Cell::Integer(integer)) => Some(integer),
            _ => None,
        }))),
        ColumnType::Float => {
            Arc::new(Float64Array::from_iter(cells.map(|cell| cell.map(Cell::to_f64))))
        }
        ColumnType::Boolean => {
            Arc::new(BooleanArray::from_iter(cells.map(|cell| Some(cell? == Cell::Boolean(true)))))
        }
        _ => {
            let counts = cells.map(|cell| cell.map(Cell::encode));
            if counts.clone().flatten().any(|count| count >= 10u128.pow(COUNT_DIGITS.into())) {
                return Err(Error::Input(format!(
                    "the column {} has counts of over {COUNT_DIGITS} digits, which a table cannot hold; leave it out with `columns`",
                    column.name()
                )));
            }
            let decimals =
                Decimal128Array::from_iter(counts.map(|count| count.map(u128::cast_signed)));
            Arc::new(
                decimals
                    .with_precision_and_scale(COUNT_DIGITS, 0)
                    .expect("Arrow has this precision"),
            )
        }
    })
}

fn outcomes(values: impl IntoIterator<Item = Option<Outcome>>) -> ArrayRef {
    Arc::new(StringArray::from_iter(values.into_iter().map(|value| value.map(Outcome::name))))
}

/// Keeps all 64 bits, so a bitboard's top bit becomes the sign.
pub(super) fn int64(values: impl IntoIterator<Item = u64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values.into_iter().map(u64::cast_signed)))
}

pub(super) fn int32(values: impl IntoIterator<Item = u64>) -> ArrayRef {
    Arc::new(Int32Array::from_iter_values(values.into_iter().map(|value| value as i32)))
}
