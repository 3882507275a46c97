//! The search as anyone would write it, on one position at a time.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use plytree_engine::Key;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{Dedup, Edge, Job, Sampling, Tree};

#[derive(Debug, Default, PartialEq)]
pub(super) struct Level {
    /// Each key, with its parent's id.
    pub(super) nodes: BTreeMap<Key, Option<u64>>,
    pub(super) edges_in: u64,
    is_sampled: bool,
}

pub(super) fn search(job: &Job) -> Vec<Level> {
    let mut levels = vec![Level::default()];
    let plant = |keys: &[u64]| {
        levels[0].nodes.extend(keys.chunks(job.rules.key_words()).map(|key| (key.to_vec(), None)));
        Ok(())
    };
    job.roots.each(&*job.rules, plant).unwrap();
    let mut seen = HashSet::new();
    let mut id = 0;
    while job.depth.plies().is_none_or(|plies| levels.len() <= plies as usize) {
        let parents = &levels[levels.len() - 1].nodes;
        let mut next = Level::default();
        if job.dedup == Dedup::Global {
            seen.extend(parents.keys().cloned());
        }
        for parent in parents.keys() {
            let children: BTreeSet<_> =
                job.rules.moves(parent).unwrap().into_iter().map(|mv| mv.key).collect();
            next.edges_in += children.len() as u64;
            for child in children.into_iter().filter(|child| !seen.contains(child)) {
                next.nodes.entry(child).or_insert(Some(id));
            }
            id += 1;
        }
        if let Some(Sampling { width, seed, .. }) = job.sampling {
            let seed = xxh3_64_with_seed(&(levels.len() as u32).to_le_bytes(), seed);
            let hash = |key: &Key| {
                xxh3_64_with_seed(
                    &Vec::from_iter(key.iter().flat_map(|word| word.to_le_bytes())),
                    seed,
                )
            };
            let mut nodes = Vec::from_iter(next.nodes);
            nodes.sort_by_cached_key(|(key, _)| (hash(key), key.clone()));
            next.is_sampled = nodes.len() as u64 > width;
            next.nodes = nodes.into_iter().take(width as usize).collect();
        }
        if next.nodes.is_empty() {
            break;
        }
        levels.push(next);
    }
    levels
}

/// Checks every node of the tree in `out` by id, and some by position and by line.
pub(super) fn assert_stored(job: &Job, out: &Path) {
    let tree = Tree::open_with(out, job.rules.clone(), Some(1 << 20)).unwrap();
    let levels = search(job);
    let stored: Vec<_> =
        tree.stats().unwrap().levels.iter().map(|at| (at.nodes, at.edges_in)).collect();
    assert_eq!(
        stored,
        Vec::from_iter(levels.iter().map(|at| (at.nodes.len() as u64, at.edges_in)))
    );
    assert_eq!(tree.is_sampled(), levels.iter().any(|level| level.is_sampled));
    let mut id = 0;
    for (depth, level) in (0..).zip(&levels) {
        for (key, &parent) in &level.nodes {
            let node = tree.node(id).unwrap().unwrap();
            assert_eq!((&node.key, node.depth), (key, depth));
            assert_eq!(tree.parent(&node).unwrap().map(|parent| parent.id), parent);
            if id % 61 == 0 {
                assert_eq!(tree.find_after(depth, key).unwrap().as_ref(), Some(&node));
                let play =
                    |key: Key, edge: Edge| job.rules.play(&key, &edge.successor.text).unwrap().key;
                let (root, line) = tree.line(&node).unwrap();
                assert_eq!((root.depth, &line.into_iter().fold(root.key, play)), (0, key));
            }
            id += 1;
        }
    }
    assert_eq!(tree.node(id).unwrap(), None);

    let mut scanned = Vec::new();
    tree.scan(0..u64::MAX, |node| scanned.push((node.key.to_vec(), node.parent))).unwrap();
    assert!(
        scanned
            .iter()
            .map(|(key, parent)| (key, parent))
            .eq(levels.iter().flat_map(|level| &level.nodes))
    );
    // Every key twice, and each with a stranger beside it.
    let shallowest = BTreeMap::from_iter(
        (0..id).zip(&scanned).map(|(id, (key, _))| (key, id)).collect::<Vec<_>>().into_iter().rev(),
    );
    let asked = Vec::from_iter(scanned.iter().flat_map(|(key, _)| {
        [key.clone(), key.iter().map(|word| word ^ 2).collect(), key.clone()]
    }));
    let expected = Vec::from_iter(asked.iter().map(|key| shallowest.get(key).copied()));
    assert_eq!(tree.find_many(&asked.concat()).unwrap(), expected);
    for (key, id) in asked.iter().zip(expected) {
        assert_eq!(tree.find_id(key).unwrap(), id);
    }
}
