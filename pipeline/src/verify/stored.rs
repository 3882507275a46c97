//! What can be checked without the rules: that all which is stored can be read, and is in order.

use std::ops::Range;

use plytree_storage::key;
use plytree_storage::{self as storage, Level, Reader};

use super::Digest;
use crate::job::{Phase, Result, RootsHash};
use crate::level::Context;

const TASK_NODES: u64 = 1 << 18;

/// Reads every node of `level`, checks that keys ascend and that look-ups lead to them, and
/// returns the level's digest.
pub(super) fn check_level<const W: usize>(context: Context, level: &Level) -> Result<Digest> {
    let Context { pool, monitor, .. } = context;
    monitor.begin(level.depth(), Phase::Read, 0, level.nodes())?;
    if level.depth() == 0 {
        check_roots(context, level)?;
    }
    let mut readers = Vec::from_iter((0..pool.count()).map(|_| Reader::default()));
    let tasks = level.nodes().div_ceil(TASK_NODES) as usize;
    let digests = pool.map(&mut readers, tasks, |reader, task| {
        let first = task as u64 * TASK_NODES;
        check_nodes::<W>(context, level, first..level.nodes().min(first + TASK_NODES), reader)
    })?;
    Ok(digests.into_iter().sum())
}

fn check_nodes<const W: usize>(
    Context { store, monitor, .. }: Context,
    level: &Level,
    mut ranks: Range<u64>,
    reader: &mut Reader,
) -> Result<Digest> {
    let before = level.depth().checked_sub(1).map(|depth| store.levels()[depth as usize].ids());
    let parent_id = |rank: u64| before.as_ref().map(|ids| ids.start.wrapping_add(rank));
    let mut reader = reader.level(store, level);
    let mut digests = Vec::new();
    while !ranks.is_empty() {
        reader.check::<W>(ranks.start..ranks.start + 1)?;
        let nodes = reader.first_nodes(ranks.clone())?;
        let ids = level.ids().start + ranks.start..;
        let each = ids.zip(key::split::<W>(nodes.keys)).zip(nodes.parents);
        digests
            .push(each.map(|((id, key), &rank)| Digest::of_node(id, parent_id(rank), key)).sum());
        ranks.start += nodes.parents.len() as u64;
        monitor.advance(nodes.parents.len() as u64)?;
    }
    Ok(digests.into_iter().sum())
}

fn check_roots(Context { store, .. }: Context, level: &Level) -> Result<()> {
    let mut hash = RootsHash::default();
    Reader::default().level(store, level).scan(0..level.nodes(), |_, keys| -> Result<()> {
        hash.add(keys);
        Ok(())
    })?;
    if hash.finish() != store.manifest().identity.roots {
        let cause = "the roots are not those that the manifest names";
        return Err(storage::Error::damaged(store.folder().path(), cause).into());
    }
    Ok(())
}

/// Reads every column to its end.
pub(super) fn check_columns(Context { store, monitor, .. }: Context) -> Result<()> {
    let mut reader = Reader::default();
    for column in &store.manifest().columns {
        let mut column = reader.column(store, column);
        let mut id = 0;
        while id < store.nodes()
            && let Some(numbers) = column.numbers_from(id)?
        {
            id += numbers.len() as u64;
            monitor.check_cancelled()?;
        }
    }
    Ok(())
}
