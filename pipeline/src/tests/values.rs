//! Solved trees against a plain solver.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use plytree_engine::callables::{Board, Position, PositionGame, Turn};
use plytree_engine::{Game, Key, Outcome, Rules, Side, Value, games};
use proptest::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::reference::assert_stored;
use super::{grow, judge, seeded, tiny};
use crate::job::MemoryPlan;
use crate::solve::solve_with;
use crate::{Control, Dedup, Depth, Error, Job, Phase, Progress, Resources, Roots, Sampling, Tree};

/// A node, with the node that each of its moves leads to.
struct Plain {
    turn: Side,
    outcome: Option<Outcome>,
    children: Vec<Option<usize>>,
}

fn plain_graph(tree: &Tree, is_exhausted: bool) -> Vec<Plain> {
    let rules = tree.rules();
    let mut nodes = Vec::new();
    tree.scan(0..u64::MAX, |node| nodes.push((node.depth, node.key.to_vec()))).unwrap();
    let name =
        |depth: u32, key: &Key| (depth * u32::from(tree.dedup() == Dedup::Level), key.clone());
    let ids = HashMap::<_, _>::from_iter(
        nodes.iter().enumerate().map(|(id, (depth, key))| (name(*depth, key), id)),
    );
    let last = nodes[nodes.len() - 1].0;
    let plain = |(depth, key): &(u32, Key)| {
        let child = |key: &Key| {
            ids.get(&name(depth + 1, key)).copied().filter(|_| is_exhausted || *depth < last)
        };
        let children = rules.moves(key).unwrap().iter().map(|mv| child(&mv.key)).collect();
        Plain { turn: rules.to_move(key), outcome: rules.outcome(key).unwrap(), children }
    };
    nodes.iter().map(plain).collect()
}

/// In how many plies `side` forces a win from each node. `wins_outside` says whether it wins the
/// positions that the tree lacks.
fn wins(graph: &[Plain], side: Side, wins_outside: bool) -> Vec<Option<u32>> {
    let result = |node: &Plain| if node.turn == side { Outcome::Win } else { Outcome::Loss };
    let mut plies =
        Vec::from_iter(graph.iter().map(|node| (node.outcome == Some(result(node))).then_some(0)));
    for round in 1.. {
        let is_won = |child: &Option<usize>| child.map_or(wins_outside, |id| plies[id].is_some());
        let is_due = |&id: &usize| match &graph[id] {
            node if plies[id].is_some() || node.outcome.is_some() => false,
            node if node.turn == side => node.children.iter().any(is_won),
            node => node.children.iter().all(is_won),
        };
        let due = Vec::from_iter((0..graph.len()).filter(is_due));
        if due.is_empty() {
            break;
        }
        due.into_iter().for_each(|id| plies[id] = Some(round));
    }
    plies
}

/// Solves the tree of `job` in very little memory, checks every value, and returns them.
fn solved(job: &Job) -> Vec<Option<Value>> {
    solved_in(job, tiny(2, 0))
}

fn solved_in(job: &Job, memory_plan: MemoryPlan) -> Vec<Option<Value>> {
    let out = tempfile::tempdir().unwrap();
    let is_exhausted = grow(job, out.path(), &memory_plan).status == crate::Status::Exhausted;
    let solved =
        solve_with(out.path(), &*job.rules, &memory_plan, out.path(), Control::default()).unwrap();
    let tree = Tree::open_with(out.path(), job.rules.clone(), None).unwrap();
    let graph = plain_graph(&tree, is_exhausted);
    let [sure, possible] =
        [false, true].map(|outside| Side::BOTH.map(|side| wins(&graph, side, outside)));
    let value = |id: usize| {
        let turn = graph[id].turn;
        let [won, lost] = [(turn, Outcome::Win), (!turn, Outcome::Loss)]
            .map(|(side, outcome)| Some(Value::new(outcome, sure[side as usize][id]?)));
        won.or(lost).or(possible
            .iter()
            .all(|plies| plies[id].is_none())
            .then(|| Value::new(Outcome::Draw, 0)))
    };
    let values = Vec::from_iter((0..graph.len()).map(value));
    (0..)
        .zip(&values)
        .for_each(|(id, value)| assert_eq!(tree.value(id).unwrap(), *value, "node {id}"));
    let count = |outcome| {
        values.iter().filter(|value| value.map(|value| value.outcome) == outcome).count() as u64
    };
    assert_eq!(
        [solved.wins, solved.losses, solved.draws, solved.unknown],
        [Some(Outcome::Win), Some(Outcome::Loss), Some(Outcome::Draw), None].map(count)
    );
    assert_eq!(judge(job, out.path(), &memory_plan).problems, [""; 0]);
    values
}

#[test]
fn russian_endings_of_three_pieces_equal_a_plain_solver() {
    let values = solved(&Job {
        roots: Roots::pieces(3),
        ..Job::new(games::by_name("russian").unwrap(), Depth::All)
    });
    assert!(values.len() > 2 * (3488 + 196_032) && values.iter().all(Option::is_some));
}

#[test]
#[ignore = "takes minutes"]
fn deep_russian_endings_of_four_pieces_equal_a_plain_solver() {
    let job =
        Job { roots: Roots::pieces(4), ..Job::new(games::by_name("russian").unwrap(), Depth::All) };
    let resources = Resources { memory: Some(512 << 20), ..Resources::default() };
    assert!(
        solved_in(&job, resources.plan_memory(&*job.rules).unwrap()).iter().all(Option::is_some)
    );
}

#[test]
fn doubts_pass_from_part_to_part() {
    let rules = games::by_name("russian").unwrap();
    let root = rules.parse_position("W:WKa1,c3:Bf6,Kh6").unwrap();
    let job = Job { roots: root.into(), ..Job::new(rules, Depth::Plies(7)) };
    for sampling in [None, Some(Sampling::new(1500, 1))] {
        let values = solved(&Job { sampling, ..job.clone() });
        assert!(
            values.contains(&None) && values.iter().flatten().any(|value| value.distance > Some(2))
        );
    }
}

/// Solves the tree at `path` until so many parts have begun, and returns the nodes of those, or of all.
fn solve_parts(job: &Job, path: &Path, parts: usize, memory_plan: MemoryPlan) -> (u64, bool) {
    let cancel = AtomicBool::new(false);
    let begun = Mutex::new((Vec::new(), Phase::Read));
    let watch = |progress: &Progress| {
        let (sizes, phase) = &mut *begun.lock().unwrap();
        if std::mem::replace(phase, progress.phase) != Phase::Expand
            && progress.phase == Phase::Expand
        {
            cancel.store(sizes.len() == parts, Relaxed);
            sizes.extend((sizes.len() < parts).then_some(progress.total));
        }
    };
    let control = Control { cancel: Some(&cancel), progress: Some(&watch) };
    let solved = solve_with(path, &*job.rules, &memory_plan, path, control);
    assert!(matches!(solved, Ok(_) | Err(Error::Stopped(_))));
    (begun.into_inner().unwrap().0.iter().sum(), solved.is_ok())
}

#[test]
fn a_stopped_solve_repeats_no_finished_part() {
    let whole = |name| Job::new(games::by_name(name).unwrap(), Depth::All);
    for job in [whole("connect4-4x4"), whole("othello-4x4")] {
        let out = tempfile::tempdir().unwrap();
        let nodes = grow(&job, out.path(), &tiny(2, 1 << 20)).nodes;
        let mut expanded = 0;
        let mut runs = 0;
        loop {
            // Each run cuts its parts to another size. A job with nothing to add leaves the work alone.
            let (more, is_done) = solve_parts(&job, out.path(), 1, tiny(2, (1 + runs % 3) << 19));
            (expanded, runs) = (expanded + more, runs + 1);
            if is_done {
                break;
            }
            assert!(grow(&job, out.path(), &tiny(2, 0)).unfinished_bytes > 0);
        }
        assert!(runs > 2 && expanded == nodes, "{runs} runs expanded {expanded} of {nodes}");
        assert_eq!(judge(&job, out.path(), &tiny(2, 1 << 20)).problems, [""; 0]);
        assert_eq!(crate::stats(out.path()).unwrap().unfinished_bytes, 0);
    }
}

#[test]
fn roots_at_different_plies_are_still_stored_once() {
    let rules = games::by_name("tictactoe").unwrap();
    let roots = ["x../.../...", "x../.o./...", ".../.../...", "x../.../..."]
        .map(|text| rules.parse_position(text).unwrap());
    let job = Job { roots: Roots::from_iter(roots), ..Job::new(rules, Depth::All) };
    let out = tempfile::tempdir().unwrap();
    assert_eq!(grow(&job, out.path(), &tiny(2, 0)).nodes, 5478);
    assert_stored(&job, out.path());
    solved(&job);
}

/// A random graph with cycles, in which the sides do not alternate and games end in every way.
fn random_game(seed: u64) -> std::sync::Arc<dyn Rules> {
    let dice = move |room: u8, roll: u8| xxh3_64_with_seed(&[room, roll], seed) as u8;
    let position = move |room| {
        Position::new(Board::new(0, 0).unwrap(), Side::BOTH[usize::from(dice(room, 9) % 2)])
            .with_extra(&[room])
            .unwrap()
    };
    let turns = move |at: &Position| {
        let room = at.extra()[0];
        let doors = if room == 0 { 6 } else { dice(room, 8) % 4 };
        Vec::from_iter(
            (0..doors).map(|door| Turn { code: door.into(), next: position(dice(room, door)) }),
        )
    };
    let outcome = move |at: &Position| {
        turns(at).is_empty().then(|| {
            [Outcome::Win, Outcome::Draw, Outcome::Loss][usize::from(dice(at.extra()[0], 10) % 3)]
        })
    };
    PositionGame::new(position(0), turns).with_outcome(outcome).into_rules()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_tree_claims_just_what_it_proves(
        seed: u64,
        (depth, dedup) in prop_oneof![
            Just((Depth::All, Dedup::Global)),
            (1..12u32).prop_map(|plies| (Depth::Plies(plies), Dedup::Global)),
            (1..12u32).prop_map(|plies| (Depth::Plies(plies), Dedup::Level)),
        ],
        width in prop::option::of(3..20u64),
    ) {
        let sampling = width.map(|width| Sampling::new(width, seed));
        solved(&Job { dedup, sampling, ..Job::new(random_game(seed), depth) });
    }
}
