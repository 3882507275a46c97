//! Rule cases, drawn. `w` and `b` are men, and `W` and `B` are kings.

use plytree_engine::games;

use crate::fen;

/// Checks the moves of a drawn board in each of some variants.
#[track_caller]
fn check(drawing: &str, turn: char, variants: &str, moves: &str) {
    let rows = Vec::from_iter(
        drawing.split('|').skip(1).step_by(2).map(|row| row.bytes().step_by(2).collect()),
    );
    for variant in variants.split(' ') {
        let rules = games::by_name(variant).unwrap();
        let given = rules.moves(&rules.parse_position(&fen(&rows, turn)).unwrap()).unwrap();
        assert_eq!(
            Vec::from_iter(given.into_iter().map(|mv| mv.text)).join(" "),
            moves,
            "{variant}"
        );
    }
}

#[test]
fn a_man_steps_forward_and_has_one_step_at_the_edge() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |w   .   w   .  |
        |  .   .   .   .|
        |.   .   .   .  |";
    check(board, 'W', "russian pool brazilian", "a3-b4 e3-d4 e3-f4");
    check(board, 'W', "english", "21-17 23-18 23-19");
}

#[test]
fn a_black_man_steps_down_the_board() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   b   .   b|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |";
    check(board, 'B', "russian", "d6-c5 d6-e5 h6-g5");
    check(board, 'B', "english", "10-14 10-15 12-16");
}

#[test]
fn a_man_is_blocked_by_friends_and_by_backed_enemies() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   b   .   .|
        |b   b   .   .  |
        |  w   .   .   .|
        |w   .   .   .  |";
    check(board, 'W', "russian pool brazilian english", "");
}

#[test]
fn a_king_flies_or_steps_until_it_is_blocked() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |b   .   w   .  |
        |  .   .   .   .|
        |.   W   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |";
    check(board, 'W', "russian pool brazilian", "c3-a1 c3-b2 c3-b4 c3-d2 c3-d4 c3-e1 e5-d6 e5-f6");
    check(board, 'W', "english", "15-10 15-11 22-17 22-18 22-25 22-26");
}

#[test]
fn a_king_in_the_corner_has_one_diagonal() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   b   .|
        |.   .   b   .  |
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |W   .   .   .  |";
    check(board, 'W', "russian", "a1-b2 a1-c3 a1-d4");
    check(board, 'W', "english", "29-25");
}

#[test]
fn one_capture_forbids_every_step() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   b   .   .|
        |.   w   .   w  |
        |  .   .   .   .|
        |.   .   .   .  |";
    check(board, 'W', "russian pool brazilian", "c3:e5");
    check(board, 'W', "english", "22x15");
}

#[test]
fn a_piece_on_the_edge_cannot_be_captured() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |b   .   .   .  |
        |  w   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |";
    check(board, 'W', "russian", "b4-c5");
    check(board, 'W', "english", "17-14");
}

#[test]
fn only_an_english_man_does_not_capture_backwards() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   w   .  |
        |  .   b   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |";
    check(board, 'W', "russian pool brazilian", "e5:c3");
    check(board, 'W', "english", "15-10 15-11");
}

#[test]
fn a_flying_king_captures_from_afar_and_chooses_its_landing() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   b   .  |
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |W   .   .   .  |";
    check(board, 'W', "russian pool brazilian", "a1:f6 a1:g7 a1:h8");
    check(board, 'W', "english", "29-25");
}

#[test]
fn a_king_captures_many_and_must_land_where_it_can_go_on() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   b   .|
        |.   .   .   .  |
        |  b   .   b   .|
        |W   .   .   .  |";
    check(board, 'W', "russian pool", "a1:d4:g1 a1:e5:g3:e1");
    check(board, 'W', "brazilian", "a1:e5:g3:e1");
    check(board, 'W', "english", "29x22");
}

#[test]
fn the_longer_capture_is_a_choice_or_a_duty() {
    let board = "
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   b   .|
        |.   .   .   .  |
        |  b   b   .   .|
        |.   w   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |";
    check(board, 'W', "russian pool", "c3:a5 c3:e5:g7");
    check(board, 'W', "brazilian", "c3:e5:g7");
    check(board, 'W', "english", "22x13 22x15x8");
}

#[test]
fn the_far_row_in_mid_capture_sets_the_variants_apart() {
    let board = "
        |  .   .   .   .|
        |.   b   b   .  |
        |  w   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |
        |  .   .   .   .|
        |.   .   .   .  |";
    check(board, 'W', "russian", "b6:d8:f6 b6:d8:g5 b6:d8:h4");
    check(board, 'W', "pool brazilian", "b6:d8:f6");
    check(board, 'W', "english", "9x2");
}

#[test]
fn the_large_board_has_its_own_edges_and_takes_the_most() {
    let board = "
        |  .   .   .   .   .|
        |.   .   .   .   .  |
        |  .   .   .   .   .|
        |.   .   .   .   .  |
        |  .   .   .   .   .|
        |.   .   .   .   .  |
        |  .   b   .   .   .|
        |.   .   .   b   .  |
        |  b   .   W   .   w|
        |w   .   .   .   .  |";
    check(board, 'W', "international", "46x37x28");
}
