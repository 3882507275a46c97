//! Games with a history.

use plytree_engine::text::{Item, Reader, play_line};
use plytree_engine::{Record, games, pdn};

use crate::{Dice, after};

/// Plays moves that take nothing, move no man or pawn and repeat nothing, until the game ends.
fn shuffle(game: &str, position: &str) -> (usize, String) {
    let (rules, key) = after(game, position, "").unwrap();
    let mut dice = Dice::default();
    let mut record = Record::new(rules.clone(), key);
    let counts = |key: &[u64]| {
        let mut values = Vec::new();
        rules.measure(key, &mut values);
        values.truncate(if game == "chess" { 10 } else { 4 });
        values
    };
    let is_calm =
        |key: &[u64]| rules.moves(key).unwrap().iter().any(|mv| counts(&mv.key) == counts(key));
    while record.ending().unwrap().is_none() {
        let mut moves = rules.moves(record.position()).unwrap();
        moves.retain(|mv| {
            counts(&mv.key) == counts(record.position())
                && is_calm(&mv.key)
                && !record.positions().contains(&mv.key)
        });
        record.play(&moves[dice.below(moves.len())].text).unwrap();
    }
    (record.moves().len(), record.ending().unwrap().unwrap().text)
}

#[test]
fn counts_of_moves_draw_each_game_by_its_rules() {
    for (game, position, plies, words) in [
        ("russian", "W:WKa1,Kc1:BKh6,Kb8", 30, "15 moves of kings alone"),
        ("brazilian", "W:WKa1,Kc1:BKb8", 10, "one or two pieces"),
        ("english", "W:WK29,K30:BK3,K4", 80, "40 moves"),
        ("international", "W:WK46,K47:BK1,K2", 50, "25 moves"),
        ("international", "W:WK46,K47,K48:BK1", 32, "16 moves of three"),
        ("pool", "W:WKa1,Kc1,Ke1:BKb8", 26, "13 moves"),
        ("chess", "r3k3/8/8/8/8/8/8/4K2R w", 100, "50 moves"),
        ("chess", "b3k3/8/8/8/8/8/8/4K2B w", 0, "pieces to mate"),
    ] {
        let (length, text) = shuffle(game, position);
        assert!(length == plies && text.contains(words), "{game}: {length} plies, {text}");
    }
}

#[test]
fn the_third_repetition_is_a_draw() {
    let (rules, key) = after("chess", "", "").unwrap();
    let mut record = Record::new(rules, key);
    for text in "Nf3 Nf6 Ng1 Ng8 ".repeat(2).split_whitespace() {
        assert_eq!(record.ending(), Ok(None));
        record.play(text).unwrap();
    }
    assert!(record.ending().unwrap().unwrap().text.contains("third time"));
    assert_eq!((record.undo().unwrap(), record.ending()), ("f6g8".into(), Ok(None)));
}

#[test]
fn written_games_read_back() {
    let mut dice = Dice::default();
    let endings = crate::VARIANTS.map(|game| (game, "B:W21-26:B5-10"));
    let others =
        [("chess", "4k3/PP4pp/8/8/8/8/pp4PP/4K3 b"), ("go-3x3", ""), ("takeaway", "4000 second")];
    let starts = games::LIST.iter().map(|game| (game.name, "")).chain(endings).chain(others);
    for (game, position) in starts.flat_map(|start| [start; 4]) {
        let (rules, key) = after(game, position, "").unwrap();
        let mut record = Record::new(rules.clone(), key.clone());
        while record.ending().unwrap().is_none() {
            let moves = rules.moves(record.position()).unwrap();
            record.play(&moves[dice.below(moves.len())].text).unwrap();
        }
        let text = pdn::write(&record, ["a \"b\" \\", "c]\n"]).unwrap().repeat(2);
        let games =
            Vec::from_iter(Reader::from_text(&text, rules.clone()).unwrap().map(Result::unwrap));
        let [_, second @ Item::Game { replay: Ok(replay), .. }] = &games[..] else {
            panic!("{text}{games:?}")
        };
        assert_eq!((&replay.start, second.tag("White")), (&key, Some("a \"b\" \\")));
        assert!(replay.plies.iter().map(|ply| &ply.text).eq(record.moves()));
        assert_eq!(
            replay.result.as_ref().unwrap().winner,
            record.ending().unwrap().unwrap().winner
        );
        assert_eq!(
            pdn::read(&text).next().unwrap().replay(&*rules).as_ref().ok(),
            Some(replay),
            "{text}"
        );
    }
}

#[test]
fn saved_games_follow_their_standards() {
    let roster = "[Event \"chess\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"?\"]\n[White \"a\"]\n[Black \"b\"]\n[Result \"0-1\"]\n";
    for (game, position, line, parts) in [
        (
            "russian",
            "W:Wa1:Bb2,d4",
            "a1:c3:e5",
            ["[Result \"1-0\"]\n[GameType \"25\"]", "1. a1:e5 *\n"],
        ),
        ("pool", "W:Wa1:Bb2,d4", "a1:c3:e5", ["[GameType \"23,W,8,8,A0,0\"]", "1. a1xe5 *\n"]),
        ("brazilian", "W:Wa1:Bb2", "a1:c3", ["[GameType \"26\"]", "1. a1xc3 *\n"]),
        ("international", "B:W32:B28", "28x37", ["[Result \"0-2\"]", "1... 28x37 *\n"]),
        (
            "international",
            "W:WK4:B13,20,32,37",
            "4x27x38x15",
            ["[Result \"*\"]", "1. 4x27x38x15 *\n"],
        ),
        ("chess", "", "f3 e5 g4 Qh4", [roster, "2. g4 Qh4# 0-1\n"]),
    ] {
        let (rules, key) = after(game, position, "").unwrap();
        let mut record = Record::new(rules, key);
        play_line(&mut record, line).unwrap();
        let text = pdn::write(&record, ["a", "b"]).unwrap();
        assert!(text.contains(parts[0]) && text.ends_with(parts[1]), "{text}");
    }
}

#[test]
fn a_lone_king_draws_sooner_on_the_long_diagonal() {
    // The lone king goes to and fro, and one of White's makes a round that repeats nothing too soon.
    let ending = |position| {
        let (rules, key) = after("international", position, "").unwrap();
        let mut record = Record::new(rules, key);
        play_line(&mut record, "50-45 5-10 45-40 10-5 40-35 5-10 35-30 10-14 30-25 14-10").unwrap();
        record.ending().unwrap().map(|ending| ending.text)
    };
    assert!(ending("W:WK50,K49,K48:BK5").unwrap().contains("5 moves of three pieces"));
    assert_eq!(ending("W:WK50,K49,46:BK5"), None);
}
