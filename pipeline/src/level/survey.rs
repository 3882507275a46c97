//! A sample of a level's children, from which its plan is made.

use std::ops::Range;

use plytree_engine::Children;
use plytree_storage::key::{self, Key};
use plytree_storage::{Level, Reader};

use super::Context;
use crate::job::Result;

const SAMPLE_TASK_PARENTS: usize = 256;

/// The children of some parents.
pub(super) struct Sample<const W: usize> {
    pub(super) children: Vec<Key<W>>,
    /// How many each parent has on average.
    pub(super) branching: f64,
}

/// Expands about `count` evenly spaced parents, but no more than one in a thousand.
pub(super) fn sample_children<const W: usize>(
    context: Context,
    parents: &Level,
    count: u64,
) -> Result<Sample<W>> {
    let count = count.min(parents.nodes().div_ceil(1000));
    let Context { store, rules, pool, monitor, .. } = context;
    let are_landmarks = count <= 2 * parents.landmarks();
    let strata =
        split_evenly(if are_landmarks { parents.landmarks() } else { parents.nodes() }, count);
    let strata = Vec::from_iter(strata);
    let tasks = Vec::from_iter(strata.chunks(SAMPLE_TASK_PARENTS));
    let mut readers = Vec::from_iter((0..pool.count().min(tasks.len())).map(|_| Reader::default()));
    let samples = pool.map(&mut readers, tasks.len(), |reader, task| -> Result<_> {
        let mut reader = reader.level(store, parents);
        let mut key = Vec::new();
        let mut children = Children::default();
        let mut sample = Vec::new();
        for stratum in tasks[task] {
            key.clear();
            if are_landmarks {
                key.extend_from_slice(reader.landmark(stratum.start.midpoint(stratum.end))?);
            } else {
                reader.select(&[stratum.start], &mut key)?;
            }
            rules.expand(&key, &mut children)?;
            sample.extend_from_slice(key::split(&children.keys));
            monitor.check_cancelled()?;
        }
        Ok(sample)
    })?;
    let children = samples.concat();
    Ok(Sample { branching: children.len() as f64 / strata.len() as f64, children })
}

/// `0..total` in at most `parts` even ranges, none empty.
pub(super) fn split_evenly(total: u64, parts: u64) -> impl Iterator<Item = Range<u64>> {
    let parts = parts.min(total);
    let edge = move |part: u64| (u128::from(total) * u128::from(part) / u128::from(parts)) as u64;
    (0..parts).map(move |part| edge(part)..edge(part + 1))
}
