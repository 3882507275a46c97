//! Trees that are made by rows, against those of the general path.

use std::path::Path;

use plytree_engine::games;
use plytree_storage::{Folder, Parent, Reader, Store};
use proptest::prelude::*;

use super::reference::assert_stored;
use super::{grow, judge, seeded, sized, tiny};
use crate::job::MemoryPlan;
use crate::{Dedup, Depth, Job, Resources, Roots};

const VARIANTS: [&str; 5] = ["russian", "english", "brazilian", "pool", "international"];

/// A variant, and a position of it with 2 to 14 pieces, of which a quarter are kings. Men stand
/// off the first and last rows.
fn variant_and_position() -> impl Strategy<Value = (&'static str, String)> {
    prop::sample::select(&VARIANTS[..]).prop_flat_map(|variant| {
        let row = if variant == "international" { 5 } else { 4 };
        let last = 2 * row * row;
        let squares = prop::sample::subsequence(Vec::from_iter(1..=last), 2..=14).prop_shuffle();
        (squares, any::<[u8; 14]>(), "[WB]").prop_map(move |(squares, dice, turn)| {
            let piece = |(square, die): (i32, u8)| {
                let is_king = die < 40 || square <= row || square > last - row;
                format!("{}{square}", if is_king { "K" } else { "" })
            };
            let pieces = Vec::from_iter(squares.into_iter().zip(dice).map(piece));
            let (white, black) = pieces.split_at(pieces.len() / 2);
            (variant, format!("{turn}:W{}:B{}", white.join(","), black.join(",")))
        })
    })
}

/// Which levels keep their parents as moves, as only those made by rows do.
fn levels_by_rows(out: &Path) -> Vec<bool> {
    let store = Store::open(&Folder::new(out), 0).unwrap();
    let mut reader = Reader::default();
    let mut by_rows = Vec::new();
    for level in store.levels() {
        let note = |parent: Parent| by_rows.push(matches!(parent, Parent::Key(_)));
        reader.level(&store, level).each_parent(&[0], note).unwrap();
    }
    by_rows
}

/// Makes the tree of `job` by rows alone and by the general path alone. Returns the first.
fn assert_same_by_both(job: &Job, memory_plan: MemoryPlan) -> tempfile::TempDir {
    let [by_rows, general] = [0.0, f64::INFINITY].map(|min_row_length| {
        let out = tempfile::tempdir().unwrap();
        let stats = grow(job, out.path(), &MemoryPlan { min_row_length, ..memory_plan });
        assert!(levels_by_rows(out.path())[1..].iter().all(|&is| is == (min_row_length == 0.0)));
        let verdict = judge(job, out.path(), &memory_plan);
        assert_eq!(verdict.problems, [""; 0]);
        let edges = Vec::from_iter(stats.levels.iter().map(|level| level.edges_in));
        (out, (verdict.levels, edges, stats.status))
    });
    assert_eq!(by_rows.1, general.1);
    by_rows.0
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn rows_make_the_tree_of_the_general_path(
        (variant, position) in variant_and_position(),
        dedup in prop_oneof![Just(Dedup::Global), Just(Dedup::Level)],
        workers in 1..4usize,
        sort_bytes in prop_oneof![Just(2usize << 10), Just(40 << 10)],
    ) {
        let rules = games::by_name(variant)?;
        let roots = rules.parse_position(&position)?.into();
        let job = sized(Job { roots, dedup, ..Job::new(rules, Depth::All) }, 4000);
        let out = assert_same_by_both(&job, MemoryPlan { sort_bytes, ..tiny(workers, 0) });
        assert_stored(&job, out.path());
    }
}

/// White has one short-stepping king, so nearly all that varies is Black's men.
fn job_of_long_rows(plies: u32) -> Job {
    let rules = games::by_name("english").unwrap();
    let roots = rules.parse_position("B:WK29:B1-12").unwrap().into();
    Job { roots, ..Job::new(rules, Depth::Plies(plies)) }
}

#[test]
fn a_row_that_is_too_long_for_memory_takes_the_general_path() {
    let job = job_of_long_rows(13);
    let grown = |row_bytes| {
        let out = tempfile::tempdir().unwrap();
        let memory_plan = MemoryPlan { row_bytes, min_row_length: 0.0, ..tiny(2, 0) };
        grow(&job, out.path(), &memory_plan);
        (levels_by_rows(out.path()), judge(&job, out.path(), &memory_plan))
    };
    let (roomy_by_rows, roomy) = grown(1 << 20);
    let (cramped_by_rows, cramped) = grown(8 << 10);
    assert_eq!([roomy_by_rows[13], cramped_by_rows[3], cramped_by_rows[13]], [true, true, false]);
    assert_eq!(cramped, roomy);
    assert_eq!(cramped.problems, [""; 0]);
}

#[test]
fn rows_that_span_pages_make_the_same_tree() {
    let job = job_of_long_rows(21);
    let memory_plan = Resources::default().plan_memory(&*job.rules).unwrap();
    let out = assert_same_by_both(&job, MemoryPlan { sort_bytes: 1 << 20, ..memory_plan });

    let tree = crate::Tree::open(out.path()).unwrap();
    let mut heads = Vec::new();
    tree.scan(tree.level(21).unwrap(), |node| heads.push((node.key[0], node.key[1] >> 35)))
        .unwrap();
    // That is more than a page holds.
    assert!(heads.chunk_by(|a, b| a == b).any(|row| row.len() > 8192));
}

#[test]
fn many_roots_of_both_turns_make_the_same_tree() {
    let rules = games::by_name("russian").unwrap();
    let job =
        Job { roots: Roots::pieces(2), dedup: Dedup::Level, ..Job::new(rules, Depth::Plies(3)) };
    assert_same_by_both(&job, tiny(2, 0));
    assert_same_by_both(&Job { dedup: Dedup::Global, ..job }, tiny(2, 0));
}

#[test]
fn short_rows_take_the_general_path_and_long_ones_do_not() {
    let job = Job::new(games::by_name("russian").unwrap(), Depth::Plies(8));
    let out = tempfile::tempdir().unwrap();
    grow(&job, out.path(), &Resources::default().plan_memory(&*job.rules).unwrap());
    let by_rows = levels_by_rows(out.path());
    assert_eq!([by_rows[2], by_rows[8]], [false, true]);
}
