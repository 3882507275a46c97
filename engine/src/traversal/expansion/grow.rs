//! Makes a [`MoveTree`], level by level.
//!
//! Threads expand a wave of parents, and the caller then adds their children in order. So the tree
//! does not depend on the threads, and its size is known before any memory is taken for it.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{Expansion, MoveTree};
use crate::rules::{Error, Game, Result};
use crate::system::Workers;

const BATCH_PARENTS: u32 = 64;
/// A wave has this many batches for each thread, or fewer under a small limit.
const WAVE_BATCHES: u64 = 64;

/// The children of some parents.
#[derive(Default)]
struct Batch {
    keys: Vec<u64>,
    /// How many each parent has.
    counts: Vec<u32>,
}

pub(super) fn grow<G: Game>(expansion: Expansion<G>, depth: u32) -> Result<MoveTree<G>> {
    let Expansion { game, root, threads, memory_limit, merge_transpositions } = expansion;
    let workers = Workers::new(threads)?;
    let mut keys = vec![0; game.key_words()];
    game.encode(&root, &mut keys);
    let targets = merge_transpositions.then(Vec::new);
    let tree = MoveTree {
        game,
        keys,
        parents: vec![0],
        first_edges: vec![0],
        targets,
        levels: vec![0, 1],
    };
    let mut builder = TreeBuilder { tree, ids_by_key: HashTable::new(), memory_limit };
    builder.ids_by_key.insert_unique(hash(builder.tree.key(0)), 0, |_| 0);

    let wave =
        (WAVE_BATCHES * threads as u64).min(memory_limit >> 20).max(1) as u32 * BATCH_PARENTS;
    for depth in 1..=depth {
        let [start, end] = [depth - 1, depth].map(|level| builder.tree.levels[level as usize]);
        for first in (start..end).step_by(wave as usize) {
            let parents = first..first.saturating_add(wave).min(end);
            let batches = workers.map(
                &mut vec![(); threads],
                parents.len().div_ceil(BATCH_PARENTS as usize),
                |_, batch| {
                    let first = first + batch as u32 * BATCH_PARENTS;
                    expand(
                        &builder.tree,
                        first..first.saturating_add(BATCH_PARENTS).min(parents.end),
                    )
                },
            )?;
            builder.make_room(&batches).ok_or(Error::OutOfMemory { depth, limit: memory_limit })?;
            batches.iter().for_each(|batch| builder.add(batch));
        }
        match builder.tree.size() as u32 {
            size if size == end => break,
            size => builder.tree.levels.push(size),
        }
    }
    Ok(builder.tree)
}

fn expand<G: Game>(tree: &MoveTree<G>, parents: Range<u32>) -> Result<Batch> {
    let game = &tree.game;
    let mut batch = Batch::default();
    for parent in parents {
        let position = game.decode(tree.key(parent));
        let mut count = 0;
        game.moves(&position, |mv| {
            let start = batch.keys.len();
            batch.keys.resize(start + game.key_words(), 0);
            game.encode(&game.play(&position, &mv), &mut batch.keys[start..]);
            count += 1;
        })?;
        batch.counts.push(count);
    }
    Ok(batch)
}

fn hash(key: &[u64]) -> u64 {
    FixedState::default().hash_one(key)
}

struct TreeBuilder<G> {
    tree: MoveTree<G>,
    /// The nodes by key, if transpositions are merged.
    ids_by_key: HashTable<u32>,
    memory_limit: u64,
}

impl<G: Game> TreeBuilder<G> {
    /// Makes room for `batches`, even if all of them are new, unless the limit or the system
    /// forbids it. Spare capacity is never touched, so it does not count.
    fn make_room(&mut self, batches: &[Batch]) -> Option<()> {
        let TreeBuilder { tree, ids_by_key, memory_limit } = self;
        let parents: usize = batches.iter().map(|batch| batch.counts.len()).sum();
        let words: usize = batches.iter().map(|batch| batch.keys.len()).sum();
        let children = words / tree.game.key_words();
        let edges = tree.first_edges[tree.first_edges.len() - 1] as usize + children;
        u32::try_from(edges + 1).ok()?;

        let mut numbers = tree.size() + children + tree.first_edges.len() + parents;
        let mut table_bytes = ids_by_key.allocation_size();
        if tree.targets.is_some() {
            numbers += edges;
            if ids_by_key.len() + children > ids_by_key.capacity() {
                // While it grows, the table stands beside one of twice its size.
                table_bytes += 2 * table_bytes.max(6 * (ids_by_key.len() + children));
            }
        }
        // The batches hold the new keys a second time.
        let bytes = size_of::<u64>() * (tree.keys.len() + 2 * words)
            + size_of::<u32>() * numbers
            + table_bytes;
        if bytes as u64 > *memory_limit {
            return None;
        }
        tree.keys.try_reserve(words).ok()?;
        tree.parents.try_reserve(children).ok()?;
        tree.first_edges.try_reserve(parents).ok()?;
        if let Some(targets) = &mut tree.targets {
            targets.try_reserve(children).ok()?;
            ids_by_key.try_reserve(children, |&id| hash(tree.key(id))).ok()?;
        }
        Some(())
    }

    /// Adds the children of the next parents in order, as new nodes or as edges to known ones.
    fn add(&mut self, batch: &Batch) {
        let TreeBuilder { tree, ids_by_key, .. } = self;
        let mut keys = batch.keys.chunks_exact(tree.game.key_words());
        for &count in &batch.counts {
            let parent = tree.first_edges.len() - 1;
            tree.first_edges.push(tree.first_edges[parent] + count);
            for key in keys.by_ref().take(count as usize) {
                let new = tree.size() as u32;
                let mut target = new;
                if tree.targets.is_some() {
                    let entry = ids_by_key.entry(
                        hash(key),
                        |&id| tree.key(id) == key,
                        |&id| hash(tree.key(id)),
                    );
                    target = *entry.or_insert(new).get();
                }
                if let Some(targets) = &mut tree.targets {
                    targets.push(target);
                }
                if target == new {
                    tree.keys.extend_from_slice(key);
                    tree.parents.push(parent as u32);
                }
            }
        }
    }
}
