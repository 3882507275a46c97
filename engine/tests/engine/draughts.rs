//! Draughts against published figures, and its text formats.

use std::collections::BTreeSet;
use std::sync::Arc;

use plytree_engine::{Key, Outcome, Rules, games, perft};
use proptest::prelude::*;

use crate::{VARIANTS, rows, seeded};

/// Deeper rows are left to `make deep`.
const QUICK_LEAVES: u64 = 150_000_000;

fn set_up(game: &str, position: &str) -> (Arc<dyn Rules>, Key) {
    let rules = games::by_name(game).unwrap();
    let key =
        if position == "start" { rules.start() } else { rules.parse_position(position).unwrap() };
    (rules, key)
}

fn check_perft(wanted: impl Fn(u64) -> bool) {
    let mut checked = 0;
    for row in rows(include_str!("../../../tests/data/draughts-perft.tsv")) {
        let depth = row[2].parse().unwrap();
        let leaves = row[3].parse().unwrap();
        if wanted(leaves) {
            let (rules, key) = set_up(row[0], row[1]);
            assert_eq!(perft(&*rules, &key, depth, rules.default_threads()), Ok(leaves), "{row:?}");
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn perft_equals_the_published_counts() {
    check_perft(|leaves| leaves <= QUICK_LEAVES);
}

#[test]
#[ignore = "deep"]
fn deep_perft_equals_the_published_counts() {
    check_perft(|leaves| leaves > QUICK_LEAVES);
}

#[test]
fn moves_equal_the_rule_cases() {
    for row in rows(include_str!("../../../tests/data/draughts-moves.tsv")) {
        let (rules, key) = set_up(row[0], row[1]);
        let moves = rules.moves(&key).unwrap();
        let listed = row[3].split_whitespace().map(|text| rules.play(&key, text).unwrap());
        assert_eq!(Vec::from_iter(listed.collect::<BTreeSet<_>>()), moves, "{row:?}");
        assert_eq!(moves.len().to_string(), row[2], "{row:?}");
        assert_eq!(rules.outcome(&key), Ok(moves.is_empty().then_some(Outcome::Loss)));
    }
}

#[test]
fn fens_as_people_write_them_read_like_clean_ones() {
    let rules = games::by_name("russian").unwrap();
    for (written, clean) in [
        ("W:Wc3,Ka1:Bb6", "W:WKa1,c3:Bb6"),
        (" b : B b6 : W C3, k A1 . ", "B:WKa1,c3:Bb6"),
        ("W:W29,K22:B01-02:H0:F1", "W:Wa1,Kc3:Bb8,d8"),
        ("W:WK7-9:B", "W:WKb6,Ke7,Kg7:B"),
        ("W:W:Bd4", "W:W:Bd4"),
        ("W:Wd4", "W:Wd4:B"),
        ("В:WКа1:Вс3", "B:WKa1:Bc3"),
        ("W::.", "W:W:B"),
        ("?:W29:B4", "W:Wa1:Bh8"),
        ("W:Wb8:Ba1", "W:Wb8:Ba1"),
    ] {
        assert_eq!(rules.position_text(&rules.parse_position(written).unwrap()), clean);
    }
    assert_eq!(rules.parse_position("W:W21-32:B1-12"), Ok(rules.start()));
}

#[test]
fn a_bad_fen_is_refused_with_its_cause() {
    let rules = games::by_name("russian").unwrap();
    for (text, cause) in [
        ("", "empty"),
        ("start", "no colon"),
        ("X:Wa1:Bh8", "side to move is W or B"),
        ("W:Ra1:Bh8", "colour"),
        ("W:Wc3:Bb6:f4", "colour"),
        ("W:Wa1:Wc1", "White's pieces are listed twice"),
        ("W:W0:B1", "square 0 is off the board"),
        ("W:W33:B1", "square 33 is off the board"),
        ("W:Wi3:Bh8", "square i3 is off the board"),
        ("W:Wa2:Bh8", "a2 is a light square"),
        ("W:Wa1:Ba1", "square a1 is given twice"),
        ("W:W1-5,4:B", "square 4 is given twice"),
        ("W:WK:Bh8", "K has no square"),
        ("W:Wa1c1:Bh8", "comma"),
        ("W:W21 22:B1", "comma"),
        ("W:W32-21:B1", "backwards"),
        ("W:W21-:B1", "lacks an end"),
        ("W:Wa1-g1:Bh8", "only numbered squares"),
        ("W:Wa1:B4", "mixed"),
        ("W:WG22:B4", "capture under way"),
        (&"W:Wa1,".repeat(1000), "longer than"),
    ] {
        let message = rules.parse_position(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text:?} gave: {message}");
    }
}

#[test]
fn moves_are_read_in_every_usual_form() {
    let (rules, start) = set_up("russian", "start");
    for text in ["c3-d4", "C3-D4", "c3d4", " c3 - d4 ", "22-18", "2218", "cd4", "с3–d4!?"] {
        assert_eq!(rules.play(&start, text).unwrap().text, "c3-d4");
    }
    let (_, key) = set_up("russian", "W:Wc3:Bb4,d4,d6,f6");
    for text in ["c3:e5:g7", "c3xe5xg7", "c3:g7", "c3-g7", "c:g7", "С3хе5хg7"] {
        assert_eq!(rules.play(&key, text).unwrap().text, "c3:e5:g7");
    }
}

#[test]
fn a_bad_move_is_refused_with_its_cause() {
    for (position, text, cause) in [
        ("start", "c3-c5", "the moves are a3-b4 c3-b4"),
        ("start", "cd5", "light square"),
        ("W:Wc3,c5:Bh8", "cd", "several moves: c3-d4 c5-d6"),
        ("start", "c3", "two squares"),
        ("start", "c3-d5", "light square"),
        ("W:W:Bd4", "c3-d4", "over"),
        ("W:WKe1:Bb6,c3,c5,e5,e7", "e1:f4", "several moves: e1:a5:c7:f4 e1:b4:d6:f4"),
    ] {
        let (rules, key) = set_up("russian", position);
        let message = rules.play(&key, text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text:?} gave: {message}");
    }
}

proptest! {
    #![proptest_config(seeded(256))]

#[test]
    fn text_round_trips_along_random_games(game in prop::sample::select(&VARIANTS[..]), choices in prop::collection::vec(0..1000usize, 120)) {
        let (rules, mut key) = set_up(game, "start");
        for choice in choices {
            prop_assert_eq!(&rules.parse_position(&rules.position_text(&key))?, &key);
            let moves = rules.moves(&key)?;
            prop_assert_eq!(rules.count_lines(&key, 1)?, moves.len() as u64);
            let Some(chosen) = moves.get(choice % moves.len().max(1)) else { break };
            prop_assert_eq!(&rules.play(&key, &chosen.text)?, chosen);
            key.clone_from(&chosen.key);
        }
    }

    #[test]
    fn damaged_text_is_refused_or_read_consistently(text in "[WBKwb?]?[:,.WBKa-i0-9xé -]{0,16}") {
        let (rules, start) = set_up("russian", "start");
        if let Ok(key) = rules.parse_position(&text) {
            prop_assert_eq!(rules.parse_position(&rules.position_text(&key))?, key);
        }
        if let Ok(played) = rules.play(&start, &text) {
            prop_assert!(rules.moves(&start)?.contains(&played));
        }
    }
}
