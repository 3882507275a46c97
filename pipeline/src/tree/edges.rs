//! Following edges. A tree stores none but each node's parent, so they come from the rules: the
//! children of many nodes are made, sorted, and joined with the levels that may hold them.

use std::ops::Range;

use plytree_engine::{Children, Rules};
use plytree_storage::{Level, Parent};

use super::{View, levels_that_may_hold};
use crate::job::Result;

/// The nodes whose children are asked for at a time.
const CHUNK_NODES: usize = 64;

/// An edge, by the ids of its ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(crate) source: u64,
    /// None if the tree lacks the position.
    pub(crate) target: Option<u64>,
    /// Whether the source is the target's stored parent. See [`EdgeScan::mark_tree_edges`].
    pub(crate) is_tree: bool,
}

/// A batch of [`Link`]s. It may hold millions, so it keeps them in 12 bytes each.
pub(crate) struct Links<'a> {
    ids: &'a [u64],
    /// The place of each source among `ids`.
    sources: Vec<u32>,
    /// Each target's id above a bit for `is_tree`, or [`NO_TARGET`].
    targets: Vec<u64>,
}

const NO_TARGET: u64 = u64::MAX << 1;

impl Links<'_> {
    pub(crate) fn iter(&self) -> impl Iterator<Item = Link> {
        self.sources.iter().zip(&self.targets).map(|(&place, &target)| Link {
            source: self.ids[place as usize],
            target: (target != NO_TARGET).then_some(target >> 1),
            is_tree: target & 1 == 1,
        })
    }
}

/// The edges that leave some nodes of one level, a batch at a time.
pub(crate) struct EdgeScan<'a> {
    view: &'a View,
    rules: &'a dyn Rules,
    depth: u32,
    /// The nodes that are still to be followed, and their keys.
    ids: &'a [u64],
    keys: &'a [u64],
    target_levels: Vec<&'a Level>,
    batch_edges: usize,
    marks_tree_edges: bool,
}

impl View {
    /// Whether the moves of the nodes at `depth` were followed when the tree was made.
    pub(crate) fn is_expanded(&self, depth: u32) -> bool {
        self.store.manifest().is_expanded(depth)
    }

    /// How many nodes at `depth` have somewhat under `edges` edges in all, and at least one.
    pub(crate) fn nodes_with_edges(&self, depth: u32, edges: usize) -> usize {
        let levels = self.store.levels();
        let known = &levels[..levels.len().min(depth as usize + 2)];
        let ratio =
            |[parents, level]: &[Level; 2]| level.facts().edges_in.div_ceil(parents.nodes());
        let branching = known.last_chunk().map_or(1, ratio).max(1) as usize;
        (edges / 4 * 3 / branching).max(1)
    }
}

impl<'a> EdgeScan<'a> {
    /// The edges of `ids`, which ascend at `depth` and have `keys`, about `batch_edges` at a time.
    pub(crate) fn new(
        view: &'a View,
        rules: &'a dyn Rules,
        depth: u32,
        ids: &'a [u64],
        keys: &'a [u64],
        batch_edges: usize,
    ) -> Self {
        let target_levels = levels_that_may_hold(&view.store, rules, Some(depth + 1)).collect();
        EdgeScan {
            view,
            rules,
            depth,
            ids,
            keys,
            target_levels,
            batch_edges,
            marks_tree_edges: false,
        }
    }

    /// Seeks targets only in the levels that begin within `ids`.
    pub(crate) fn limit_targets(&mut self, ids: &Range<u64>) {
        self.target_levels.retain(|level| ids.contains(&level.ids().start));
    }

    /// Sets [`Link::is_tree`], at the cost of reading the targets' parents.
    pub(crate) fn mark_tree_edges(&mut self) {
        self.marks_tree_edges = true;
    }

    /// The next edges, in the order of their sources. Moves that reach one position are one edge.
    pub(crate) fn next_batch(&mut self) -> Result<Option<Links<'a>>> {
        let rules = self.rules;
        self.next_batch_of(|keys, children| Ok(rules.expand(keys, children)?))
    }

    /// A link for each child that `expand` gives, in its order. It works as [`Rules::expand`] does.
    pub(crate) fn next_batch_of(
        &mut self,
        mut expand: impl FnMut(&[u64], &mut Children) -> Result<()>,
    ) -> Result<Option<Links<'a>>> {
        if self.ids.is_empty() {
            return Ok(None);
        }
        let mut children = Children::default();
        let mut links = Links { ids: self.ids, sources: Vec::new(), targets: Vec::new() };
        let source_keys = self.keys;
        let mut target_keys = Vec::new();
        while !self.ids.is_empty() && links.sources.len() < self.batch_edges {
            let count = self.ids.len().min(CHUNK_NODES);
            let (keys, later_keys) = self.keys.split_at(count * self.view.store.key_words());
            expand(keys, &mut children)?;
            target_keys.extend_from_slice(&children.keys);
            let first_place = (links.ids.len() - self.ids.len()) as u32;
            links.sources.extend(children.parents.iter().map(|place| first_place + place));
            self.ids = &self.ids[count..];
            self.keys = later_keys;
        }
        self.find_targets(source_keys, &target_keys, &mut links)?;
        Ok(Some(links))
    }

    fn find_targets(
        &self,
        source_keys: &[u64],
        target_keys: &[u64],
        links: &mut Links,
    ) -> Result<()> {
        links.targets = vec![NO_TARGET; links.sources.len()];
        let store = &self.view.store;
        let first_source = store.levels()[self.depth as usize].ids().start;
        let words = store.key_words();
        self.view.find_each(target_keys, &self.target_levels, &mut |reader, level, hits| {
            let first_target = level.ids().start;
            let mut found = hits.places.iter().zip(&hits.ranks);
            if !self.marks_tree_edges || level.depth() != self.depth + 1 {
                found.for_each(|(&place, rank)| links.targets[place] = (first_target + rank) << 1);
                return Ok(());
            }
            reader.level(store, level).each_parent(&hits.ranks, |parent| {
                let (&place, rank) = found.next().expect("each hit has one parent");
                let source = links.sources[place] as usize;
                let is_tree = match parent {
                    Parent::Rank(rank) => links.ids[source] == first_source + rank,
                    Parent::Key(key) => key.iter().eq(&source_keys[source * words..][..words]),
                };
                links.targets[place] = (first_target + rank) << 1 | u64::from(is_tree);
            })
        })
    }
}
