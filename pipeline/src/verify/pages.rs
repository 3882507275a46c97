//! What can be checked of a level without the rules.

use plytree_storage::{self as storage, Level, Reader};

use super::Digest;
use crate::key::{self, Key, less};
use crate::level::Context;
use crate::roots::RootsHash;
use crate::{Phase, Result};

const TASK_PAGES: u64 = 256;

/// Reads every page of `level`, checks that keys ascend and that look-ups lead to them, and
/// returns the level's digest.
pub(super) fn check<const W: usize>(context: Context, level: &Level) -> Result<Digest> {
    let Context { pool, monitor, .. } = context;
    monitor.begin(level.depth(), Phase::Read, 0, level.nodes())?;
    if level.depth() == 0 {
        check_roots(context, level)?;
    }
    let mut readers: Vec<_> = (0..pool.count()).map(|_| <[Reader; 2]>::default()).collect();
    let digests =
        pool.map(&mut readers, level.pages().div_ceil(TASK_PAGES) as usize, |readers, task| {
            let first = task as u64 * TASK_PAGES;
            let page = |page| {
                let digest = check_page::<W>(context, level, page, readers)?;
                monitor.advance(level.ranks_of(page).count() as u64).map(|()| digest)
            };
            (first..level.pages().min(first + TASK_PAGES)).map(page).sum::<Result<Digest>>()
        })?;
    Ok(digests.into_iter().sum())
}

fn check_page<const W: usize>(
    Context { store, .. }: Context,
    level: &Level,
    page: u64,
    [reader, index]: &mut [Reader; 2],
) -> Result<Digest> {
    let damaged =
        |cause| storage::Error::damaged(store.folder().path(), format!("in page {page}, {cause}"));
    let keys: &[Key<W>] = key::split(reader.keys(store, level, page)?);
    if !keys.is_sorted_by(less) {
        return Err(damaged("a key is out of order or stored twice").into());
    }
    let mut is_indexed = index.fence(store, level, page)? == keys[0];
    for key in [keys[0], keys[keys.len() - 1]] {
        is_indexed &= index.page_for(store, level, &key)? == Some(page);
    }
    if !is_indexed {
        return Err(damaged("keys are not where a look-up would seek them").into());
    }

    let before = level.depth().checked_sub(1).map(|depth| store.levels()[depth as usize].ids());
    let ids = level.ids().start + level.ranks_of(page).start..;
    let nodes = ids.zip(keys).zip(index.parents(store, level, page)?);
    let parent = |rank: u64| before.as_ref().map(|ids| ids.start.wrapping_add(rank));
    Ok(nodes.map(|((id, key), &rank)| Digest::of_node(id, parent(rank), key)).sum())
}

fn check_roots(Context { store, .. }: Context, level: &Level) -> Result<()> {
    let (mut reader, mut hash) = (Reader::default(), RootsHash::default());
    for page in 0..level.pages() {
        hash.add(reader.keys(store, level, page)?);
    }
    if hash.finish() != store.manifest().identity.roots {
        let cause = "the roots are not those that the manifest names";
        return Err(storage::Error::damaged(store.folder().path(), cause).into());
    }
    Ok(())
}

/// Reads every page of solved values.
pub(super) fn check_values(Context { store, monitor, .. }: Context) -> Result<()> {
    let (mut reader, nodes) =
        (Reader::default(), store.manifest().solution.map_or(0, |_| store.nodes()));
    (0..nodes).step_by(plytree_storage::PAGE_NODES).try_for_each(|id| {
        reader.value(store, id)?;
        monitor.advance(0)
    })
}
