use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use plytree_engine::{Rules, Value};
use plytree_storage::{self as storage, Dedup, Level, Reader, Store};

use super::StoredNode;
use crate::fingerprint::check_rules;
use crate::solve::decode;
use crate::stats::open_noting_writer;
use crate::{Error, Result};

/// A tree at one moment.
pub(crate) struct View {
    pub(crate) store: Store,
    pub(super) is_running: bool,
    /// Buffers that no query is using now.
    readers: Mutex<Vec<Reader>>,
}

impl View {
    pub(crate) fn open(path: &Path, rules: &dyn Rules, cache_bytes: usize) -> Result<Arc<View>> {
        let (store, is_running) =
            open_noting_writer(path, |folder| Store::open_for_queries(folder, cache_bytes))?;
        check_rules(&store, rules)?;
        Ok(Arc::new(View { store, is_running, readers: Mutex::default() }))
    }

    pub(crate) fn read<T>(
        &self,
        query: impl FnOnce(&Store, &mut Reader) -> storage::Result<T>,
    ) -> Result<T> {
        let idle = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.unwrap_or_default();
        let answer = query(&self.store, &mut reader);
        idle().push(reader);
        Ok(answer?)
    }

    /// The levels in the order to search them. Where a position has only one node, the deepest
    /// level is the likeliest.
    pub(super) fn search_order(&self) -> impl Iterator<Item = &Level> {
        let (levels, dedup) = (self.store.levels(), self.store.manifest().identity.dedup);
        (0..levels.len()).map(move |turn| {
            &levels[if dedup == Dedup::Global { levels.len() - 1 - turn } else { turn }]
        })
    }

    /// The id and depth of the shallowest node of `key` at one of `depths`.
    pub(super) fn find(
        &self,
        key: &[u64],
        depths: RangeInclusive<u32>,
    ) -> Result<Option<(u64, u32)>> {
        self.read(|store, reader| {
            for level in self.search_order().filter(|level| depths.contains(&level.depth())) {
                if let Some(rank) = reader.find(store, level, key)? {
                    return Ok(Some((level.ids().start + rank, level.depth())));
                }
            }
            Ok(None)
        })
    }

    /// The solved value of a node that it has.
    pub(crate) fn value(&self, id: u64) -> Result<Option<Value>> {
        self.read(|store, reader| Ok(reader.value(store, id)?.and_then(decode)))
    }

    /// Visits the nodes that have `ids`, in order.
    pub(super) fn scan(&self, ids: Range<u64>, mut visit: impl FnMut(StoredNode)) -> Result<()> {
        self.read(|store, reader| {
            let (mut id, words) = (ids.start, store.key_words());
            while let Some(level) = store.level_of(id).filter(|_| id < ids.end) {
                let ((page, first), depth) = (level.locate(id), level.depth());
                let (keys, ranks) = reader.nodes(store, level, page)?;
                let before = depth.checked_sub(1).map(|depth| store.levels()[depth as usize].ids());
                for (key, &rank) in
                    keys.chunks_exact(words).zip(ranks).skip(first).take((ids.end - id) as usize)
                {
                    visit(StoredNode {
                        id,
                        depth,
                        key,
                        parent: before.as_ref().map(|ids| ids.start + rank),
                    });
                    id += 1;
                }
            }
            Ok(())
        })
    }
}

/// The levels at `depths`, which the tree must have, or all of them. A range that ends at
/// `u32::MAX` goes to the last level.
pub(crate) fn depths_within(
    store: &Store,
    depths: Option<RangeInclusive<u32>>,
) -> Result<Range<u32>> {
    let levels = store.manifest().levels;
    let (first, last) =
        depths.map_or((None, u32::MAX), |depths| (Some(*depths.start()), *depths.end()));
    let last = (last < u32::MAX).then_some(last);
    if let Some(absent) = first.max(last).filter(|&depth| depth >= levels) {
        return Err(Error::Input(format!(
            "the tree has {levels} levels, so none at depth {absent}; a range such as 3.. goes to the last"
        )));
    }
    Ok(first.unwrap_or(0)..last.map_or(levels, |last| last + 1))
}
