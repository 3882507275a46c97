//! Folded trees against plain ones.

use std::collections::HashSet;

use plytree_engine::callables::{Board, Position, PositionGame, Turn};
use plytree_engine::{Game, Key, Outcome, Rules, Side, Steps, check, games};
use proptest::prelude::*;
use proptest::sample::Index;
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::conformance::{every_game, line};
use super::{grow, judge, seeded, sized, tiny};
use crate::solve::solve_with;
use crate::{Control, Dedup, Depth, Job, Resources, Roots, Tree, count, minimax};

/// The least of a position's images, by the game's own list of them.
fn class_of(rules: &dyn Rules, key: &[u64]) -> Key {
    let mut least = key.to_vec();
    rules.each_image(key, &mut |image| least = least.clone().min(image.into())).unwrap();
    least
}

/// The solved and backed-up tree of `job`, and under level dedup its paths and finished games by level.
fn worked_out(job: &Job) -> (TempDir, Tree, Vec<[u128; 2]>) {
    let out = tempfile::tempdir().unwrap();
    let (path, rules) = (out.path(), &*job.rules);
    let (memory_plan, resources) = (&tiny(2, 1 << 22), &Resources::default());
    grow(job, path, memory_plan);
    solve_with(path, rules, memory_plan, path, Control::default()).unwrap();
    minimax(path, rules, None, resources, Control::default()).unwrap();
    let counted = (job.dedup == Dedup::Level)
        .then(|| count(path, rules, Steps::Moves, resources, Control::default()));
    let levels = counted.into_iter().flat_map(|counted| counted.unwrap().levels);
    if job.symmetry {
        assert_eq!(judge(job, path, memory_plan).problems, [""; 0]);
    }
    let tree = Tree::open_with(path, job.rules.clone(), None).unwrap();
    (out, tree, levels.map(|level| [level.paths, level.finished]).collect())
}

/// Checks that folding the tree of `job` changes nothing but its size. Returns how many nodes it saves.
fn assert_folds(job: &Job) -> usize {
    let rules = &*job.rules;
    let (_plain_folder, plain, paths) = worked_out(job);
    let (_folded_folder, folded, folded_paths) = worked_out(&Job { symmetry: true, ..job.clone() });
    assert_eq!(folded_paths, paths, "{}", rules.name());

    let nodes = plain.stats().unwrap().nodes;
    let mut classes = HashSet::new();
    let check_node = |id: u64, depth: u32, key: &[u64]| {
        let text = || format!("{} {}", rules.name(), rules.position_text(key));
        let node = folded.find_after(depth, key).unwrap().unwrap_or_else(|| panic!("{}", text()));
        assert_eq!(folded.value(node.id).unwrap(), plain.value(id).unwrap(), "{}", text());
        if id.is_multiple_of(nodes / 50 + 1) {
            let backed_up = |tree: &Tree, id| tree.cells(Some(id)).unwrap()["minimax"];
            assert_eq!(backed_up(&folded, node.id), backed_up(&plain, id), "{}", text());
            assert_eq!(folded.find_many(key).unwrap(), [folded.find_id(key).unwrap()]);
            let (root, line) = folded.line(&node).unwrap();
            let play =
                |at: Key, edge: &crate::Edge| rules.play(&at, &edge.successor.text).unwrap().key;
            assert_eq!(line.iter().fold(root.key, play), key, "{}", text());
        }
    };
    plain
        .scan(0..nodes, |node| {
            classes.insert((
                node.depth * u32::from(job.dedup == Dedup::Level),
                class_of(rules, node.key),
            ));
            check_node(node.id, node.depth, node.key);
        })
        .unwrap();
    assert_eq!(folded.stats().unwrap().nodes, classes.len() as u64, "{}", rules.name());
    nodes as usize - classes.len()
}

#[test]
fn whole_games_and_tables_fold() {
    let whole = |name| Job::new(games::by_name(name).unwrap(), Depth::All);
    let tables = ["russian", "english", "international"]
        .map(|name| Job { roots: Roots::pieces(2), ..whole(name) });
    let kings = Job { roots: Roots::material("KvK").unwrap(), ..whole("chess") };
    for job in ["tictactoe", "connect4-4x4", "othello-4x4", "go-2x2", "go-3x2"]
        .map(whole)
        .iter()
        .chain(&tables)
        .chain([&kings])
    {
        assert!(assert_folds(job) > 0);
    }
}

#[test]
fn a_list_of_roots_keeps_one_of_each_class() {
    let job = Job::new(games::by_name("tictactoe").unwrap(), Depth::All);
    let roots =
        Vec::from_iter(job.rules.moves(&job.rules.start()).unwrap().into_iter().map(|mv| mv.key));
    let job = Job { roots: roots.iter().cloned().collect(), dedup: Dedup::Level, ..job };
    assert_eq!(assert_folds(&job), 5478 - 765);

    // So many wait in a file.
    let out = tempfile::tempdir().unwrap();
    let many = roots.into_iter().cycle().take(400_000).map(Ok::<_, crate::Error>);
    let job = Job { roots: Roots::try_from_iter(many, out.path()).unwrap(), symmetry: true, ..job };
    assert_eq!(grow(&job, out.path(), &tiny(2, 0)).levels[0].nodes, 3);
}

#[test]
fn material_is_every_position_that_can_be_set_up() {
    let rules = &*games::by_name("chess").unwrap();
    let mut expected = Vec::new();
    for squares in (0..1 << 18).map(|bits: usize| [0, 6, 12].map(|shift| bits >> shift & 63)) {
        let mut board = ['1'; 64];
        squares.into_iter().zip("Kkp".chars()).for_each(|(square, piece)| board[square] = piece);
        let ranks = Vec::from_iter(board.chunks(8).map(String::from_iter)).join("/");
        let keys = ["w", "b"]
            .into_iter()
            .filter_map(|turn| rules.parse_position(&format!("{ranks} {turn}")).ok());
        expected.extend(keys.filter(|_| ranks.contains('p')));
    }
    for rules in [false, true].map(|is_folded| rules.with_folding(is_folded)) {
        expected.iter_mut().for_each(|key| rules.fold(key).unwrap());
        expected.sort_unstable();
        expected.dedup();
        let mut listed = Vec::new();
        let list = |keys: &[u64]| {
            listed.extend_from_slice(keys);
            Ok(())
        };
        Roots::material("KvKP").unwrap().each(&*rules, list).unwrap();
        assert!(listed == expected.concat());
    }
}

/// A random graph with cycles and extra turns, in which either side may be to move in each room. Unless
/// it `is_fair`, its one symmetry, the exchange of the sides, is none.
fn either_side(seed: u64, is_fair: bool) -> std::sync::Arc<dyn Rules> {
    let dice = move |room: u8, roll: u8| xxh3_64_with_seed(&[room, roll], seed) as u8;
    let position =
        |room, turn| Position::new(Board::new(0, 0).unwrap(), turn).with_extra(&[room]).unwrap();
    let turns = move |at: &Position| {
        let room = at.extra()[0];
        let doors = if room == 0 { 6 } else { dice(room, 8) % 4 };
        Vec::from_iter((0..doors).map(|door| {
            let keeps_turn =
                dice(room, 10 + door) % 3 == 0 && (is_fair || at.to_move == Side::White);
            let turn = if keeps_turn { at.to_move } else { !at.to_move };
            Turn { code: door.into(), next: position(dice(room, door) % 40, turn) }
        }))
    };
    let outcome = move |at: &Position| {
        let outcomes = [Outcome::Win, Outcome::Draw, Outcome::Loss];
        turns(at).is_empty().then(|| outcomes[usize::from(dice(at.extra()[0], 9) % 3)])
    };
    let images = move |at: &Position| vec![position(at.extra()[0], !at.to_move)];
    PositionGame::new(position(0, Side::Black), turns)
        .with_outcome(outcome)
        .with_images(images)
        .into_rules()
}

#[test]
fn check_finds_a_false_symmetry() {
    assert_eq!(check(&*either_side(1, true), 500, 1).unwrap().problems, [""; 0]);
    let problems = check(&*either_side(1, false), 500, 1).unwrap().problems;
    assert!(problems[0].contains("has moves that are no images of its own"), "{problems:?}");
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn every_game_folds_from_any_position(choices: [Index; 30], root: Index) {
        for rules in every_game() {
            let line = line(&*rules, &choices);
            let mut has_images = false;
            rules.each_image(&line[0], &mut |_| has_images = true)?;
            for root in [&line[0], root.get(&line[..line.len() - 1])].into_iter().filter(|_| has_images) {
                let job = Job { roots: root.clone().into(), dedup: Dedup::Level, ..Job::new(rules.clone(), Depth::All) };
                assert_folds(&sized(job, 300));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn an_exchange_of_sides_folds_games_with_extra_turns(seed: u64) {
        let job = Job::new(either_side(seed, true), Depth::All);
        assert_folds(&job);
        assert_folds(&Job { dedup: Dedup::Level, depth: Depth::Plies(8), ..job });
    }
}
