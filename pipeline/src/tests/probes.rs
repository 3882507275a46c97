//! Probes, best moves and parents, against what the tree gives by other ways.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use plytree_engine::{Game, Key, Outcome, games};

use super::maze::Maze;
use super::{grow, tiny};
use crate::{Control, Dedup, Depth, Job, Node, Probed, Resources, Roots, Sampling, Tree, solve};

fn nodes(tree: &Tree) -> impl Iterator<Item = Node> {
    (0..).map_while(|id| tree.node(id).unwrap())
}

fn solved(job: &Job, out: &Path) {
    grow(job, out, &tiny(2, 1 << 20));
    solve(out, &*job.rules, &Resources::default(), Control::default()).unwrap();
}

fn two_piece_table(out: &Path) -> Job {
    let rules = games::by_name("russian").unwrap();
    let job = Job { roots: Roots::pieces(2), ..Job::new(rules, Depth::All) };
    solved(&job, out);
    job
}

#[test]
fn probes_agree_with_values_in_any_cache_and_on_two_threads() {
    let out = tempfile::tempdir().unwrap();
    let job = two_piece_table(out.path());
    let tree = Tree::open(out.path()).unwrap();
    let ids = Vec::from_iter(0..tree.stats().unwrap().nodes);
    let values = tree.view().values(&ids).unwrap();
    let expected = Vec::from_iter(nodes(&tree).map(|node| node.key).zip(values));
    for cache_bytes in [0, 30_000, 1 << 20] {
        let tree = Tree::open_with(out.path(), job.rules.clone(), Some(cache_bytes)).unwrap();
        let probe_all = |stride: usize| {
            for step in 0..expected.len() {
                let (key, value) = &expected[step * stride % expected.len()];
                assert_eq!(tree.probe(key).unwrap(), *value);
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(|| probe_all(1));
            probe_all(1009);
        });
    }
}

#[test]
fn a_cached_probe_answers_only_from_pages_that_were_read() {
    let out = tempfile::tempdir().unwrap();
    let rules = two_piece_table(out.path()).rules;
    let tree = Tree::open(out.path()).unwrap();
    let [first, neighbour, far] = [0, 1, 5000].map(|id| tree.node(id).unwrap().unwrap().key);
    assert_eq!(tree.probe_cached(&first).unwrap(), Probed::NotCached);
    // Too many pieces need no page.
    assert_eq!(tree.probe_cached(&rules.start()).unwrap(), Probed::Answer(None));

    tree.find_id(&first).unwrap();
    assert_eq!(tree.probe_cached(&first).unwrap(), Probed::NotCached);
    let value = tree.probe(&first).unwrap();
    assert!(value.is_some());
    assert_eq!(tree.probe_cached(&first).unwrap(), Probed::Answer(value));
    let cached = tree.probe_cached(&neighbour).unwrap();
    assert_eq!(cached, Probed::Answer(tree.value(1).unwrap()));
    assert_eq!(tree.probe_cached(&far).unwrap(), Probed::NotCached);
}

#[test]
fn a_preloaded_tree_answers_every_probe_from_its_cache() {
    let rules = games::by_name("russian").unwrap();
    let whole = Job::new(rules.clone(), Depth::Plies(7));
    let kings = rules.parse_position("W:WKa1:BKb8").unwrap().into();
    let is_unpacked = |tree: &Tree| tree.view().store.unpacked().is_some();
    let mut has_packed = false;
    for job in [
        Job { roots: Roots::pieces(2), ..Job::new(rules.clone(), Depth::All) },
        Job { roots: kings, dedup: Dedup::Level, ..whole.clone() },
        Job { symmetry: true, ..whole.clone() },
        Job { sampling: Some(Sampling::new(3000, 1)), ..whole.clone() },
        whole,
    ] {
        let out = tempfile::tempdir().unwrap();
        solved(&job, out.path());
        let open = |bytes| Tree::open_with(out.path(), rules.clone(), Some(bytes)).unwrap();
        assert!(!open(10_000).preload().unwrap());
        let other = open(8 << 20);
        // The least cache that holds it all, and one with room to unpack it.
        let sizes = std::iter::successors(Some(10_000), |bytes| Some(bytes * 5 / 4));
        let tight = sizes.map(open).find(|tree| tree.preload().unwrap()).unwrap();
        let roomy = open(8 << 20);
        roomy.probe(&rules.start()).unwrap();
        assert!(roomy.preload().unwrap() && is_unpacked(&roomy));
        has_packed |= !is_unpacked(&tight);
        for (node, tree) in nodes(&other).flat_map(|node| [(node.clone(), &tight), (node, &roomy)])
        {
            let value = other.probe(&node.key).unwrap();
            assert_eq!(tree.probe_cached(&node.key).unwrap(), Probed::Answer(value));
            if node.id % 7 == 0 {
                assert_eq!(tree.children(&node).unwrap(), other.children(&node).unwrap());
            }
        }
    }
    assert!(has_packed);
}

#[test]
fn a_tree_whose_positions_come_again_in_hundreds_of_levels_stays_in_pages() {
    let out = tempfile::tempdir().unwrap();
    let rules = games::by_name("takeaway").unwrap();
    let roots = rules.parse_position("200").unwrap().into();
    let job = Job { roots, dedup: Dedup::Level, ..Job::new(rules, Depth::All) };
    grow(&job, out.path(), &tiny(2, 1 << 20));
    let tree = Tree::open(out.path()).unwrap();
    assert!(tree.preload().unwrap() && tree.view().store.unpacked().is_none());
}

#[test]
fn a_position_that_tells_its_ply_is_sought_in_that_level_alone() {
    let out = tempfile::tempdir().unwrap();
    let rules = games::by_name("connect4-4x4").unwrap();
    grow(&Job::new(rules.clone(), Depth::Plies(5)), out.path(), &tiny(2, 1 << 20));
    let tree = Tree::open(out.path()).unwrap();
    let too_deep: Key = rules.parse_position("223322").unwrap();
    assert_eq!(tree.probe_cached(&too_deep).unwrap(), Probed::Answer(None));
}

#[test]
fn best_moves_are_all_that_keep_the_value() {
    let out = tempfile::tempdir().unwrap();
    let rules = two_piece_table(out.path()).rules;
    let tree = Tree::open(out.path()).unwrap();
    let mut outcomes = BTreeSet::new();
    for node in nodes(&tree) {
        // The lower, the better for the side that has just moved.
        let worth = |key: &Key| {
            let value = tree.probe(key).unwrap().unwrap();
            let distance = i64::from(value.distance.unwrap_or(0));
            (value.outcome, if value.outcome == Outcome::Loss { distance } else { -distance })
        };
        let mut moves = rules.moves(&node.key).unwrap();
        let best = moves.iter().map(|mv| worth(&mv.key)).min();
        moves.retain(|mv| Some(worth(&mv.key)) == best);
        assert_eq!(tree.best_moves(&node.key).unwrap(), moves);
        outcomes.extend(best.map(|(outcome, _)| outcome));
    }
    assert_eq!(outcomes.len(), 3);
}

#[test]
fn parents_are_the_inverse_of_children() {
    let maze = Job::new(Maze { rooms: 300, key_words: 3, doors: 5 }.into_rules(), Depth::All);
    let rules = games::by_name("russian").unwrap();
    let roots = rules.parse_position("W:WKa1:BKb8").unwrap().into();
    let kings = Job { roots, ..Job::new(rules, Depth::Plies(4)) };
    for job in [
        Job { sampling: Some(Sampling::new(20, 1)), ..maze.clone() },
        Job { dedup: Dedup::Level, ..kings.clone() },
        maze,
        kings,
    ] {
        let out = tempfile::tempdir().unwrap();
        grow(&job, out.path(), &tiny(2, 1 << 20));
        let tree = Tree::open_with(out.path(), job.rules.clone(), None).unwrap();
        let mut expected = BTreeMap::<u64, BTreeSet<u64>>::new();
        for node in nodes(&tree).filter(|node| Some(node.depth) != job.depth.plies()) {
            for child in tree.children(&node).unwrap().iter().filter_map(|edge| edge.id) {
                expected.entry(child).or_default().insert(node.id);
            }
        }
        assert!(expected.values().any(|parents| parents.len() > 2));
        for node in nodes(&tree).step_by(3) {
            let parents = tree.parents(&node, Some(2), Control::default()).unwrap();
            assert_eq!(parents, Vec::from_iter(expected.remove(&node.id).unwrap_or_default()));
        }
    }
}
