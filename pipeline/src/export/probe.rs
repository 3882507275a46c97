//! A column of positions, answered as a table.
//!
//! Positions are taken in rounds. The threads read a round's texts, and then each finds the keys of one
//! range, so that no two read the same pages.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, BooleanArray, Int32Array, Int64Array, RecordBatch, StringArray,
};
use arrow_schema::DataType::{Boolean, Int32, Int64, Utf8};
use arrow_schema::Schema;
use plytree_engine::Workers;

use super::nodes::{cells, distances, results};
use super::schema::{optional, required, stored_field};
use crate::annotate::position_at;
use crate::job::{Budget, Control, Error, Monitor, Phase, Result, is_exchanged};
use crate::tree::{SolvedValues, StoredColumn, Tree, View, WINS, read_in_order};

/// The more positions are sought at once, the more of them share each page that is read.
const ROUND_ROWS: usize = 1 << 21;
/// The rows of a task that reads texts.
const TASK_ROWS: usize = 1 << 14;
/// With fewer rows for each, threads cost more to start than they save.
const MIN_THREAD_ROWS: usize = 1 << 10;
/// So many keys are sorted to find where the threads' ranges meet.
const PIVOT_SAMPLE: usize = 1 << 10;

/// Some rows of one of the arrays.
struct Piece {
    positions: ArrayRef,
    /// The number of its first row among all, from 0.
    first_row: usize,
}

/// Looks up each of `positions`, which are the chunks of one column of texts, on `threads` threads or else
/// on the rules' default.
///
/// The batches have a row for each, in order, and there is at least one batch. The columns are `position`
/// as it was given, `found`, `id`, `depth`, `value`, `distance`, and the tree's own. A null is not found,
/// and a text that is no position is an error.
pub fn probe(
    tree: &Tree,
    positions: &[ArrayRef],
    threads: Option<usize>,
    control: Control,
) -> Result<Vec<RecordBatch>> {
    let view = &tree.view();
    let threads = threads.unwrap_or_else(|| view.rules.default_threads());
    Workers::check(threads)?;
    let mut pieces = Vec::new();
    let mut rows = 0;
    for chunk in positions {
        for start in (0..chunk.len()).step_by(TASK_ROWS) {
            let positions = chunk.slice(start, TASK_ROWS.min(chunk.len() - start));
            pieces.push(Piece { positions, first_row: rows + start });
        }
        rows += chunk.len();
    }
    if pieces.is_empty() {
        pieces.push(Piece { positions: Arc::new(StringArray::new_null(0)), first_row: 0 });
    }
    let workers = Workers::new(threads.min(rows / MIN_THREAD_ROWS).max(1))?;
    let monitor = Monitor::new(control, Budget::default());
    monitor.begin(0, Phase::Input, 0, rows as u64)?;
    let mut batches = Vec::new();
    for round in pieces.chunk_by(|a, b| a.first_row / ROUND_ROWS == b.first_row / ROUND_ROWS) {
        batches.extend(Round { view, workers: &workers, monitor: &monitor }.answer(round)?);
    }
    Ok(batches)
}

/// The keys of a [`Piece`].
#[derive(Default)]
struct Keys {
    /// End to end, and folded if the tree is. A null has none.
    keys: Vec<u64>,
    /// The row of each in the piece.
    rows: Vec<usize>,
    /// The rows whose nodes have the colours exchanged.
    exchanged: Vec<usize>,
}

struct Round<'a> {
    view: &'a View,
    workers: &'a Workers,
    monitor: &'a Monitor<'a>,
}

impl Round<'_> {
    fn answer(&self, pieces: &[Piece]) -> Result<Vec<RecordBatch>> {
        let view = self.view;
        let first_row = pieces[0].first_row;
        let keys = self.map(pieces.len(), |task| self.read(&pieces[task]))?;
        let mut ids = vec![None; pieces.iter().map(|piece| piece.positions.len()).sum()];
        let rows_of = |place: usize| {
            keys[place].rows.iter().map(move |row| pieces[place].first_row - first_row + row)
        };
        let pivots = self.pivots(&keys);
        let found = self.map(pivots.len() + 1, |range| {
            let mut own_keys = Vec::new();
            let mut own_rows = Vec::new();
            for (place, piece) in keys.iter().enumerate() {
                for (key, row) in
                    piece.keys.chunks_exact(view.store.key_words()).zip(rows_of(place))
                {
                    if pivots.partition_point(|&pivot| pivot <= key) == range {
                        own_keys.extend_from_slice(key);
                        own_rows.push(row);
                    }
                }
            }
            Ok((own_rows, view.ids_of(&own_keys)?))
        })?;
        for (row, id) in found.into_iter().flat_map(|(rows, ids)| rows.into_iter().zip(ids)) {
            ids[row] = id;
        }
        let exchanged = pieces.iter().zip(&keys).flat_map(|(piece, keys)| {
            keys.exchanged.iter().map(|row| piece.first_row - first_row + row)
        });
        let answers = self.columns(&ids, exchanged)?;
        self.monitor.advance(ids.len() as u64)?;
        Ok(pieces
            .iter()
            .map(|piece| self.batch(piece, piece.first_row - first_row, &answers))
            .collect())
    }

    fn map<T: Send>(
        &self,
        tasks: usize,
        task: impl Fn(usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.workers.map(&mut vec![(); self.workers.count()], tasks, |(), number| {
            self.monitor.check_cancelled().and_then(|()| task(number))
        })
    }

    fn read(&self, piece: &Piece) -> Result<Keys> {
        let rules = &*self.view.rules;
        let has_wins = self.view.store.column(WINS[0]).is_some();
        let nulls = piece.positions.logical_nulls();
        let mut keys = Keys::default();
        for row in (0..piece.positions.len())
            .filter(|&row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)))
        {
            let key = position_at(rules, &piece.positions, row).map_err(|cause| {
                Error::Input(format!("the position at index {}: {cause}", piece.first_row + row))
            })?;
            if has_wins && is_exchanged(rules, &key)? {
                keys.exchanged.push(row);
            }
            keys.keys.extend(key);
            keys.rows.push(row);
        }
        rules.fold(&mut keys.keys)?;
        Ok(keys)
    }

    /// The keys at which one thread's range ends and the next begins.
    fn pivots<'k>(&self, keys: &'k [Keys]) -> Vec<&'k [u64]> {
        let count = keys.iter().map(|keys| keys.rows.len()).sum::<usize>();
        let all = keys.iter().flat_map(|keys| keys.keys.chunks_exact(self.view.store.key_words()));
        let mut sample = Vec::from_iter(all.step_by(count / PIVOT_SAMPLE + 1));
        sample.sort_unstable();
        let ranges = self.workers.count();
        (1..ranges).filter_map(|range| sample.get(range * sample.len() / ranges).copied()).collect()
    }

    /// Every column but `position`, in the order of [`Round::batch`].
    fn columns(
        &self,
        ids: &[Option<u64>],
        exchanged: impl Iterator<Item = usize>,
    ) -> Result<Vec<ArrayRef>> {
        let view = self.view;
        let depth = |id: &Option<u64>| Some(view.store.level_of((*id)?)?.depth() as i32);
        let values = match SolvedValues::summary(&view.store) {
            Some(_) => read_in_order(ids, |ids| view.values(ids))?,
            None => vec![None; ids.len()],
        };
        let mut arrays: Vec<ArrayRef> = vec![
            Arc::new(BooleanArray::from(Vec::from_iter(ids.iter().map(Option::is_some)))),
            Arc::new(Int64Array::from_iter(ids.iter().map(|id| id.map(u64::cast_signed)))),
            Arc::new(Int32Array::from_iter(ids.iter().map(depth))),
            results(&values),
            distances(&values),
        ];
        let columns = Vec::from_iter(StoredColumn::all(&view.store));
        let mut stored = self.map(columns.len(), |place| {
            read_in_order(ids, |ids| view.cells(columns[place], ids))
        })?;
        // As in a query, the counts of wins change places with the colours.
        if let [Some(first), Some(second)] =
            WINS.map(|name| columns.iter().position(|column| column.name() == name))
            && let Ok([first, second]) = stored.get_disjoint_mut([first, second])
        {
            exchanged.for_each(|row| std::mem::swap(&mut first[row], &mut second[row]));
        }
        for (&column, stored) in columns.iter().zip(&stored) {
            arrays.push(cells(column, stored)?);
        }
        Ok(arrays)
    }

    /// The rows of `piece`, whose `answers` begin at `offset`.
    fn batch(&self, piece: &Piece, offset: usize, answers: &[ArrayRef]) -> RecordBatch {
        let mut fields = vec![
            optional("position", piece.positions.data_type().clone()),
            required("found", Boolean),
            optional("id", Int64),
            optional("depth", Int32),
            optional("value", Utf8),
            optional("distance", Int32),
        ];
        fields.extend(StoredColumn::all(&self.view.store).map(stored_field));
        let mut arrays = vec![Arc::clone(&piece.positions)];
        arrays.extend(answers.iter().map(|array| array.slice(offset, piece.positions.len())));
        RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)
            .expect("the arrays follow the fields")
    }
}
