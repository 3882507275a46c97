//! Games with a history.

use plytree_engine::{Record, pdn};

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
    for (game, position) in
        crate::VARIANTS.into_iter().flat_map(|game| [(game, ""), (game, "B:W21-26:B5-10")])
    {
        let (rules, key) = after(game, position, "").unwrap();
        let mut record = Record::new(rules.clone(), key.clone());
        while record.ending().unwrap().is_none() {
            let moves = rules.moves(record.position()).unwrap();
            record.play(&moves[dice.below(moves.len())].text).unwrap();
        }
        let text = pdn::write(&record, ["a \"b\" \\", "c]\n"]).unwrap().repeat(2);
        let games = Vec::from_iter(pdn::read(&text).map(|game| game.replay(&*rules).unwrap()));
        assert!(games.len() == 2 && games[1].start == key, "{text}");
        assert!(games[1].plies.iter().map(|ply| &ply.text).eq(record.moves()));
    }
}
