//! Writes a key range of a level from its rows, with parents as moves.

use std::path::Path;

use super::table::{RangeTable, Target};
use crate::catalog::Range;
use crate::codec::frames::Deflater;
use crate::codec::moves::MoveEncoder;
use crate::codec::rows::{PAGE_NODES, RowEncoder};
use crate::codec::{Coding, Move, RowShape};
use crate::files::Result;

/// More than a node of a page that is not yet full will take, unless that page is tiny.
const OPEN_NODE_BYTES: usize = 8;

/// A [`RangeWriter`](crate::RangeWriter) for a level that comes in rows.
pub struct RowWriter {
    table: RangeTable,
    shape: RowShape,
    deflater: Deflater,
    rows: RowEncoder,
    moves: MoveEncoder,
    /// Of the page that is not yet full.
    first_key: Vec<u64>,
    last_key: Vec<u64>,
}

impl RowWriter {
    /// A writer of range `number` of the level at `depth`, which is not level 0.
    pub fn new(path: &Path, depth: u32, number: u32, shape: RowShape) -> RowWriter {
        RowWriter {
            table: RangeTable::new(Target::file(path), depth, number, Coding::Rows(shape)),
            shape,
            deflater: Deflater::default(),
            rows: RowEncoder::default(),
            moves: MoveEncoder::default(),
            first_key: Vec::new(),
            last_key: Vec::new(),
        }
    }

    /// Appends a whole row, whose head is above all before it and whose `tails` ascend. Each tail's
    /// parent is given by its `choices` entry, which is a place in `moves`.
    pub fn append(
        &mut self,
        head: u128,
        mut tails: &[u64],
        moves: &[Move],
        mut choices: &[u32],
    ) -> Result<()> {
        assert_eq!(tails.len(), choices.len());
        while !tails.is_empty() {
            if self.rows.nodes() == 0 {
                self.first_key.clear();
                self.shape.join(head, &tails[..1], &mut self.first_key);
            }
            let count = tails.len().min(PAGE_NODES - self.rows.nodes());
            self.rows.push(head, &tails[..count]);
            self.moves.push(moves, &choices[..count]);
            self.last_key.clear();
            self.shape.join(head, &tails[count - 1..count], &mut self.last_key);
            tails = &tails[count..];
            choices = &choices[count..];
            if self.rows.nodes() == PAGE_NODES {
                self.end_page()?;
            }
        }
        Ok(())
    }

    /// A little more than the file's size would be if it were finished now.
    pub fn size(&self) -> u64 {
        self.table.size() + (OPEN_NODE_BYTES * self.rows.nodes()) as u64
    }

    /// Syncs the file and describes it. With no nodes there is neither a file nor a range.
    pub fn finish(mut self) -> Result<Option<Range>> {
        if self.rows.nodes() > 0 {
            self.end_page()?;
        }
        Ok(self.table.finish()?.map(|finished| finished.range))
    }

    fn end_page(&mut self) -> Result<()> {
        let RowWriter { table, deflater, rows, moves, first_key, last_key, .. } = self;
        let nodes = rows.nodes();
        table.keys().push(|page| rows.finish(deflater, page));
        table.parents().push(|page| moves.finish(deflater, page));
        table.end_page(nodes, first_key, last_key)
    }
}
