//! Rules given as two callables about single pieces.

use std::collections::BTreeSet;

use plytree_engine::callables::{Board, Move, PieceGame, Position, Square, Validity};
use plytree_engine::expansion::{Expansion, Flow};
use plytree_engine::games::draughts::{self, Draughts, Russian};
use plytree_engine::{Error, Game, Side, generate_moves};

use crate::russian::{KING, initial_board, is_valid, moves_of};
use crate::{Dice, fen};

const BITBOARDS: Draughts<Russian> = Draughts(Russian);

fn russian() -> impl Game<Position = Position, Move = Move> + Clone {
    PieceGame::new(initial_board(), Side::White, is_valid, moves_of)
}

fn translate(text: &str, from: &str, to: &str) -> String {
    text.chars()
        .map(|symbol| from.find(symbol).map_or(symbol, |at| char::from(to.as_bytes()[at])))
        .collect()
}

fn on_bitboards(position: &Position) -> draughts::Position {
    let rows = translate(&position.board.to_string(), "ABab", "wWbB");
    let turn = if position.to_move == Side::White { 'W' } else { 'B' };
    BITBOARDS.parse_position(&fen(&Vec::from_iter(rows.split('/').map(Vec::from)), turn)).unwrap()
}

fn children<G: Game, T: Ord>(
    game: &G,
    position: &G::Position,
    name: impl Fn(&G::Position) -> T,
) -> Vec<T> {
    let mut children = Vec::new();
    game.moves(position, |mv| children.push(name(&game.play(position, &mv)))).unwrap();
    children.sort();
    children
}

fn key(position: &draughts::Position) -> [u64; 2] {
    let mut key = [0; 2];
    BITBOARDS.encode(position, &mut key);
    key
}

#[test]
fn the_five_arguments_give_a_tree_whose_levels_are_the_perft() {
    let tree = generate_moves(initial_board(), Side::White, is_valid, moves_of, 9).unwrap();
    let sizes = Vec::from_iter((0..=10).map(|depth| tree.level(depth).len()));
    assert_eq!(sizes, [1, 7, 49, 302, 1469, 7482, 37986, 190_146, 929_899, 4_570_586, 0]);

    let leaf = tree.level(9).nth(1_234_567).unwrap();
    let replayed = leaf
        .line()
        .unwrap()
        .iter()
        .fold(tree.root().position(), |at, mv| tree.game().play(&at, mv));
    assert_eq!((replayed, leaf.depth(), leaf.children().len()), (leaf.position(), 9, 0));

    let black_first = generate_moves(initial_board(), Side::Black, is_valid, moves_of, 1).unwrap();
    assert!(black_first.root().moves().unwrap().iter().all(|mv| mv.from() >= 40));
}

#[test]
fn callables_and_bitboards_give_the_same_tree_to_depth_9() {
    /// Each node's depth and key, and its children's keys.
    fn graph<G: Game>(
        game: G,
        key_of: impl Fn(&G::Position) -> [u64; 2],
    ) -> BTreeSet<(u32, [u64; 2], Vec<[u64; 2]>)> {
        let tree = Expansion::new(game).merge_transpositions(true).tree(9).unwrap();
        let nodes = || (0..).map_while(|id| tree.node(id));
        let keys = Vec::from_iter(nodes().map(|node| key_of(&node.position())));
        let entry = |node: plytree_engine::expansion::Node<G>| {
            let mut children = Vec::from_iter(node.children().map(|child| keys[child.id()]));
            children.sort();
            (node.depth(), keys[node.id()], children)
        };
        nodes().map(entry).collect()
    }
    let expected = graph(BITBOARDS, key);
    assert_eq!(expected.len(), 460_901);
    assert!(graph(russian(), |position| key(&on_bitboards(position))) == expected);
}

#[test]
fn callables_and_bitboards_give_the_same_moves_in_100_000_positions() {
    let game = russian();
    let mut dice = Dice::default();
    for side in [Side::White, Side::Black].repeat(50_000) {
        let rows = String::from_utf8(dice.draughts_board(8).join(&b'/')).unwrap();
        let position = Position::new(translate(&rows, "wWbB", "ABab").parse().unwrap(), side);
        let given = children(&game, &position, |child| key(&on_bitboards(child)));
        assert_eq!(given, children(&BITBOARDS, &on_bitboards(&position), key), "{position}");
    }
}

#[test]
fn a_quiet_move_is_refused_when_another_piece_can_capture() {
    let mut board: Board = "
        ........
        ........
        ........
        ........
        ...a....
        ..A...A.
        ........
        ........"
        .parse()
        .unwrap();
    let [c3, d4, e5, g3, h4] = [18, 27, 36, 22, 31];
    assert!(!is_valid(&board, g3, h4) && moves_of(&board, g3, &is_valid).is_empty());
    let tree = generate_moves(board, Side::White, is_valid, moves_of, 5).unwrap();
    assert_eq!(tree.root().moves().unwrap(), [Move::new(c3, e5).capturing(d4)]);
    assert_eq!(tree.depth(), 1, "Black has no move, and has lost");
    board.set(d4, None);
    assert!(is_valid(&board, g3, h4));
}

#[test]
fn captures_with_the_same_ends_keep_their_own_paths_victims_and_promotions() {
    let rules = russian().into_rules();
    let key = rules
        .parse_position("......../..a...../......../..a.a.../...A..../......../......../........ w")
        .unwrap();
    let texts = Vec::from_iter(rules.moves(&key).unwrap().into_iter().map(|mv| mv.text));
    assert_eq!(texts, ["d4:b6:d8(c5,c7)=B", "d4:f6(e5)"]);
    assert_eq!(rules.play(&key, "D4:B6:D8").unwrap().text, texts[0]);

    let board =
        "......../......../.a....../..a.a.../......../..a...../......../....B...".parse().unwrap();
    let tree = generate_moves(board, Side::White, is_valid, moves_of, 1).unwrap();
    let to_f4 = Vec::from_iter(tree.root().moves().unwrap().into_iter().filter(|mv| mv.to() == 29));
    let seen = Vec::from_iter(to_f4.iter().map(|mv| (mv.path(), mv.captures(), mv.promotion())));
    assert_eq!(
        seen,
        [(&[4, 25, 43, 29][..], &[18, 34, 36][..], None), (&[4, 32, 50, 29], &[18, 36, 41], None)]
    );
}

#[test]
fn an_impossible_move_or_a_failure_is_an_error() {
    let board: Board = "AA.a".parse().unwrap();
    for (answer, cause) in [
        (Ok(Move::new(0, 4)), "square 4, which is off the board"),
        (Ok(Move::new(1, 2)), "a move of a1 starts on b1"),
        (Ok(Move::new(0, 1)), "its own side's piece on b1"),
        (Ok(Move::new(0, 3).capturing(2)), "captures on c1"),
        (Ok(Move::new(0, 2).promoting(KING + 14)), "kind 15"),
        (Err("out of ideas"), "the rules failed: out of ideas"),
    ] {
        let moves_of = |_: &Board, _: Square, _: Validity| answer.clone().map(|mv| vec![mv]);
        let error =
            generate_moves(board, Side::White, |_: &Board, _, _| true, moves_of, 2).err().unwrap();
        assert!(matches!(error, Error::Rules(_)) && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_stream_reaches_ply_100() {
    let stop_there = |node: &plytree_engine::expansion::Visit<_>| {
        if node.depth() == 100 { Flow::Stop } else { Flow::Continue }
    };
    let coverage = Expansion::new(russian()).stream(100, stop_there).unwrap();
    assert_eq!((coverage.visited.len(), coverage.stopped), (101, true));
}
