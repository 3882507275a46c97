//! A user's game that has the name of a built-in one.

use std::path::Path;
use std::sync::Arc;

use plytree_engine::callables::{Board, PieceGame};
use plytree_engine::{Game, Rules, Side, games};
use plytree_storage::{Folder, Identity, Writer};

use super::{grow, russian, tiny};
use crate::job::RootsHash;
use crate::{Depth, Job, Tree};

/// Russian draughts named "chess". Its keys are as wide as those of chess.
fn namesake(can_move: bool) -> Arc<dyn Rules> {
    let is_valid = move |board: &Board, from, to| can_move && russian::is_valid(board, from, to);
    let game = PieceGame::new(russian::initial_board(), Side::White, is_valid, russian::moves_of);
    game.named("chess").into_rules()
}

fn refusal(path: &Path, rules: Arc<dyn Rules>) -> String {
    Tree::open_with(path, rules, None).err().expect("the rules are refused").to_string()
}

fn check(job: &Job, out: &Path) {
    grow(job, out, &tiny(1, 0));
    assert_eq!(job.rules.key_words(), 6);
    let stats = Tree::open_with(out, namesake(true), None).unwrap().stats().unwrap();
    assert_eq!((&*stats.game, &*stats.version, stats.nodes), ("chess", "", 57));
    assert!(refusal(out, namesake(false)).contains("the moves at depth 0 are not the same"));
    assert!(refusal(out, games::by_name("chess").unwrap()).contains("not the built-in one"));
    assert!(Tree::built_in_rules(out).is_err());
}

#[test]
fn its_rules_are_checked_and_its_tree_is_not_the_built_in_games() {
    check(&Job::new(namesake(true), Depth::Plies(2)), tempfile::tempdir().unwrap().path());
}

#[test]
fn it_marks_a_tree_that_it_deepens() {
    let job = Job::new(namesake(true), Depth::Plies(2));
    let mut roots = RootsHash::default();
    roots.add(&job.rules.start());
    let unmarked = Identity { is_namesake: false, ..job.identity(roots.finish()) };
    let out = tempfile::tempdir().unwrap();
    drop(Writer::open(&Folder::new(out.path()), &unmarked, 0).unwrap());
    check(&job, out.path());
}

#[test]
fn the_moves_of_the_roots_give_away_a_tree_that_has_no_mark() {
    let out = tempfile::tempdir().unwrap();
    grow(&Job::new(namesake(true), Depth::Plies(2)), out.path(), &tiny(1, 0));
    // The mark follows the name and the empty version.
    let path = out.path().join("plytree.manifest");
    let sealed = std::fs::read(&path).unwrap();
    let head = b"plytree\0\x02\0\0\0\x05chess\0";
    let rest = sealed[..sealed.len() - 8].strip_prefix(head).unwrap().strip_prefix(&[1]).unwrap();
    let mut unmarked = [head, &[0][..], rest].concat();
    unmarked.extend(xxhash_rust::xxh3::xxh3_64(&unmarked).to_le_bytes());
    std::fs::write(path, unmarked).unwrap();

    assert!(Tree::open_with(out.path(), namesake(true), None).is_ok());
    assert!(refusal(out.path(), games::by_name("chess").unwrap()).contains("not the built-in one"));
}
