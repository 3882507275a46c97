//! Puts rows of cells, each for an id or a position, on the tree's nodes.

use plytree_storage::{ColumnDraft, ColumnType, Number};

use super::{ColumnJob, KeyBatch, Updates};
use crate::job::Result;
use crate::tree::Cell;

/// An update holds a cell's number above its type, since a column's own is known only at the end.
const TYPES: [ColumnType; 3] = [ColumnType::Integer, ColumnType::Float, ColumnType::Boolean];
const TYPE_BITS: u32 = 2;

/// Values for one node or position.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    /// What its source calls it, such as its line.
    pub(crate) number: u64,
    /// Without a key, the node. With one, it only chooses among the nodes of that position.
    pub(crate) id: Option<u64>,
    pub(crate) key: Option<&'a [u64]>,
    /// One for each column. An empty one changes nothing, and a later row overrides an earlier.
    pub(crate) cells: &'a [Option<Cell>],
}

/// Takes rows in batches. Either all of them have a key, or none.
pub(crate) struct Loader<'a> {
    job: ColumnJob<'a>,
    width: usize,
    updates: Updates,
    /// Hears of each row that is not in the tree, in order.
    on_missing: &'a mut dyn FnMut(Row) -> Result<()>,
    keys: KeyBatch,
    has_keys: bool,
    /// The number and the id of each row of the batch.
    rows: Vec<(u64, Option<u64>)>,
    cells: Vec<Option<Cell>>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(
        job: ColumnJob<'a>,
        width: usize,
        on_missing: &'a mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<Self> {
        let keys = KeyBatch::new(job, 32 + width * size_of::<Option<Cell>>());
        let updates = Updates::new(job, width)?;
        Ok(Loader {
            job,
            width,
            updates,
            on_missing,
            keys,
            has_keys: false,
            rows: Vec::new(),
            cells: Vec::new(),
        })
    }

    pub(crate) fn push(&mut self, row: Row) -> Result<()> {
        self.has_keys = row.key.is_some();
        self.keys.push(row.key.unwrap_or_default(), self.rows.len() as u64);
        self.rows.push((row.number, row.id));
        self.cells.extend_from_slice(row.cells);
        if self.rows.len() >= self.keys.capacity() { self.flush() } else { Ok(()) }
    }

    /// Stores the cells in `drafts`, which are of `kinds`. Returns how many nodes had a row.
    pub(crate) fn finish(mut self, drafts: &[ColumnDraft], kinds: &[ColumnType]) -> Result<u64> {
        self.flush()?;
        let later = |earlier, later| if later == 0 { earlier } else { later };
        let encode = |column: usize, update: Number| {
            let cell =
                Cell::decode(TYPES[update as usize % (1 << TYPE_BITS)], update >> TYPE_BITS)?;
            Some(cell.widened_to(kinds[column]).encode())
        };
        self.updates.apply(self.job, drafts, later, encode)
    }

    fn flush(&mut self) -> Result<()> {
        let matches = if self.has_keys { self.match_keys()? } else { self.match_ids() };
        let cells_of = |place: usize| &self.cells[place * self.width..][..self.width];
        let mut is_found = vec![false; self.rows.len()];
        let mut writer = self.updates.writer();
        let mut numbers = Vec::new();
        for (id, place) in matches {
            is_found[place as usize] = true;
            numbers.clear();
            numbers
                .extend(cells_of(place as usize).iter().map(|cell| cell.map_or(0, typed_number)));
            writer.push(id, &numbers)?;
        }
        writer.finish()?;
        for (place, &(number, id)) in
            self.rows.iter().enumerate().filter(|&(place, _)| !is_found[place])
        {
            let key = self.has_keys.then(|| self.keys.key(place));
            (self.on_missing)(Row { number, id, key, cells: cells_of(place) })?;
        }
        self.keys.clear();
        self.rows.clear();
        self.cells.clear();
        Ok(())
    }

    /// Each node with the place of each of its rows, in ascending order.
    fn match_ids(&self) -> Vec<(u64, u32)> {
        let in_tree = |(&(_, id), place): (&(u64, Option<u64>), u32)| {
            Some((id.filter(|&id| id < self.job.store.nodes())?, place))
        };
        let mut matches = Vec::from_iter(self.rows.iter().zip(0..).filter_map(in_tree));
        matches.sort_unstable();
        matches
    }

    /// The same by position. An id that is not one of the position's is from another tree, or no node's.
    fn match_keys(&self) -> Result<Vec<(u64, u32)>> {
        let mut matches = Vec::new();
        let mut has_own_id = vec![false; self.rows.len()];
        let id_of = |place: u32| self.rows[place as usize].1;
        self.keys.find_nodes(self.job, &mut |id, places| {
            for place in places.iter().map(|&place| place as u32) {
                has_own_id[place as usize] |= id_of(place) == Some(id);
                matches.push((id, place));
            }
            Ok(())
        })?;
        matches.retain(|&(id, place)| !has_own_id[place as usize] || id_of(place) == Some(id));
        Ok(matches)
    }
}

fn typed_number(cell: Cell) -> Number {
    let kind = TYPES.iter().position(|&kind| kind == cell.kind()).expect("users have no counts");
    cell.encode() << TYPE_BITS | kind as Number
}
