//! The commands on every built-in game.

use serde_json::Value;

use crate::sandbox::Sandbox;

#[test]
fn every_listed_game_works_with_its_examples() {
    let sandbox = Sandbox::new();
    let listed = sandbox.text("games --json");
    assert_eq!(listed.lines().count(), 12);
    for line in listed.lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        let [game, position, played] =
            ["name", "position", "move"].map(|field| entry[field].as_str().unwrap());
        let stats = sandbox.json(&format!(
            "generate --game {game} --position '{position}' --depth 2 --out {game}"
        ));
        let node = sandbox.json(&format!("query {game} --line {played}"));
        assert_eq!((&node["depth"], &node["line"][0]), (&1.into(), &played.into()), "{game}");
        sandbox.write(
            "positions",
            format!("{position}\r\n\"{}\"\r\n", node["position"].as_str().unwrap()),
        );
        assert_eq!(
            sandbox.text(&format!("query {game} --file positions")).matches(" is node ").count(),
            2,
            "{game}"
        );
        assert_eq!(
            sandbox.json(&format!("export {game} --out {game}-tables"))["nodes"],
            stats["nodes"]
        );
        sandbox.digest(game);
    }
}

#[test]
fn settings_are_part_of_a_trees_game() {
    let sandbox = Sandbox::new();
    for (typed, name) in [
        ("Connect4-7x6", "connect4"),
        ("go", "go-9x9"),
        ("go-komi7.50", "go-9x9-komi7.5"),
        ("go-3x2-komi-1", "go-3x2-komi-1"),
    ] {
        assert_eq!(
            sandbox.json(&format!("generate --game {typed} --depth 1 --out {name}"))["game"],
            name
        );
        sandbox.digest(name);
    }
    sandbox.fails("generate --game go-9x9-komi6.5 --depth 1 --out go-9x9", 2, "its game is go-9x9");
    for (game, words) in [
        ("connect4-9x6", "4x4 to 8x7"),
        ("othello-5x5", "4x4, 6x6 and 8x8"),
        ("go-19x19", "2x2 to 9x9"),
        ("go-5x5-komi0.3", "multiple of 0.5"),
        ("chess-8x8", "no sizes"),
    ] {
        sandbox.fails(&format!("moves --game {game}"), 2, words);
    }
}

#[test]
fn chess_moves_are_also_given_in_san() {
    let listed = Sandbox::new().json("moves --game chess --line '1. f3 e5 2. g4'");
    assert!(
        listed["moves"]
            .as_array()
            .unwrap()
            .iter()
            .any(|mv| mv["move"] == "d8h4" && mv["san"] == "Qh4#")
    );
}
