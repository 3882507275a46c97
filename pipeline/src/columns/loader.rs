//! Puts rows of cells, each for an id or a position, on the tree's nodes.

use plytree_storage::{ColumnDraft, ColumnType, Number, key};

use super::{ColumnJob, Join, Updates};
use crate::job::{Result, with_width};
use crate::sort::{InCache, Records};
use crate::tree::Cell;

/// Each batch of positions takes a pass over the tree, but a larger one would make a job slow to stop.
const MAX_BATCH_ROWS: usize = 1 << 23;
/// An update holds a cell's number above its type, since a column's own is known only at the end.
const TYPES: [ColumnType; 3] = [ColumnType::Integer, ColumnType::Float, ColumnType::Boolean];
const TYPE_BITS: u32 = 2;

/// Values for one node or position.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    /// What its source calls it, such as its line.
    pub(crate) number: u64,
    pub(crate) key: Option<&'a [u64]>,
    pub(crate) nodes: Nodes,
    /// One for each column. An empty one changes nothing, and a later row overrides an earlier.
    pub(crate) cells: &'a [Option<Cell>],
}

/// Which nodes a row is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nodes {
    /// All of its position.
    All,
    /// This one. If the row has a position that is not this node's, the id is from another tree, and the
    /// row is for all of that position.
    Id(u64),
    /// That of its position in this level.
    AtDepth(u32),
}

/// Takes rows in batches. Either all of them have a key, or none.
pub(crate) struct Loader<'a> {
    job: ColumnJob<'a>,
    width: usize,
    updates: Updates,
    /// Hears of each row that is not in the tree, in order.
    on_missing: &'a mut dyn FnMut(Row) -> Result<()>,
    batch_rows: usize,
    /// The parts of the batch's rows.
    rows: Vec<(u64, Nodes)>,
    keys: Vec<u64>,
    cells: Vec<Option<Cell>>,
}

impl<'a> Loader<'a> {
    pub(crate) fn new(
        job: ColumnJob<'a>,
        width: usize,
        on_missing: &'a mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<Self> {
        // A key is there four times as it is sorted, beside about a dozen words for its row.
        let row_bytes =
            (4 * job.store.key_words() + 12) * size_of::<u64>() + width * size_of::<Option<Cell>>();
        let batch_rows = (job.memory_plan.workers * job.memory_plan.worker_bytes() / row_bytes)
            .min(MAX_BATCH_ROWS);
        let updates = Updates::new(job, width)?;
        Ok(Loader {
            job,
            width,
            updates,
            on_missing,
            batch_rows,
            rows: Vec::new(),
            keys: Vec::new(),
            cells: Vec::new(),
        })
    }

    pub(crate) fn push(&mut self, row: Row) -> Result<()> {
        self.rows.push((row.number, row.nodes));
        self.keys.extend_from_slice(row.key.unwrap_or_default());
        self.cells.extend_from_slice(row.cells);
        if self.rows.len() >= self.batch_rows { self.flush() } else { Ok(()) }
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
        let words = self.job.store.key_words();
        let mut matches = if self.keys.is_empty() {
            self.match_ids()
        } else {
            with_width!(words, W => self.match_keys::<W>())?
        };
        matches.sort_unstable();
        let cells_of = |place: usize| &self.cells[place * self.width..][..self.width];
        let mut is_found = vec![false; self.rows.len()];
        let mut writer = self.updates.writer();
        let mut numbers = Vec::new();
        for (id, place) in matches {
            is_found[place] = true;
            numbers.clear();
            numbers.extend(cells_of(place).iter().map(|cell| cell.map_or(0, typed_number)));
            writer.push(id, &numbers)?;
        }
        writer.finish()?;
        for (place, &(number, nodes)) in
            self.rows.iter().enumerate().filter(|&(place, _)| !is_found[place])
        {
            let key = self.keys.chunks_exact(words).nth(place);
            (self.on_missing)(Row { number, key, nodes, cells: cells_of(place) })?;
        }
        self.rows.clear();
        self.keys.clear();
        self.cells.clear();
        Ok(())
    }

    /// Each node with the place of each of its rows.
    fn match_ids(&self) -> Vec<(u64, usize)> {
        let in_tree = |(place, &(_, nodes)): (usize, &(u64, Nodes))| match nodes {
            Nodes::Id(id) if id < self.job.store.nodes() => Some((id, place)),
            _ => None,
        };
        self.rows.iter().enumerate().filter_map(in_tree).collect()
    }

    /// The same by position.
    fn match_keys<const W: usize>(&self) -> Result<Vec<(u64, usize)>> {
        let mut keys = self.keys.clone();
        self.job.rules.fold(&mut keys)?;
        let mut sorted = Records::<W>::default();
        let places = (0..self.rows.len() as u64).collect();
        InCache::default()
            .sort_all(&Records { keys: key::split(&keys).into(), payloads: places }, &mut sorted);
        let mut matches = Vec::new();
        let mut has_own_id = vec![false; self.rows.len()];
        Join::default().deliver_everywhere(self.job, &mut sorted, |delivery| {
            for (id, _, places) in delivery.nodes() {
                for place in places.iter().map(|&place| place as usize) {
                    let (_, nodes) = self.rows[place];
                    has_own_id[place] |= nodes == Nodes::Id(id);
                    if !matches!(nodes, Nodes::AtDepth(depth) if depth != delivery.level.depth()) {
                        matches.push((id, place));
                    }
                }
            }
            Ok(())
        })?;
        matches.retain(|&(id, place)| !has_own_id[place] || self.rows[place].1 == Nodes::Id(id));
        Ok(matches)
    }
}

fn typed_number(cell: Cell) -> Number {
    let kind = TYPES.iter().position(|&kind| kind == cell.kind()).expect("users have no counts");
    cell.encode() << TYPE_BITS | kind as Number
}
