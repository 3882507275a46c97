//! `annotate --score`, `minimax`, and playing from the result.

use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::sandbox::{Job, Sandbox};

#[test]
fn backed_up_scores_are_those_of_one_deeper_search() {
    let sandbox = Sandbox::new();
    let start = "--game othello --line 'd3 c3'";
    let hub = format!("'hub:{} engine --game russian --threads 1'", env!("CARGO_BIN_EXE_plytree"));
    for (start, player) in [(start, "alphabeta"), ("--game russian --line 'c3-d4 b6-a5'", &hub)] {
        let tree = start.split(' ').nth(1).unwrap();
        let leaves = sandbox.json(&format!("generate {start} --depth 2 --out {tree}"))["levels"][2]
            ["nodes"]
            .take();
        let score = format!("annotate {tree} --score {player} --depth 3");
        assert_eq!(sandbox.json(&score)["nodes"], leaves);
        assert_eq!(sandbox.json(&score)["nodes"], 0);
        assert_eq!(
            sandbox.json(&format!("minimax {tree}"))["minimax"],
            sandbox.json(&format!("best {start} --depth 5"))["score"]
        );
    }
    sandbox.fails("annotate othello --score mcts", 2, "mcts gives no scores");
    sandbox.fails("minimax othello --column nothing", 2, "its columns are: score, minimax");
}

#[test]
fn scoring_that_is_stopped_keeps_its_scores() {
    let sandbox = Sandbox::new();
    let leaves = sandbox.json("generate --game russian --depth 4 --out t")["levels"][4]["nodes"]
        .as_u64()
        .unwrap();
    // The engine leaves a mark when it has been asked for a third score.
    let engine = "while read -r word rest; do case $word in hub) echo wait;; init) echo ready;; \
        pos) position=$rest;; go) echo >> asked; printf '%s\\n' hub init \"pos $position\" 'level depth=1' 'go think' \
        | plytree engine --game russian | grep -e ^info -e ^done; sleep 0.05;; esac; done";
    sandbox.write("engine.sh", engine);
    let job = Job::start(
        sandbox.shell("exec plytree annotate t --score 'hub:bash engine.sh' --threads 1"),
    );
    while std::fs::metadata(sandbox.path("asked")).map_or(0, |file| file.len()) < 3 {
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(job.end(Signal::SIGTERM).status.code(), Some(3));
    let left = sandbox.json("annotate t --score alphabeta --depth 1")["nodes"].as_u64().unwrap();
    assert!((1..=leaves - 2).contains(&left), "{left} of {leaves}");
}

#[test]
fn a_book_is_played_while_it_lasts() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pdn", "1. a3-b4 h6-g5 *\n1. a3-b4 b6-a5 *\n1. g3-h4 b6-a5 *\n");
    sandbox.text("generate --game russian --within games.pdn --out t");
    sandbox.fails("best --tree t", 2, "is no book");
    let rows =
        [("a3-b4 h6-g5", 30), ("a3-b4 b6-a5", 90), ("g3-h4 b6-a5", 20)].map(|(line, score)| {
            format!("{},{score}\n", sandbox.json(&format!("query t --line '{line}'"))["id"])
        });
    sandbox.write("a.csv", format!("id,mine\n{}", rows.concat()));
    sandbox.text("annotate t --from a.csv");
    assert_eq!(sandbox.json("minimax t --column mine")["minimax"], 30);

    assert_eq!(sandbox.json("query t")["best"], json!(["a3-b4"]));
    assert!(sandbox.text("query t").contains("a3-b4 *"));
    let best = sandbox.json("best --tree t");
    assert_eq!(
        [&best["line"], &best["score"], &best["book"]],
        [&json!(["a3-b4", "h6-g5"]), &json!(30), &json!(true)]
    );
    assert_eq!(sandbox.json("best --tree t --depth 2 --line 'a3-b4 h6-g5'")["book"], false);

    let game =
        sandbox.json("play --first alphabeta --second mcts --depth 1 --iterations 9 --tree t");
    let moves = game["moves"].as_array().unwrap();
    assert!(moves[..2] == ["a3-b4", "h6-g5"] && moves.len() > 2);
    let script =
        "printf '%s\\n' hub init 'pos start' 'level depth=1' 'go think' | plytree engine --tree t";
    let said = String::from_utf8(sandbox.shell(script).output().unwrap().stdout).unwrap();
    assert!(said.contains("done move=21-17 ponder=12-16"), "{said}");
}

#[test]
fn a_line_that_can_only_go_back_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pgn", "1. Nf3 Nf6 2. Ng1 *\n");
    sandbox.text("generate --game chess --within games.pgn --out t");
    assert!(sandbox.text("minimax t").contains("for lack of other stored moves: 4"));
}

#[test]
fn with_no_scores_it_solves_the_game() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game tictactoe --depth all --out t");
    let report = sandbox.json("minimax t");
    assert_eq!([&report["minimax"], &report["unknown"]], [0, 0]);
    assert_eq!(sandbox.json("query t --line 'a1'")["best"], json!(["b2"]));
}
