//! Look-ups in sorted batches, which read each page once.

use plytree_engine::{Children, Rules, Value};
use plytree_storage::{self as storage, Dedup, Level, Reader};

use super::View;
use crate::Result;
use crate::join::join;
use crate::key::{self, Key, with_width};
use crate::roots::recurrence;
use crate::solve::decode;

/// The place of a key in its batch, and its rank in a level.
pub(crate) type Hit = (usize, u64);

type Found<'a> = &'a mut dyn FnMut(&mut Reader, &Level, &[Hit]) -> storage::Result<()>;

impl View {
    /// The id of the shallowest node of each of `keys`.
    pub(super) fn find_all(&self, keys: &[u64]) -> Result<Vec<Option<u64>>> {
        self.ids_in(keys, &Vec::from_iter(self.search_order()))
    }

    fn ids_in(&self, keys: &[u64], levels: &[&Level]) -> Result<Vec<Option<u64>>> {
        let mut ids = vec![None; keys.len() / self.store.key_words()];
        self.find_each(keys, levels, &mut |_, level, hits| {
            hits.iter().for_each(|&(place, rank)| ids[place] = Some(level.ids().start + rank));
            Ok(())
        })?;
        Ok(ids)
    }

    /// Gives `found` each of `levels` with those of `keys` that it is the first to hold, by rank.
    pub(crate) fn find_each(&self, keys: &[u64], levels: &[&Level], found: Found) -> Result<()> {
        with_width!(self.store.key_words(), W => self.find_sorted::<W>(key::split(keys), levels, found))
    }

    fn find_sorted<const W: usize>(
        &self,
        keys: &[Key<W>],
        levels: &[&Level],
        found: Found,
    ) -> Result<()> {
        let mut sorted = Vec::from_iter(keys.iter().copied().zip(0usize..));
        sorted.sort_unstable_by_key(|&(key, _)| key);
        let (mut keys, mut places): (Vec<Key<W>>, Vec<usize>) = sorted.into_iter().unzip();
        let mut hits = Vec::new();
        self.read(|store, reader| {
            for &level in levels {
                hits.clear();
                join(reader, (store, level), &keys, |at, rank| hits.push((at, rank)))?;
                remove(&mut keys, &hits);
                let gone = hits.clone();
                hits.iter_mut().for_each(|(at, _)| *at = places[*at]);
                remove(&mut places, &gone);
                found(reader, level, &hits)?;
            }
            Ok(())
        })
    }

    /// The levels that a move from `depth` can lead to, the likeliest first.
    pub(crate) fn levels_after(&self, depth: u32, rules: &dyn Rules) -> Vec<&Level> {
        let (levels, next) = (self.store.levels(), depth + 1);
        let is_global = self.store.manifest().identity.dedup == Dedup::Global;
        // A position that was dropped may have come back deeper.
        let end =
            if self.store.is_sampled() { levels.len() } else { levels.len().min(next as usize) };
        let may_repeat = |level: &&Level| {
            is_global
                && level.depth() != next
                && recurrence(&self.store, rules).allows(level.depth().abs_diff(next))
        };
        levels
            .get(next as usize)
            .into_iter()
            .chain(levels[..end].iter().rev().filter(may_repeat))
            .collect()
    }

    /// Whether the moves of the nodes at `depth` were followed.
    pub(crate) fn is_expanded(&self, depth: u32) -> bool {
        self.store.manifest().exhausted || depth + 1 < self.store.manifest().levels
    }

    /// About how many edges leave a node at `depth`, and at least one.
    pub(crate) fn branching(&self, depth: u32) -> usize {
        let known = &self.store.levels()[..self.store.levels().len().min(depth as usize + 2)];
        let ratio =
            |[parents, level]: &[Level; 2]| level.facts().edges_in.div_ceil(parents.nodes());
        known.last_chunk().map_or(1, ratio).max(1) as usize
    }

    /// The keys of `ids`, which ascend in `level`, end to end.
    pub(crate) fn keys_of(&self, level: &Level, ids: &[u64]) -> Result<Vec<u64>> {
        let words = self.store.key_words();
        let mut keys = Vec::with_capacity(ids.len() * words);
        self.read(|store, reader| {
            each_page(level, ids, |page, first, ids| {
                let page = reader.keys(store, level, page)?;
                ids.iter().for_each(|id| {
                    keys.extend_from_slice(&page[(id - first) as usize * words..][..words])
                });
                Ok(())
            })
        })?;
        Ok(keys)
    }

    /// The solved values of `ids`.
    pub(crate) fn values_of(&self, ids: &[u64]) -> Result<Vec<Option<Value>>> {
        self.read(|store, reader| {
            ids.iter().map(|&id| Ok(reader.value(store, id)?.and_then(decode))).collect()
        })
    }

    /// The parents of `ids`, which ascend in `level`. Roots have none.
    pub(crate) fn parents_of(
        &self,
        reader: &mut Reader,
        level: &Level,
        ids: &[u64],
    ) -> storage::Result<Option<Vec<u64>>> {
        let Some(before) = level.depth().checked_sub(1) else { return Ok(None) };
        let (start, mut parents) =
            (self.store.levels()[before as usize].ids().start, Vec::with_capacity(ids.len()));
        each_page(level, ids, |page, first, ids| {
            let ranks = reader.parents(&self.store, level, page)?;
            parents.extend(ids.iter().map(|id| start + ranks[(id - first) as usize]));
            Ok(())
        })?;
        Ok(Some(parents))
    }

    /// Visits the edges of `keys`, which are nodes at `depth`, in order: each one's source as a
    /// place in `keys`, and its target if the tree has it. About `batch` are resolved at a time.
    pub(crate) fn follow(
        &self,
        rules: &dyn Rules,
        (depth, keys): (u32, &[u64]),
        batch: usize,
        mut visit: impl FnMut(usize, Option<u64>),
    ) -> Result<()> {
        const PARENTS: usize = 256;
        let (words, levels) = (self.store.key_words(), self.levels_after(depth, rules));
        let (mut children, mut targets, mut sources) =
            (Children::default(), Vec::new(), Vec::new());
        for (parents, first) in keys.chunks(PARENTS * words).zip((0..).step_by(PARENTS)) {
            rules.expand(parents, &mut children)?;
            targets.extend_from_slice(&children.keys);
            sources.extend(children.parents.iter().map(|place| first + place));
            if sources.len() >= batch || (first as usize + PARENTS) * words >= keys.len() {
                let ids = self.ids_in(&targets, &levels)?;
                sources.drain(..).zip(ids).for_each(|(source, id)| visit(source as usize, id));
                targets.clear();
            }
        }
        Ok(())
    }
}

/// Visits each page that holds some of `ids`, with its first id and those ids.
fn each_page(
    level: &Level,
    mut ids: &[u64],
    mut visit: impl FnMut(u64, u64, &[u64]) -> storage::Result<()>,
) -> storage::Result<()> {
    while let Some(&id) = ids.first() {
        let (page, start) = (level.locate(id).0, level.ids().start);
        let ranks = level.ranks_of(page);
        let (here, later) = ids.split_at(ids.partition_point(|&id| id < start + ranks.end));
        visit(page, start + ranks.start, here)?;
        ids = later;
    }
    Ok(())
}

/// Removes the items at the places of `hits`, which ascend.
fn remove<T>(items: &mut Vec<T>, hits: &[Hit]) {
    if hits.len() == items.len() {
        items.clear();
    } else if !hits.is_empty() {
        let (mut all, mut gone) = (0.., hits.iter().map(|hit| hit.0).peekable());
        items.retain(|_| all.next().and_then(|place| gone.next_if_eq(&place)).is_none());
    }
}
