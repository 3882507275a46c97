//! `puzzle` and `best --mate`. `tests/python` has Stockfish check the puzzles.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, stderr};

const LICHESS: &str = "PuzzleId,FEN,Moves,Rating,Themes\r\n\
    a1,1r5k/6pp/p7/6N1/2Q5/8/8/K7 b - - 3 30,a6a5 g5f7 h8g8 f7h6 g8h8 c4g8 b8g8 h6f7,1500,mate\r\n";

#[test]
fn a_seed_names_its_puzzles() {
    let sandbox = Sandbox::new();
    let unseeded = sandbox.command("puzzle --max-mate 3 --count 5").output().unwrap();
    let seed = stderr(&unseeded).replace("seed ", "");
    assert_eq!(
        sandbox
            .text(&format!("puzzle --max-mate 3 --count 5 --threads 1 --seed {seed}"))
            .as_bytes(),
        unseeded.stdout
    );
    // The same on every machine.
    assert_eq!(
        sandbox.text("puzzle --mate 2 --seed 1 --format epd"),
        "3Q4/6k1/2b5/2b4P/p2q4/1p4P1/4K3/8 b - - bm Qe3+; dm 2; pv Qe3+ Kf1 Qf2#;\n"
    );
}

#[test]
fn every_format_reads_back() {
    let sandbox = Sandbox::new();
    let made = sandbox.text("puzzle --mate 2 --count 3 --seed 2");
    for format in ["fen", "epd", "json"] {
        sandbox.write(
            "puzzles",
            sandbox.text(&format!("puzzle --mate 2 --count 3 --seed 2 --format {format}")),
        );
        assert_eq!(sandbox.text("puzzle --file puzzles"), made);
    }
}

#[test]
fn a_spent_budget_gives_the_longest_and_says_so() {
    let sandbox = Sandbox::new();
    let output = sandbox.command("puzzle --mate 5 --max-games 3 --seed 1 --json").output().unwrap();
    let moves =
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["mate_in"].as_u64().unwrap();
    assert!(
        moves < 5 && stderr(&output).contains(&format!("the longest found, a mate in {moves}"))
    );
    sandbox.fails("puzzle --mate 3 --seed 1 --max-time 0s", 3, "0 of 1 puzzles");
    sandbox.fails("puzzle --mate 6", 2, "1 to 5");
}

#[test]
fn puzzles_from_a_file_are_posed_from_the_solvers_side() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "puzzles",
        format!("{LICHESS}k7/8/8/8/8/8/8/K7 w - - dm 2;\n7r/8/8/8/8/2k5/8/K7 b - - 0 1\n"),
    );
    sandbox.write("typed", "Nf9\nQc8\nh\nNf7\nf7h6\nQg8+\nnf7\ns\n");
    let output = sandbox
        .shell("plytree puzzle --file puzzles --interactive --json < typed")
        .output()
        .unwrap();
    let talk = stderr(&output);
    for words in [
        "White to move and mate in 4",
        "Legal moves",
        "Wrong.",
        "piece on g5",
        "Black answers Rxg8",
        "mate. Solved",
        "line 3: there is no mate in 2",
        "h g f e",
        "The solution: K",
    ] {
        assert!(talk.contains(words), "{words}: {talk}");
    }
    let tally: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (tally, output.status.code()),
        (json!({"posed": 2, "solved": 1, "wrong_tries": 1, "hints": 1}), Some(2))
    );
}

#[test]
fn best_proves_the_shortest_mate_or_none() {
    let sandbox = Sandbox::new();
    let fields = |result: Value| {
        json!([result["move"], result["value"], result["distance"], result["none_within"]])
    };
    assert_eq!(
        fields(sandbox.json("best --game chess --line 'f3 e5 g4' --mate 3")),
        json!(["d8h4", "win", 1, 0])
    );
    assert_eq!(fields(sandbox.json("best --game chess --mate 3")), json!([null, null, null, 3]));
    sandbox.fails("best --game chess --mate 20 --time 50ms", 3, "neither found nor ruled out");
    sandbox.fails("best --game russian --mate 2", 2, "for chess");
}

#[test]
fn a_files_own_solution_is_kept() {
    let sandbox = Sandbox::new();
    let rook = "k7/8/2K5/8/8/8/8/7R w - -";
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    sandbox.write("given", format!("{rook} 0 1,c6b6 a8b8 h1h8\nx,{start} 0 1,e2e4 e7e5 g1f3 b8c6\n{start} bm d4; id \"a\";\nx,{rook}\n"));
    let read = sandbox.text("puzzle --file given");
    let tasks = Vec::from_iter(read.lines().map(|line| line.split_once(" ; ").unwrap().1));
    assert_eq!(tasks[..3], ["mate in 2: Kb6 Kb8 Rh8#", "best line: e5 Nf3 Nc6", "best line: d4"]);
    assert!(tasks[3].starts_with("mate in 2"));
    for format in ["fen", "epd", "json"] {
        sandbox.write("again", sandbox.text(&format!("puzzle --file given --format {format}")));
        assert_eq!(sandbox.text("puzzle --file again"), read);
    }
    sandbox.write("wrong", format!("{rook} dm 3;"));
    sandbox.fails("puzzle --file wrong", 2, "but there is a mate in 2");
}

#[test]
fn a_slip_does_not_show_the_mate() {
    let output =
        Sandbox::new().shell("echo x | plytree puzzle --mate 1 --seed 1 -i").output().unwrap();
    let talk = String::from_utf8(output.stdout).unwrap();
    assert!(talk.contains("Legal moves") && !talk.contains('#'), "{talk}");
}
