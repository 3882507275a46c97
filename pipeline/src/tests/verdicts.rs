//! Trees whose files are sound and whose nodes are wrong.

use std::path::Path;

use plytree_engine::{Game, Key};
use plytree_storage::{Folder, LevelFacts, RangeWriter, Writer};

use super::maze::Maze;
use super::reference::search;
use super::{grow, judge, tiny};
use crate::{Depth, Job};

const DEPTH: u32 = 5;

type Nodes = Vec<(Key, u64)>;

/// The problems of a tree whose last level went through `spoil`, which also gets the root.
fn problems_after(spoil: impl FnOnce(&mut Nodes, &mut LevelFacts, Key)) -> Vec<String> {
    let mut job =
        Job::new(Maze { rooms: 9000, key_words: 2, doors: 8 }.into_rules(), Depth::Plies(DEPTH));
    let mut levels = search(&job);
    let last = levels.pop().unwrap();
    let first_parent: usize =
        levels[..levels.len() - 1].iter().map(|level| level.nodes.len()).sum();
    let rank = |id: Option<u64>| id.unwrap() - first_parent as u64;
    let mut nodes: Nodes =
        last.nodes.into_iter().map(|(key, parent)| (key, rank(parent))).collect();
    let mut facts = LevelFacts { edges_in: last.edges_in, ..LevelFacts::default() };
    spoil(&mut nodes, &mut facts, job.rules.start());

    let out = tempfile::tempdir().unwrap();
    job.depth = Depth::Plies(DEPTH - 1);
    grow(&job, out.path(), &tiny(1, 0));
    commit(&job, out.path(), facts, nodes);
    judge(&job, out.path(), &tiny(2, 0)).problems
}

fn commit(job: &Job, out: &Path, facts: LevelFacts, nodes: Nodes) {
    let mut writer = Writer::open(&Folder::new(out), &identity(job), 0).unwrap();
    let (keys, parents): (Vec<_>, Vec<_>) = nodes.into_iter().unzip();
    let path = out.join("table");
    let mut table = RangeWriter::new(&path, DEPTH, 0, 2);
    table.append(&keys.concat(), &parents).unwrap();
    writer.commit(facts, vec![(table.finish().unwrap().unwrap(), path)]).unwrap();
}

#[track_caller]
fn assert_one(problems: &[String], words: &str) {
    assert!(matches!(problems, [problem] if problem.contains(words)), "{problems:?}");
}

#[test]
fn an_unspoilt_level_passes() {
    assert_eq!(problems_after(|nodes, _, _| assert!(nodes.len() > 2048)), [""; 0]);
}

#[test]
fn a_missing_node_is_found() {
    assert_one(&problems_after(|nodes, _, _| drop(nodes.remove(0))), "1 positions are missing");
    assert_one(
        &problems_after(|nodes, _, _| nodes.truncate(nodes.len() - 3)),
        "3 positions are missing",
    );
}

#[test]
fn a_node_of_an_earlier_level_is_found() {
    let with_root = |nodes: &mut Nodes, _: &mut _, root| {
        nodes.push((root, 0));
        nodes.sort();
    };
    assert_one(&problems_after(with_root), "1 positions are not new here");
}

#[test]
fn a_node_stored_twice_is_found() {
    assert_one(&problems_after(|nodes, _, _| nodes.insert(9, nodes[9].clone())), "stored twice");
    let across_pages = problems_after(|nodes, _, _| nodes.insert(1023, nodes[1023].clone()));
    assert_one(&across_pages, "not where a look-up would seek");
}

#[test]
fn a_wrong_parent_is_found() {
    assert_one(&problems_after(|nodes, _, _| nodes[700].1 += 1), "under the wrong parent");
}

#[test]
fn a_wrong_edge_count_is_found() {
    assert_one(&problems_after(|_, facts, _| facts.edges_in += 1), "are recorded");
}

#[test]
fn a_false_claim_of_exhaustion_is_found() {
    let job = Job::new(Maze { rooms: 9000, key_words: 1, doors: 8 }.into_rules(), Depth::Plies(2));
    let out = tempfile::tempdir().unwrap();
    grow(&job, out.path(), &tiny(1, 0));
    Writer::open(&Folder::new(out.path()), &identity(&job), 0).unwrap().set_exhausted().unwrap();
    assert_one(&judge(&job, out.path(), &tiny(1, 0)).problems, "missing");
}

fn identity(job: &Job) -> plytree_storage::Identity {
    let mut roots = crate::job::RootsHash::default();
    roots.add(&job.rules.start());
    job.identity(roots.finish())
}
