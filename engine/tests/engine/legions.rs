//! What Legions adds to the conformance suite.

use plytree_engine::{Cell, Outcome, Rules};

use crate::{after, assert_refused, rows, text_after};

fn owners(rules: &dyn Rules, key: &[u64]) -> String {
    let owner = |cell| if let Cell::Card(card) = cell { card.symbol } else { '.' };
    rules.diagram(key).cells.into_iter().map(owner).collect()
}

#[test]
fn recorded_games_replay() {
    let games = Vec::from_iter(rows(include_str!("../../../tests/data/legions-games.tsv")));
    assert_eq!(games.len(), 150);
    for game in games {
        let (rules, mut key) = after("legions", game[0], "").unwrap();
        for (text, expected) in game[1].split(' ').zip(game[2].split(' ')) {
            key = rules.play(&key, text).unwrap().key;
            assert_eq!(owners(&*rules, &key), expected, "{game:?}");
        }
        let mut score = Vec::new();
        rules.measure(&key, &mut score);
        assert_eq!(format!("{} {}", score[0], score[1]), game[3]);
        assert_eq!(
            rules.outcome(&key),
            Ok(Some(if score[0] > score[1] { Outcome::Win } else { Outcome::Loss }))
        );
    }
}

#[test]
fn bombs_pulls_and_combos_change_values() {
    assert!(text_after("legions", "4 1 3 9", "111 314").contains(" .,.,R4:5434,R3:4475,./*1,."));
    assert!(
        text_after("legions", "Keeper, Ravager, Warden, Lancer", "111 123 512 522")
            .contains(" R2:9515,R5:4A68,.,.,./.,R9:4646,R1:6446,")
    );
}

/// The owners of the first cells after `line`, from a position whose empty cells are left out.
fn owners_after(picks: &str, board: &[&str], decks: &str, line: &str) -> String {
    let row = |row: usize| {
        let cells = board.get(row).unwrap_or(&".").split(' ').chain(["."; 4]);
        Vec::from_iter(cells.take(5)).join(",")
    };
    let (rules, key) =
        after("legions", &format!("{picks} {} {decks}", [0, 1, 2, 3].map(row).join("/")), line)
            .unwrap();
    owners(&*rules, &key)
}

#[test]
fn one_beats_ten() {
    // The Keeper's bottom is 1.
    for (top, expected) in [("A", "B....B"), ("9", "B....R")] {
        let board = [".", &format!("R5:{top}999"), ".", "B1:6644"];
        assert!(owners_after("1 2 5 6", &board, "2345678 2345678", "411").starts_with(expected));
    }
}

#[test]
fn a_swarms_bonus_stops_at_ten() {
    // With five friends its top would be 12.
    for (bottom, expected) in [("A", "R"), ("9", "B")] {
        let top = format!("R5:99{bottom}9 R5:9999 R5:9999");
        let board = [&top, ".", ". . . R1:6644 R1:6644", "B8:3733 B8:3373 B8:3337 B8:7333 B8:3733"];
        assert!(owners_after("8 1 8 5", &board, "178 348", "121").starts_with(expected));
    }
}

#[test]
fn a_friendly_swarm_has_its_own_sides_bonus() {
    // The Lancer's 4 ties with Red's on its right, and with Blue's Swarm if that is 3 + 1.
    for (other, expected) in [("B", "BBB"), ("R", "BBR")] {
        let far = format!("{other}8:3733 R1:6446");
        let board = ["B8:7333 . R2:9514", ".", ".", &far];
        assert!(owners_after("9 8 1 2", &board, "123478 234678", "112").starts_with(expected));
    }
}

#[test]
fn only_a_keeper_has_range_in_a_combo() {
    // The Lancer takes both neighbours by Same, and the lower one has a weak card in sight.
    for (kind, picks, expected) in [(2, "9 1 2 6", 'B'), (3, "9 1 3 6", 'R')] {
        let second = format!("R{kind}:6999 . R1:1111");
        let board = [". R6:9994", &second, ".", ". . . . B1:6644"];
        assert_eq!(
            owners_after(picks, &board, "123478 234678", "111").chars().nth(7),
            Some(expected)
        );
    }
}

#[test]
fn a_card_taken_before_a_pierce_counts_in_its_combo() {
    // Same takes Red's Lancer, which takes one Swarm and pierces to another. That one beats the 6
    // below it with 5 + 2 only because the first is Blue's too.
    for (top, expected) in [(6, 'B'), (7, 'R')] {
        let second = format!("R9:6111 . . R9:{top}999");
        let board = [". R9:9994 R8:1111 R8:1151", &second, ".", "B8:7333 R8:7333 . . B9:6464"];
        assert_eq!(
            owners_after("9 8 9 8", &board, "1278 1278", "111").chars().nth(8),
            Some(expected)
        );
    }
}

#[test]
fn errors_name_the_cause() {
    let played = text_after("legions", "4 1 3 9", "111");
    assert_refused(
        "legions",
        &[
            ("1 1 2 3", "", "not Warden twice"),
            ("1 2 3 10", "", "no type of card"),
            ("1 2 3", "", "two types"),
            (&played.replace("B4", "B1"), "", "the decks lack 0 of type Warden"),
            (&played.replacen("*1", "*2", 1), "", "row 1, column 2 has more bombs"),
            (&played.replace("6545", "6045"), "", "at row 1, column 1"),
            (&played.replace(" 12345678", " 345678"), "", "played 1 and 2"),
            (&played, "111", "taken"),
            (&played, "122 833", "last card is number 7"),
            (&played, "151", "three digits"),
        ],
    );
}
