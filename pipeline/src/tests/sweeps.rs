//! Path counts and minimax, against plain recursions over the moves of each node.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, RecordBatchIterator};
use plytree_engine::search::WIN;
use plytree_engine::{Game, Steps, Workers, games};
use plytree_storage::{ColumnDraft, Folder, Store};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::conformance::every_game;
use super::maze::Maze;
use super::{grow, sized, tiny};
use crate::columns::ColumnJob;
use crate::count::count_paths;
use crate::job::Monitor;
use crate::minimax::{Values, back_up};
use crate::{Budget, Cell, Control, Dedup, Depth, Job, Resources, Roots, Sampling, Tree, annotate};

/// A node, and for each of its moves that stays in the tree, the child and whether the turn passes.
struct Vertex {
    outcome: Option<f64>,
    children: Vec<(usize, bool)>,
}

fn graph(job: &Job, out: &Path) -> Vec<Vertex> {
    let rules = &job.rules;
    let tree = Tree::open_with(out, rules.clone(), None).unwrap();
    let vertex = |node: crate::Node| {
        let edges = if tree.view().is_expanded(node.depth) {
            tree.children(&node).unwrap()
        } else {
            Vec::new()
        };
        let passes = |key: &[u64]| rules.to_move(key) != rules.to_move(&node.key);
        Vertex {
            outcome: rules
                .outcome(&node.key)
                .unwrap()
                .map(|outcome| f64::from((outcome as i32 - 1) * WIN)),
            children: edges
                .iter()
                .filter_map(|edge| Some((edge.id? as usize, passes(&edge.successor.key))))
                .collect(),
        }
    };
    (0..).map_while(|id| tree.node(id).unwrap()).map(vertex).collect()
}

/// Runs `job` in so little memory that levels go in many chunks, and every run spills.
fn cramped<T>(job: &Job, out: &Path, run: impl FnOnce(ColumnJob) -> T) -> T {
    run(ColumnJob {
        store: &Store::open_for_queries(&Folder::new(out), 1 << 20).unwrap(),
        rules: &*job.rules,
        memory_plan: &tiny(2, 4000),
        pool: &Workers::new(2).unwrap(),
        monitor: &Monitor::new(Control::default(), Budget::default()),
        scratch: out,
    })
}

fn numbers(draft: &ColumnDraft, nodes: usize) -> Vec<u128> {
    let mut reader = draft.reader();
    (0..nodes as u64).map(|id| reader.get(id).unwrap()).collect()
}

fn maze(rooms: u64, key_words: usize) -> Job {
    Job::new(Maze { rooms, key_words, doors: 5 }.into_rules(), Depth::All)
}

#[test]
fn paths_are_the_sums_over_each_nodes_parents() {
    let games = every_game()
        .into_iter()
        .map(|rules| sized(Job { dedup: Dedup::Level, ..Job::new(rules, Depth::All) }, 400));
    // Most doors of a maze lead to one room, and its counts pass 2^64.
    let mazes = [1, 2, 6].map(|words| Job {
        dedup: Dedup::Level,
        depth: Depth::Plies(70),
        ..maze(600, words)
    });
    let sample = Job { sampling: Some(Sampling::new(50, 1)), ..mazes[0].clone() };
    let mut most = 0;
    for job in games.chain(mazes).chain([sample]) {
        let out = tempfile::tempdir().unwrap();
        grow(&job, out.path(), &tiny(2, 1 << 20));
        let graph = graph(&job, out.path());
        let mut expected = vec![0u128; graph.len()];
        expected[0] = 1;
        for (id, vertex) in graph.iter().enumerate() {
            vertex.children.iter().for_each(|&(child, _)| expected[child] += expected[id]);
        }
        let (draft, levels) =
            cramped(&job, out.path(), |job| count_paths(job, Steps::Moves)).unwrap();
        assert_eq!(numbers(&draft, graph.len()), expected, "{}", job.rules.name());
        let finished = graph.iter().zip(&expected).filter(|(vertex, _)| vertex.outcome.is_some());
        assert_eq!(
            levels.iter().map(|level| level.finished).sum::<u128>(),
            finished.map(|(_, paths)| paths).sum()
        );
        most = expected.into_iter().fold(most, u128::max);
    }
    assert!(most > 1 << 80);
}

/// Gives about two nodes in three a small score, so that some subtrees have none.
fn score_nodes(job: &Job, out: &Path, nodes: usize, seed: u64) -> Vec<Option<f64>> {
    let draw = |id: usize| xxh3_64_with_seed(&id.to_le_bytes(), seed);
    let scores = Vec::from_iter(
        (0..nodes).map(draw).map(|draw| (draw % 3 != 0).then_some((draw >> 8) as i8 as i64)),
    );
    let floats = Vec::from_iter(scores.iter().map(|score| score.map(|score| score as f64)));
    let column: ArrayRef = match seed % 2 {
        0 => Arc::new(Int64Array::from(scores)),
        _ => Arc::new(Float64Array::from(floats.clone())),
    };
    let ids: ArrayRef = Arc::new(Int64Array::from_iter_values(0..nodes as i64));
    let batch = RecordBatch::try_from_iter([("id", ids), ("score", column)]).unwrap();
    let mut table = RecordBatchIterator::new([Ok(batch.clone())], batch.schema());
    annotate::from_table(out, &*job.rules, &mut table, &Resources::default(), Control::default())
        .unwrap();
    floats
}

/// One step of negamax, given what each child is worth.
fn best_of(
    vertex: &Vertex,
    own: Option<f64>,
    mut worth: impl FnMut(usize) -> Option<f64>,
) -> Option<f64> {
    let values = vertex.children.iter().filter_map(|&(child, passes)| {
        worth(child).map(|value| if passes { -value } else { value })
    });
    values.reduce(f64::max).or(own).or(vertex.outcome)
}

/// Negamax that calls a game drawn after so many `plies`.
fn negamax(
    graph: &[Vertex],
    scores: &[Option<f64>],
    id: usize,
    plies: u32,
    known: &mut HashMap<(usize, u32), Option<f64>>,
) -> Option<f64> {
    if plies == 0 {
        return Some(0.0);
    } else if let Some(&value) = known.get(&(id, plies)) {
        return value;
    }
    let value =
        best_of(&graph[id], scores[id], |child| negamax(graph, scores, child, plies - 1, known));
    known.insert((id, plies), value);
    value
}

/// Negamax that calls a game drawn when it returns to a position of its `line`.
fn negamax_to_repetition(
    graph: &[Vertex],
    scores: &[Option<f64>],
    id: usize,
    line: &mut Vec<usize>,
) -> Option<f64> {
    if line.contains(&id) {
        return Some(0.0);
    }
    line.push(id);
    let value =
        best_of(&graph[id], scores[id], |child| negamax_to_repetition(graph, scores, child, line));
    line.pop();
    value
}

fn assert_backs_up(
    job: &Job,
    seed: u64,
    mut plain: impl FnMut(&[Vertex], &[Option<f64>], usize) -> Option<f64>,
) {
    let out = tempfile::tempdir().unwrap();
    grow(job, out.path(), &tiny(2, 1 << 20));
    let graph = graph(job, out.path());
    let scores = score_nodes(job, out.path(), graph.len(), seed);
    let expected = Vec::from_iter((0..graph.len()).map(|id| plain(&graph, &scores, id)));
    let Values { draft, kind, valued, .. } =
        cramped(job, out.path(), |job| back_up(job, "score")).unwrap();
    let values = numbers(&draft, graph.len())
        .into_iter()
        .map(|number| Cell::decode(kind, number).map(Cell::to_f64));
    assert_eq!(Vec::from_iter(values), expected, "{}, seed {seed}", job.rules.name());
    assert_eq!(valued as usize, expected.iter().flatten().count());
}

#[test]
fn minimax_is_negamax_in_every_game() {
    let russian = games::by_name("russian").unwrap();
    let kings = Job {
        roots: russian.parse_position("W:WKa1,c3:BKb8").unwrap().into(),
        ..Job::new(russian.clone(), Depth::Plies(4))
    };
    let mut jobs = Vec::from_iter(
        every_game().into_iter().map(|rules| sized(Job::new(rules, Depth::All), 400)),
    );
    jobs.extend([
        Job::new(games::by_name("go-2x2").unwrap(), Depth::All),
        Job { roots: Roots::pieces(2), ..Job::new(russian, Depth::All) },
        Job { dedup: Dedup::Level, ..kings.clone() },
        Job { sampling: Some(Sampling::new(40, 1)), depth: Depth::Plies(12), ..kings.clone() },
        kings,
        maze(500, 3),
    ]);
    for (job, seed) in jobs.iter().zip(0..) {
        let mut known = HashMap::new();
        assert_backs_up(job, seed, |graph, scores, id| negamax(graph, scores, id, 60, &mut known));
    }
}

#[test]
fn endless_play_scores_as_a_repetition_does() {
    for rooms in 3..15 {
        assert_backs_up(&maze(rooms, 1), rooms, |graph, scores, id| {
            negamax_to_repetition(graph, scores, id, &mut Vec::new())
        });
    }
}
