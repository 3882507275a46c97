//! Generated trees against the plain search in `reference`.

use plytree_engine::callables::PieceGame;
use plytree_engine::{Game, Side, games};
use proptest::prelude::*;

use super::maze::Maze;
use super::reference::{assert_stored, search};
use super::{grow, judge, russian, seeded, sized, tiny};
use crate::{Dedup, Depth, Job, Resources, Sampling, Status, Tree};

fn dedup() -> impl Strategy<Value = Dedup> {
    prop_oneof![Just(Dedup::Global), Just(Dedup::Level)]
}

/// Two to eight pieces, half of them kings.
fn draughts_position() -> impl Strategy<Value = String> {
    let squares = prop::sample::subsequence(Vec::from_iter(1..=32), 2..=8).prop_shuffle();
    (squares, any::<[bool; 8]>(), "[WB]").prop_map(|(squares, kings, turn)| {
        let piece = |(square, is_king)| format!("{}{square}", if is_king { "K" } else { "" });
        let pieces: Vec<_> = squares.into_iter().zip(kings).map(piece).collect();
        let (white, black) = pieces.split_at(pieces.len() / 2);
        format!("{turn}:W{}:B{}", white.join(","), black.join(","))
    })
}

fn check(job: &Job, workers: usize, run_bytes: usize) {
    let out = tempfile::tempdir().unwrap();
    let memory_plan = tiny(workers, run_bytes);
    grow(job, out.path(), &memory_plan);
    assert_stored(job, out.path());
    assert_eq!(judge(job, out.path(), &memory_plan).problems, [""; 0]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn draughts_trees_equal_a_plain_search(
        position in draughts_position(),
        dedup in dedup(),
        workers in 1..4usize,
        run_bytes in prop_oneof![Just(0usize), Just(30 << 10)],
    ) {
        let rules = games::by_name("russian")?;
        let root = rules.parse_position(&position)?;
        check(&sized(Job { roots: root.into(), dedup, ..Job::new(rules, Depth::All) }, 5000), workers, run_bytes);
    }

    #[test]
    fn sampled_trees_keep_the_least_by_hash(
        position in draughts_position(),
        in_maze: bool,
        width in prop_oneof![1..8u64, 8..700u64],
        seed: u64,
        dedup in dedup(),
        run_bytes in prop_oneof![Just(0usize), Just(30 << 10)],
    ) {
        let mut job = Job::new(games::by_name("russian")?, Depth::Plies(16));
        job.roots = job.rules.parse_position(&position)?.into();
        if in_maze {
            job = Job::new(Maze { rooms: 4000, key_words: 3, doors: 7 }.into_rules(), job.depth);
        }
        check(&Job { dedup, sampling: Some(Sampling::new(width, seed)), ..job }, 2, run_bytes);
    }

    #[test]
    fn trees_of_every_key_width_equal_a_plain_search(
        rooms in 1..20_000u64,
        key_words in prop_oneof![1..=4usize, 5..=12usize],
        dedup in dedup(),
        workers in 1..4usize,
    ) {
        let rules = Maze { rooms: rooms + 1, key_words, doors: 7 }.into_rules();
        check(&sized(Job { dedup, ..Job::new(rules, Depth::All) }, 5000), workers, 0);
    }
}

#[test]
fn russian_draughts_as_callables_has_the_built_in_levels() {
    let pieces =
        PieceGame::new(russian::initial_board(), Side::White, russian::is_valid, russian::moves_of);
    let job = Job::new(pieces.into_rules(), Depth::Plies(6));
    assert_eq!(search(&job)[6].nodes.len(), 9610);
    check(&job, 2, 0);
}

#[test]
fn cycles_end_by_themselves() {
    let rules = games::by_name("russian").unwrap();
    let job = Job {
        roots: rules.parse_position("W:WKa1:BKb8").unwrap().into(),
        ..Job::new(rules, Depth::All)
    };
    let out = tempfile::tempdir().unwrap();
    assert_eq!(grow(&job, out.path(), &tiny(2, 0)).status, Status::Exhausted);
    assert_stored(&job, out.path());
}

#[test]
fn a_reader_keeps_its_view_until_it_is_refreshed() {
    let job = |plies| Job::new(games::by_name("russian").unwrap(), Depth::Plies(plies));
    let out = tempfile::tempdir().unwrap();
    grow(&job(3), out.path(), &tiny(1, 0));
    let tree = Tree::open(out.path()).unwrap();
    let node = tree.node(272).unwrap().unwrap();
    let child = tree.rules().moves(&node.key).unwrap().remove(0).key;

    grow(&job(6), out.path(), &tiny(2, 0));
    assert_eq!((tree.stats().unwrap().nodes, tree.find(&child).unwrap()), (273, None));
    assert_eq!(tree.line(&node).unwrap().1.len(), 3);
    tree.refresh().unwrap();
    assert_eq!(tree.find(&child).unwrap().map(|child| child.depth), Some(4));
    assert_eq!(tree.node(272).unwrap(), Some(node));

    crate::trim(out.path(), Some(2)).unwrap();
    tree.refresh().unwrap();
    assert_eq!(tree.node(272).unwrap(), None);
}

#[test]
fn a_range_of_many_groups_is_found_by_id_and_by_position() {
    let job = Job::new(games::by_name("russian").unwrap(), Depth::Plies(9));
    let mut memory_plan = Resources::default().plan_memory(&*job.rules).unwrap();
    memory_plan.task_records = u64::MAX;
    let out = tempfile::tempdir().unwrap();
    grow(&job, out.path(), &memory_plan);
    assert_stored(&job, out.path());
}
