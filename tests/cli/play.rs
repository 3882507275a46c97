//! `best` and `play`, with their input piped. `tests/python` has terminals and real engines.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, stderr};

/// The result, the talk and the status of a game in which `typed` is typed.
fn play(sandbox: &Sandbox, flags: &str, typed: &str) -> (Value, String, i32) {
    sandbox.write("typed", typed);
    let mut command = sandbox.command(&format!("play {flags} --json"));
    let output = command.stdin(fs::File::open(sandbox.path("typed")).unwrap()).output().unwrap();
    (
        serde_json::from_slice(&output.stdout).unwrap_or_default(),
        stderr(&output),
        output.status.code().unwrap(),
    )
}

#[test]
fn best_gives_a_line_and_what_it_proves() {
    let sandbox = Sandbox::new();
    let mate = sandbox.json("best --game chess --position 'k7/8/2K5/8/8/8/8/7R w' --depth 5");
    assert_eq!(json!([mate["value"], mate["distance"], mate["exact"]]), json!(["win", 3, true]));
    assert_eq!(sandbox.json("best --game tictactoe --depth all")["value"], "draw");
    let scores = sandbox.json("best --game russian --depth 6 --unpruned");
    assert!(
        scores["value"].is_null()
            && scores["moves"].as_array().unwrap().iter().all(|mv| mv["score"].is_i64())
    );
    assert_eq!(sandbox.json("best --game takeaway --position 0")["move"], Value::Null);
    assert!(sandbox.json("best --game go --search mcts --time 50ms")["nodes"].as_u64() > Some(0));
    sandbox.fails("best --game go --search mcts --depth 3", 2, "--depth is a limit of alphabeta");
    sandbox.fails("best --game go --depth 0", 2, "1 to 250");
}

#[test]
fn computers_finish_every_game() {
    let sandbox = Sandbox::new();
    for game in plytree_engine::games::LIST.iter().map(|listing| listing.name) {
        let (result, ..) = play(
            &sandbox,
            &format!("--game {game} --first mcts --iterations 20 --depth 1 --threads 1"),
            "",
        );
        assert!(result["result"].is_string(), "{game}");
    }
}

#[test]
fn a_person_is_helped_and_can_take_back() {
    let sandbox = Sandbox::new();
    let (result, talk, _) =
        play(&sandbox, "--game russian --depth 2", "b\nc3-c4\nc3-d4\nb\na3b4\n\nq\n");
    assert!(
        talk.contains("no move to take back") && talk.contains("Legal moves: a3-b4 c3-b4"),
        "{talk}"
    );
    assert_eq!(
        (result["moves"].as_array().unwrap().len(), &result["moves"][0]),
        (4, &"a3-b4".into())
    );

    let (result, talk, _) =
        play(&sandbox, "--game international --position W:W32:B28,19 --second human", "32x14\n");
    assert!(talk.contains("White plays 32x23x14, and takes 28, 19"), "{talk}");
    assert_eq!(json!([result["result"], result["winner"]]), json!(["White wins", "first"]));

    let (result, talk, _) =
        play(&sandbox, "--game legions --depth 1", "1 1\n41\nsiren lancer\n111\n");
    assert!(talk.contains("two different types") && talk.contains("B Saboteur 6/5/4/5"), "{talk}");
    assert_eq!(json!([result["position"], result["moves"][0]]), json!(["4 1 3 9", "111"]));
}

#[test]
fn saved_games_are_added_to_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pdn", "1. g3-h4 *");
    play(&sandbox, "--game russian --second human --save games.pdn", "c3-d4\nf6-e5\nd4:f6\nb\n");
    sandbox.text("generate --game russian --depth 2 --out t");
    let games = sandbox.text("query t --file games.pdn --json");
    let plies =
        games.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["plies"].clone());
    assert!(plies.eq([1, 2]), "{games}");
}

#[test]
fn an_engine_that_fails_is_named_and_the_game_is_kept() {
    let sandbox = Sandbox::new();
    for (deed, words) in [
        ("exit 7", "it has ended, with exit status: 7"),
        ("echo done move=22-18", "\"22-18\" is not a legal move"),
        ("while echo info depth=1; do :; done", "it has sent no move in"),
        ("exec sleep 60", "it has sent no move in"),
    ] {
        sandbox.write("engine", format!("while read word rest; do case $word in hub) echo wait;; init) echo ready;; go) {deed};; esac; done"));
        let flags = "--game russian --second 'hub:sh engine' --time 10ms --engine-timeout 2s --save kept.pdn";
        let (result, talk, status) = play(&sandbox, flags, "c3-d4\n");
        assert!(
            status == 1
                && talk.contains("the engine \"hub:sh engine\" failed")
                && talk.contains(words),
            "{talk}"
        );
        assert_eq!(result["moves"], json!(["c3-d4"]));
        assert!(fs::read_to_string(sandbox.path("kept.pdn")).unwrap().ends_with("1. c3-d4 *\n"));
    }
    sandbox.fails("play --game russian --second hub:./absent", 1, "cannot be reached");
    sandbox.fails("play --game russian --second hub:serial:engine", 1, "no serial device");
    sandbox.fails("play --game russian --second uci:x", 2, "speak hub");
    sandbox.fails("engine --game go", 2, "no engine protocol");
}
