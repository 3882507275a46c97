//! A tree at one moment, read by id and by key. [`Tree`](super::Tree) and the jobs that read a
//! tree stand on this.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use plytree_engine::Rules;
use plytree_storage::key::{self, Key};
use plytree_storage::{self as storage, Level, Reach, Reader, Store};

use super::answers::Answers;
use super::locator::{Locator, defer};
use super::stats::open_noting_writer;
use super::{StoredNode, levels_that_may_hold};
use crate::job::{Result, check_rules, with_width};

/// Room for four million positions of draughts.
const MAX_ANSWER_BYTES: usize = 128 << 20;

/// A tree at one moment. Many threads may share one.
pub(crate) struct View {
    pub(crate) store: Store,
    /// The game as the nodes need it: folded, if the tree is.
    pub(crate) rules: Arc<dyn Rules>,
    pub(super) is_running: bool,
    pub(super) locator: Locator,
    pub(super) answers: Answers,
    /// Buffers that no query is using now.
    readers: Mutex<Vec<Reader>>,
}

/// The keys of a batch that one level holds, in the order of their ranks.
#[derive(Default)]
pub(super) struct Hits {
    /// Where each is in the batch.
    pub(super) places: Vec<usize>,
    pub(super) ranks: Vec<u64>,
}

type OnHits<'a> = &'a mut dyn FnMut(&mut Reader, &Level, &Hits) -> storage::Result<()>;

impl View {
    pub(crate) fn open(path: &Path, rules: &dyn Rules, cache_bytes: usize) -> Result<View> {
        let (store, is_running) =
            open_noting_writer(path, |folder| Store::open_for_queries(folder, cache_bytes))?;
        Ok(View { is_running, ..View::of(store, rules)? })
    }

    /// [`View::open`], with a share of the cache for the answers of probes.
    pub(super) fn open_for_probes(
        path: &Path,
        rules: &dyn Rules,
        cache_bytes: usize,
    ) -> Result<Arc<View>> {
        let answer_bytes = (cache_bytes / 8).min(MAX_ANSWER_BYTES);
        let mut view = View::open(path, rules, cache_bytes - answer_bytes)?;
        view.answers = Answers::new(answer_bytes, rules.key_words());
        view.store.probe(Reach::Disk).preload_row_fences();
        Ok(Arc::new(view))
    }

    /// A view of a store that no job is writing. Rules that did not make it are refused.
    pub(crate) fn of(store: Store, rules: &dyn Rules) -> Result<View> {
        let rules = check_rules(&store, rules)?;
        let locator = Locator::new(&store, &*rules);
        let answers = Answers::default();
        Ok(View { store, rules, locator, answers, is_running: false, readers: Mutex::default() })
    }

    /// [`Locator::locate`] for a position in any orientation.
    #[inline]
    pub(super) fn locate<const W: usize>(
        &self,
        key: &Key<W>,
        ply: Option<u32>,
        reach: Reach,
    ) -> Result<Option<u64>> {
        Ok(self.locator.locate(&self.store, &*self.rules, &self.folded(key)?, ply, reach)?)
    }

    /// The image of `key` that the tree would store.
    #[inline]
    pub(super) fn folded<const W: usize>(&self, key: &Key<W>) -> Result<Key<W>> {
        let mut key = *key;
        if self.store.manifest().identity.symmetry {
            self.rules.fold(&mut key)?;
        }
        Ok(key)
    }

    /// Lends `query` a reader.
    pub(super) fn read<T>(
        &self,
        query: impl FnOnce(&mut Reader) -> storage::Result<T>,
    ) -> Result<T> {
        let idle = || self.readers.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = idle().pop();
        let mut reader = reader.unwrap_or_default();
        let answer = query(&mut reader);
        idle().push(reader);
        Ok(answer?)
    }

    /// The shallowest node of each of a batch of keys, which are folded if the tree is.
    pub(crate) fn ids_of(&self, keys: &[u64]) -> Result<Vec<Option<u64>>> {
        let levels = Vec::from_iter(levels_that_may_hold(&self.store, &*self.rules, None));
        let mut ids = vec![None; keys.len() / self.store.key_words()];
        self.find_each(keys, &levels, &mut |_, level, hits| {
            let first_id = level.ids().start;
            for (&place, rank) in hits.places.iter().zip(&hits.ranks) {
                ids[place] = Some(first_id + rank);
            }
            Ok(())
        })?;
        if ids.contains(&None) {
            self.store.check_all_listed()?;
        }
        Ok(ids)
    }

    /// Finds a batch of keys. It sorts them, and joins them with each of `levels` in
    /// turn. `on_hits` gets those that each level is the first to hold.
    pub(super) fn find_each(&self, keys: &[u64], levels: &[&Level], on_hits: OnHits) -> Result<()> {
        with_width!(self.store.key_words(), W => self.sort_and_join::<W>(key::split(keys), levels, on_hits))
    }

    fn sort_and_join<const W: usize>(
        &self,
        keys: &[Key<W>],
        levels: &[&Level],
        on_hits: OnHits,
    ) -> Result<()> {
        let mut sorted = Vec::from_iter(keys.iter().copied().zip(0usize..));
        sorted.sort_unstable_by_key(|&(key, _)| key);
        // The keys that no level has held so far, and where each is in the batch.
        let (mut keys, mut places): (Vec<Key<W>>, Vec<usize>) = sorted.into_iter().unzip();
        let mut found = Vec::new();
        let mut hits = Hits::default();
        self.read(|reader| {
            let mut damage = Ok(());
            for &level in levels {
                if keys.is_empty() {
                    break;
                }
                found.clear();
                hits.ranks.clear();
                let joined = reader.level(&self.store, level).rank_all(&keys, |at, rank| {
                    found.push(at);
                    hits.ranks.push(rank);
                });
                if let Err(error) = joined {
                    damage = Err(defer(&self.store, error)?);
                }
                hits.places.clear();
                hits.places.extend(found.iter().map(|&at| places[at]));
                remove(&mut keys, &found);
                remove(&mut places, &found);
                on_hits(reader, level, &hits)?;
            }
            if keys.is_empty() { Ok(()) } else { damage }
        })
    }

    /// The keys of `ids`, which ascend in `level`, end to end.
    pub(crate) fn keys_of(&self, level: &Level, ids: &[u64]) -> Result<Vec<u64>> {
        let mut keys = Vec::with_capacity(ids.len() * self.store.key_words());
        self.read(|reader| {
            reader.level(&self.store, level).select(&ranks_of(level, ids), &mut keys)
        })?;
        Ok(keys)
    }

    /// The ids of the parents of `ids`, which ascend in `level`. Roots have none.
    pub(crate) fn parents_of(&self, level: &Level, ids: &[u64]) -> Result<Option<Vec<u64>>> {
        let Some(before) = self.level_before(level) else { return Ok(None) };
        let mut parents = Vec::with_capacity(ids.len());
        self.read(|reader| {
            reader.level(&self.store, level).select_parents(&ranks_of(level, ids), &mut parents)
        })?;
        parents.iter_mut().for_each(|rank| *rank += before.ids().start);
        Ok(Some(parents))
    }

    pub(super) fn level_before(&self, level: &Level) -> Option<&Level> {
        level.depth().checked_sub(1).map(|depth| &self.store.levels()[depth as usize])
    }

    /// Visits the nodes that have `ids`, in order.
    pub(super) fn scan(&self, ids: Range<u64>, mut visit: impl FnMut(StoredNode)) -> Result<()> {
        self.read(|reader| {
            let mut id = ids.start;
            while let Some(level) = self.store.level_of(id).filter(|_| id < ids.end) {
                let ranks = id - level.ids().start..ids.end - level.ids().start;
                let first_parent = self.level_before(level).map(|before| before.ids().start);
                let mut level_reader = reader.level(&self.store, level);
                let nodes = level_reader.first_nodes(ranks)?;
                for (key, rank) in
                    nodes.keys.chunks_exact(self.store.key_words()).zip(nodes.parents)
                {
                    let parent = first_parent.map(|first| first + rank);
                    visit(StoredNode { id, depth: level.depth(), key, parent });
                    id += 1;
                }
            }
            if id < ids.end { self.store.check_all_listed() } else { Ok(()) }
        })
    }
}

/// What `read` gives for each of `ids`. It gets them in ascending order, which reads each page once.
pub(crate) fn read_in_order<T: Copy>(
    ids: &[Option<u64>],
    read: impl FnOnce(&[u64]) -> Result<Vec<Option<T>>>,
) -> Result<Vec<Option<T>>> {
    let mut sorted =
        Vec::from_iter(ids.iter().zip(0usize..).filter_map(|(id, place)| Some(((*id)?, place))));
    sorted.sort_unstable_by_key(|&(id, _)| id);
    let (ascending, places): (Vec<u64>, Vec<usize>) = sorted.into_iter().unzip();
    let mut all = vec![None; ids.len()];
    for (place, item) in places.into_iter().zip(read(&ascending)?) {
        all[place] = item;
    }
    Ok(all)
}

fn ranks_of(level: &Level, ids: &[u64]) -> Vec<u64> {
    let first_id = level.ids().start;
    ids.iter().map(|id| id - first_id).collect()
}

/// Removes the items at `places`, which ascend.
fn remove<T>(items: &mut Vec<T>, places: &[usize]) {
    if places.len() == items.len() {
        items.clear();
    } else if !places.is_empty() {
        let mut all = 0..;
        let mut gone = places.iter().copied().peekable();
        items.retain(|_| all.next().and_then(|place| gone.next_if_eq(&place)).is_none());
    }
}
