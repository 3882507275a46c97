//! What can be checked without the rules: that all which is stored can be read, and is in order.

use std::ops::Range;

use plytree_storage::key;
use plytree_storage::{self as storage, Level, Reader, Store};

use super::Digest;
use crate::job::{Phase, Result, RootsHash};
use crate::level::Context;
use crate::sort::Records;

const TASK_NODES: u64 = 1 << 18;

/// Reads every node of `level`, checks that keys ascend and that look-ups lead to them, and
/// returns the level's digest.
pub(super) fn check_level<const W: usize>(context: Context, level: &Level) -> Result<Digest> {
    let Context { store, pool, monitor, .. } = context;
    monitor.begin(level.depth(), Phase::Read, 0, level.nodes())?;
    if level.depth() == 0 {
        check_roots(context, level)?;
    }
    let mut readers = Vec::from_iter((0..pool.count()).map(|_| Reader::default()));
    let tasks = level.nodes().div_ceil(TASK_NODES) as usize;
    let digests = pool.map(&mut readers, tasks, |reader, task| -> Result<_> {
        let first = task as u64 * TASK_NODES;
        let mut scan = CheckedScan::new(store, level, first..level.nodes().min(first + TASK_NODES));
        let mut nodes = Records::<W>::default();
        while scan.read_on(reader, &mut nodes)? {
            monitor.advance(nodes.len() as u64)?;
        }
        Ok(scan.digest)
    })?;
    Ok(digests.into_iter().sum())
}

/// Reads a range of a level, and checks and hashes its nodes on the way.
pub(super) struct CheckedScan<'a> {
    store: &'a Store,
    level: &'a Level,
    unread: Range<u64>,
    /// Of the nodes so far.
    pub(super) digest: Digest,
}

impl<'a> CheckedScan<'a> {
    pub(super) fn new(store: &'a Store, level: &'a Level, ranks: Range<u64>) -> Self {
        CheckedScan { store, level, unread: ranks, digest: Digest::default() }
    }

    /// Replaces `next` with the next nodes and their parents' ranks, if there are any.
    pub(super) fn read_on<const W: usize>(
        &mut self,
        reader: &mut Reader,
        next: &mut Records<W>,
    ) -> Result<bool> {
        let CheckedScan { store, level, unread, digest } = self;
        next.clear();
        if unread.is_empty() {
            return Ok(false);
        }
        let mut reader = reader.level(store, level);
        reader.check::<W>(unread.start..unread.start + 1)?;
        let nodes = reader.first_nodes(unread.clone())?;
        next.keys.extend_from_slice(key::split(nodes.keys));
        next.payloads.extend_from_slice(nodes.parents);

        let before = level.depth().checked_sub(1).map(|depth| store.levels()[depth as usize].ids());
        let parent_id = |rank: u64| before.as_ref().map(|ids| ids.start.wrapping_add(rank));
        let each = (level.ids().start + unread.start..).zip(&next.keys).zip(&next.payloads);
        let digests = each.map(|((id, key), &rank)| Digest::of_node(id, parent_id(rank), key));
        *digest = digests.chain([*digest]).sum();
        unread.start += next.len() as u64;
        Ok(true)
    }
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
