//! A merge: sorts the children in a range of buckets, and drops those that the tree already has.

use super::{Buffers, Context, Plan};
use crate::job::Result;
use crate::sort::{Records, Run};
use crate::tree::levels_that_may_hold;

/// Gives `visit` the new positions of a task's buckets, in key order, each with its lowest parent.
pub(super) fn merge<const W: usize>(
    context: Context,
    plan: &Plan,
    task: usize,
    runs: &[&Run],
    buffers: &mut Buffers<W>,
    mut visit: impl FnMut(&mut Records<W>) -> Result<()>,
) -> Result<()> {
    let Context { store, rules, monitor, scratch, index, .. } = context;
    let Buffers { sorter, reader, known, .. } = buffers;
    // When `verify` replays a level, the store has that one and the deeper ones too.
    let levels = levels_that_may_hold(store, rules, Some(plan.depth));
    let earlier = levels.filter(|level| level.depth() < plan.depth);
    let unindexed = Vec::from_iter(earlier.take_while(|level| level.depth() >= index.levels()));
    sorter.drain(runs, plan.bucket_ranges[task].clone(), scratch, monitor, &mut |children| {
        known.clear();
        for level in &unindexed {
            reader.level(store, level).rank_all(&children.keys, |place, _| known.push(place))?;
            monitor.check_cancelled()?;
        }
        index.find_all(store, reader, &children.keys, known)?;
        known.sort();
        children.remove(known);
        visit(children)
    })
}
