//! Finds the nodes that one root leads to, for a selection that has a root.
//!
//! The search keeps a mark for each node in place of a queue, so it can spill to disk. It sweeps
//! the ids in order, and follows the edges of each open node, until a whole sweep finds none.

use std::ops::Range;
use std::path::Path;

use plytree_engine::Workers;
use plytree_storage::Level;

use super::source::Source;
use crate::job::{Error, Monitor, PAGE, PagedArray, Phase, Result};
use crate::tree::EdgeScan;

const UNSEEN: u8 = 0;
/// Found, and its edges are not yet followed.
const OPEN: u8 = 1;
/// Found, and its edges are followed.
const CLOSED: u8 = 2;

pub(super) struct Reach {
    marks: PagedArray<u8>,
    /// How many marks of each page are open and closed, so that pages with none can be skipped.
    open_in_page: Vec<u32>,
    closed_in_page: Vec<u32>,
    /// The selected levels. The search passes through earlier nodes, and ignores later ones.
    ids: Range<u64>,
    selected: u64,
}

/// Nodes of one level whose edges a worker follows.
struct Task<'a> {
    level: &'a Level,
    ids: Vec<u64>,
}

impl Reach {
    pub(super) fn new(source: &Source, root: u64, scratch: &Path) -> Result<Reach> {
        let ids = source.ids.clone();
        if root >= ids.end {
            return Err(Error::Input(match source.view.store.level_of(root) {
                Some(level) => {
                    format!("node {root} is at depth {}, below the chosen depths", level.depth())
                }
                None => format!("the tree has no node {root}"),
            }));
        }
        let pages = ids.end.div_ceil(PAGE as u64) as usize;
        let mut reach = Reach {
            marks: PagedArray::new(ids.end, source.spare_bytes, scratch),
            open_in_page: vec![0; pages],
            closed_in_page: vec![0; pages],
            ids,
            selected: 0,
        };
        reach.open(root)?;
        Ok(reach)
    }

    /// How many nodes of the selected levels were found.
    pub(super) fn selected(&self) -> u64 {
        self.selected
    }

    /// Follows edges until none leads anywhere new, or more than `enough` nodes are selected.
    pub(super) fn search(
        &mut self,
        source: &Source,
        pool: &Workers,
        enough: u64,
        monitor: &Monitor,
    ) -> Result<()> {
        monitor.begin(0, Phase::Reach, 0, self.ids.end)?;
        let mut from = 0;
        while self.selected <= enough {
            // An edge may lead back to a lower id, so `from` wraps round for another sweep.
            let round_start = from;
            let mut tasks = Vec::new();
            while tasks.len() < pool.count() && from < self.ids.end {
                let level = source.level_of(from);
                let ids = self.marked(
                    OPEN,
                    from..level.ids().end,
                    source.view.nodes_with_edges(level.depth(), source.edge_rows),
                )?;
                from = ids.last().map_or(level.ids().end, |last| last + 1);
                ids.iter().try_for_each(|&id| self.close(id))?;
                if !ids.is_empty() && source.view.is_expanded(level.depth()) {
                    tasks.push(Task { level, ids });
                }
            }
            if tasks.is_empty() && round_start == 0 {
                break;
            }
            let targets =
                pool.map(&mut vec![(); pool.count()], tasks.len(), |(), task| -> Result<_> {
                    let Task { level, ids } = &tasks[task];
                    let mut targets = Vec::new();
                    let keys = source.view.keys_of(level, ids)?;
                    let mut scan = EdgeScan::new(
                        &source.view,
                        &*source.rules,
                        level.depth(),
                        ids,
                        &keys,
                        source.edge_rows,
                    );
                    while let Some(links) = scan.next_batch()? {
                        targets.extend(links.iter().filter_map(|link| link.target));
                    }
                    targets.sort_unstable();
                    monitor.at_depth(level.depth());
                    monitor.advance(ids.len() as u64).map(|()| targets)
                })?;
            targets.into_iter().flatten().try_for_each(|id| self.open(id))?;
            from %= self.ids.end;
        }
        Ok(())
    }

    /// The first `limit` of the nodes found in `span`.
    pub(super) fn within(&mut self, span: Range<u64>, limit: usize) -> Result<Vec<u64>> {
        self.marked(CLOSED, span, limit)
    }

    fn marked(&mut self, mark: u8, span: Range<u64>, limit: usize) -> Result<Vec<u64>> {
        let mut ids = Vec::new();
        for page in span.start as usize / PAGE..(span.end as usize).div_ceil(PAGE) {
            let counts = if mark == OPEN { &self.open_in_page } else { &self.closed_in_page };
            if counts[page] > 0 && ids.len() < limit {
                let first = (page * PAGE) as u64;
                let marks = self.marks.page(page)?;
                let here = span.start.max(first)..span.end.min(first + PAGE as u64);
                ids.extend(
                    here.filter(|id| marks[(id - first) as usize] == mark).take(limit - ids.len()),
                );
            }
        }
        Ok(ids)
    }

    fn open(&mut self, id: u64) -> Result<()> {
        if id < self.ids.end
            && let mark @ &mut UNSEEN = self.marks.at(id)?
        {
            *mark = OPEN;
            self.open_in_page[id as usize / PAGE] += 1;
            self.selected += u64::from(id >= self.ids.start);
        }
        Ok(())
    }

    fn close(&mut self, id: u64) -> Result<()> {
        *self.marks.at(id)? = CLOSED;
        self.open_in_page[id as usize / PAGE] -= 1;
        self.closed_in_page[id as usize / PAGE] += 1;
        Ok(())
    }
}
