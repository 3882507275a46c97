//! Finds the leaves of a tree: the nodes with no stored child.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use plytree_storage::Level;

use crate::columns::{ColumnJob, Delivery, Messages, Pass, Receiver, Sender, Sweep, sweep};
use crate::job::Result;

/// The most nodes whose children are sought at a time.
const CHUNK_NODES: u64 = 1 << 20;

/// Gives `visit` the id and the key of each leaf, in order.
pub(super) fn each_leaf(
    job: ColumnJob,
    mut visit: impl FnMut(u64, &[u64]) -> Result<()>,
) -> Result<()> {
    // In a tree that lacks no position, every move of an expanded node leads to a stored one.
    let mut sweep = job.store.is_sampled().then(|| sweep(job, 0)).transpose()?;
    for level in job.store.levels() {
        for first_id in level.ids().step_by(CHUNK_NODES as usize) {
            job.monitor.check_cancelled()?;
            let ids = first_id..level.ids().end.min(first_id + CHUNK_NODES);
            match &mut sweep {
                _ if !job.is_expanded(level) => job.each_node(level, ids, &mut visit)?,
                None => job.each_node(level, ids, |id, key| {
                    job.rules.outcome(key)?.map_or(Ok(()), |_| visit(id, key))
                })?,
                Some(sweep) => {
                    let has_child = find_children(job, &mut **sweep, level, ids.clone())?;
                    job.each_node(level, ids, |id, key| {
                        if has_child[(id - first_id) as usize].load(Relaxed) {
                            Ok(())
                        } else {
                            visit(id, key)
                        }
                    })?;
                }
            }
        }
    }
    Ok(())
}

/// For each of `ids`, whether it has a stored child.
fn find_children(
    job: ColumnJob,
    sweep: &mut dyn Sweep,
    level: &Level,
    ids: Range<u64>,
) -> Result<Vec<AtomicBool>> {
    let pass = RollCall {
        job,
        first_id: ids.start,
        has_child: ids.clone().map(|_| AtomicBool::new(false)).collect(),
    };
    sweep.pass(level, ids, &pass).map(|()| pass.has_child)
}

/// Each parent sends its place to its children, and any that is stored answers.
struct RollCall<'a> {
    job: ColumnJob<'a>,
    first_id: u64,
    has_child: Vec<AtomicBool>,
}

impl Pass for RollCall<'_> {
    fn sender(&self) -> Sender<'_> {
        Box::new(|first_id, parents, Messages { children, words, .. }| {
            self.job.rules.expand(parents, children)?;
            words.clear();
            words.extend(
                children.parents.iter().map(|&parent| first_id - self.first_id + u64::from(parent)),
            );
            Ok(())
        })
    }

    fn receiver(&self) -> Box<dyn Receiver + '_> {
        Box::new(self)
    }
}

impl Receiver for &RollCall<'_> {
    fn receive(&mut self, delivery: &Delivery) -> Result<()> {
        let places = delivery.nodes().flat_map(|(_, _, places)| places);
        places.for_each(|&place| self.has_child[place as usize].store(true, Relaxed));
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}
