//! An expand task: the children of a range of parents, dealt into buckets.

use plytree_storage::key;

use super::{Buffers, Context, Plan};
use crate::job::{Result, SampleHash};
use crate::sort::RunWriter;

/// The children of this many parents stay in the first-level cache.
const BATCH_PARENTS: usize = 256;

/// Scatters the children of a task's parents into `run`, each with its parent's rank. Returns how
/// many edges there were, those to children that it dropped too.
pub(super) fn expand<const W: usize>(
    context: Context,
    plan: &Plan,
    task: usize,
    buffers: &mut Buffers<W>,
    run: &mut RunWriter,
) -> Result<u64> {
    let Context { store, rules, monitor, .. } = context;
    let Buffers { sorter, reader, children, filter, .. } = buffers;
    let buckets = plan.buckets();
    let hash = context.sampling().map(|sampling| SampleHash::new(sampling, plan.depth));
    let mut edges = 0;
    sorter.scatter.begin(&buckets);
    filter.begin();
    let mut parents = reader.level(store, context.parents_of(plan.depth));
    parents.scan(plan.expansions[task].clone(), |first_rank, keys| -> Result<()> {
        let first_ranks = (first_rank..).step_by(BATCH_PARENTS);
        for (batch, first_rank) in keys.chunks(BATCH_PARENTS * W).zip(first_ranks) {
            rules.expand(batch, children)?;
            edges += children.parents.len() as u64;
            match hash.zip(plan.cutoff) {
                Some((hash, cutoff)) => filter.drop_recent(children, |key| hash.of(key) <= cutoff),
                None => filter.drop_recent(children, |_| true),
            }
            filter.locate_buckets(children, key::split(batch), &buckets);
            let keys = key::split(&children.keys);
            let kept = filter.kept.iter().map(|&place| place as usize);
            let ranks = kept.clone().map(|place| first_rank + u64::from(children.parents[place]));
            sorter.scatter.deal(kept.map(|place| &keys[place]), ranks, &filter.located, run)?;
            monitor.advance((batch.len() / W) as u64)?;
        }
        Ok(())
    })?;
    sorter.scatter.end(run)?;
    Ok(edges)
}
