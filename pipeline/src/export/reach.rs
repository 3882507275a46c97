//! All that one node leads to.

use std::ops::Range;
use std::path::Path;

use plytree_engine::Workers;

use super::part::Source;
use crate::job::{Error, Monitor, PAGE, PagedArray, Phase, Result};
use crate::tree::EdgeScan;

const UNSEEN: u8 = 0;
/// Found, and its edges are not yet followed.
const OPEN: u8 = 1;
const CLOSED: u8 = 2;

pub(super) struct Reach {
    marks: PagedArray<u8>,
    /// How many marks of each page are open, and closed, so that most pages need no visit.
    counts: [Vec<u32>; 2],
    /// Nodes before these are passed through, and those after them are not.
    ids: Range<u64>,
    selected: u64,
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
        let counts = [(); 2].map(|()| vec![0; ids.end.div_ceil(PAGE as u64) as usize]);
        let mut reach = Reach {
            marks: PagedArray::new(ids.end, source.spare_bytes, scratch),
            counts,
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
    pub(super) fn spread(
        &mut self,
        source: &Source,
        pool: &Workers,
        enough: u64,
        monitor: &Monitor,
    ) -> Result<()> {
        monitor.begin(0, Phase::Reach, 0, self.ids.end)?;
        let mut from = 0;
        while self.selected <= enough {
            // Sweeps go through the ids in order, and begin again for the edges that led back.
            let (began, mut tasks) = (from, Vec::new());
            while tasks.len() < pool.count() && from < self.ids.end {
                let level = source.level_of(from);
                let ids = self.marked(
                    OPEN,
                    from..level.ids().end,
                    source.view.nodes_with_edges(level.depth(), source.edge_rows),
                )?;
                from = ids.last().map_or(level.ids().end, |last| last + 1);
                ids.iter().try_for_each(|&id| self.close(id))?;
                tasks.extend(Some((level, ids)).filter(|(level, ids)| {
                    !ids.is_empty() && source.view.is_expanded(level.depth())
                }));
            }
            if tasks.is_empty() && began == 0 {
                break;
            }
            let targets =
                pool.map(&mut vec![(); pool.count()], tasks.len(), |(), task| -> Result<_> {
                    let ((level, ids), mut targets) = (&tasks[task], Vec::new());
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

    /// The first `most` of the nodes found in `span`.
    pub(super) fn within(&mut self, span: Range<u64>, most: usize) -> Result<Vec<u64>> {
        self.marked(CLOSED, span, most)
    }

    fn marked(&mut self, mark: u8, span: Range<u64>, most: usize) -> Result<Vec<u64>> {
        let mut ids = Vec::new();
        for page in span.start as usize / PAGE..(span.end as usize).div_ceil(PAGE) {
            if self.counts[usize::from(mark - OPEN)][page] > 0 && ids.len() < most {
                let (first, marks) = ((page * PAGE) as u64, self.marks.page(page)?);
                let here = span.start.max(first)..span.end.min(first + PAGE as u64);
                ids.extend(
                    here.filter(|id| marks[(id - first) as usize] == mark).take(most - ids.len()),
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
            self.counts[0][id as usize / PAGE] += 1;
            self.selected += u64::from(id >= self.ids.start);
        }
        Ok(())
    }

    fn close(&mut self, id: u64) -> Result<()> {
        *self.marks.at(id)? = CLOSED;
        self.counts[0][id as usize / PAGE] -= 1;
        self.counts[1][id as usize / PAGE] += 1;
        Ok(())
    }
}
