//! Solving stored trees, and using their values.

use nix::sys::signal::Signal;
use plytree_pipeline::Tree;
use serde_json::{Value, json};

use crate::counts::rows;
use crate::faults::fail_each_call;
use crate::sandbox::{Job, Sandbox, levels, stderr};

fn solved(sandbox: &Sandbox, flags: &str) -> Value {
    sandbox.text(&format!("generate {flags} --out t"));
    sandbox.json("solve t")
}

fn check_values(is_deep: bool) {
    let rows = rows("value");
    for row in
        rows.iter().filter(|row| is_deep == ["connect4-4x6", "connect4-5x5"].contains(&row.game))
    {
        let result = solved(&Sandbox::new(), &format!("--game {} --depth all", row.game));
        assert_eq!(
            json!([result["value"], result["exact"], result["unknown"]]),
            json!([row.figure, true, 0]),
            "{}",
            row.game
        );
    }
}

#[test]
fn games_have_their_published_values() {
    check_values(false);
}

#[test]
#[ignore = "deep"]
fn larger_games_have_their_published_values() {
    check_values(true);
}

#[test]
fn take_away_is_lost_just_at_one_more_than_a_multiple_of_four() {
    let sandbox = Sandbox::new();
    sandbox.write("heaps", String::from_iter((0..=60).map(|heap| format!("{heap}\n"))));
    solved(&sandbox, "--game takeaway --roots heaps --depth all");
    let answers = sandbox.text("query t --file heaps --json");
    let values =
        answers.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["value"].clone());
    assert!(values.eq((0..=60).map(|heap| if heap % 4 == 1 { "loss" } else { "win" })));
}

#[test]
fn the_longest_mates_with_a_queen_and_a_rook_take_10_and_16_moves() {
    for (piece, moves) in [('Q', 10), ('R', 16)] {
        let sandbox = Sandbox::new();
        solved(
            &sandbox,
            &format!("--game chess --position '4k3/8/8/8/8/8/8/{piece}3K3 w' --depth all"),
        );
        let tree = Tree::open(&sandbox.path("t")).unwrap();
        let distances = (0..tree.stats().unwrap().nodes)
            .filter_map(|id| tree.value(id).unwrap().unwrap().distance);
        assert_eq!(distances.filter(|plies| plies % 2 == 1).max(), Some(2 * moves - 1));
    }
}

#[test]
fn a_change_to_the_tree_leaves_no_stale_value() {
    let sandbox = Sandbox::new();
    let job = "--game tictactoe --line 'b2 b1'";
    let cut = solved(&sandbox, &format!("{job} --depth 3"));
    assert_eq!((&cut["value"], &cut["exact"]), (&Value::Null, &false.into()));
    assert!(cut["wins"].as_u64() > Some(0) && cut["unknown"].as_u64() > Some(0));
    let old = Tree::open(&sandbox.path("t")).unwrap();
    let won = "query t --line 'a1 a2'";
    assert_eq!(sandbox.json(won)["distance"], 1);

    sandbox.text(&format!("generate {job} --depth 3 --out t"));
    assert_eq!(sandbox.json("stats t")["solved"], true);
    sandbox.text(&format!("generate {job} --depth all --out t"));
    assert_eq!(
        (&sandbox.json(won)["value"], &sandbox.json("stats t")["solved"]),
        (&Value::Null, &false.into())
    );
    assert_eq!(old.value(0).unwrap(), None);
    let whole = sandbox.json("solve t");
    assert_eq!(json!([whole["value"], whole["distance"], whole["exact"]]), json!(["win", 5, true]));

    sandbox.text("trim t --depth 3");
    assert_eq!(sandbox.json("solve t"), cut);
    let tables = sandbox
        .files("t/plytree.db")
        .into_keys()
        .filter(|path| path.extension() == Some("sst".as_ref()));
    // A level has its pages, its record and a spare record. The values share one file.
    assert_eq!(tables.count(), 3 * 4 + 1);
}

#[test]
fn a_solve_that_is_stopped_or_fails_harms_nothing() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game connect4-5x4 --depth all --out big");
    let before = sandbox.files("big");
    let job = Job::start(sandbox.command("solve big --threads 1"));
    while sandbox.json("stats big")["status"] != "running" {}
    let stopped = job.end(Signal::SIGTERM);
    assert_eq!(stopped.status.code(), Some(3), "{}", stderr(&stopped));
    assert!(stderr(&stopped).contains("To go on: "));
    let mut after = sandbox.files("big");
    after.retain(|path, _| !path.starts_with(sandbox.path("big/plytree.work")));
    assert!(after == before);
    assert_eq!(sandbox.json("solve big")["value"], "draw");
    assert!(!sandbox.path("big/plytree.work").exists());

    sandbox.text("generate --game tictactoe --line 'b2 b1 a1' --depth 3 --out base");
    fail_each_call(&sandbox, "solve TREE", &["link"]);
    sandbox.text("solve base");
    fail_each_call(
        &sandbox,
        "generate --game tictactoe --line 'b2 b1 a1' --depth 4 --out TREE",
        &["unlink"],
    );
}

#[test]
fn searches_use_a_solved_tree() {
    let sandbox = Sandbox::new();
    let stats = sandbox.json("generate --game russian --pieces 3 --depth all --out t");
    assert_eq!(levels(&stats, "nodes")[0], 2 * (3488 + 196_032));
    sandbox.fails("best --tree t", 2, "not solved");
    sandbox.text("solve t");
    let known = sandbox.json("query t --position W:Wc3,e3:Bd8");
    assert!(known["distance"].as_u64() > Some(4));
    for limit in ["--depth 1", "--iterations 50"] {
        let best = sandbox.json(&format!("best --tree t --position W:Wc3,e3:Bd8 {limit}"));
        assert_eq!((&best["value"], &best["distance"]), (&known["value"], &known["distance"]));
        assert_eq!(known["distance"], best["line"].as_array().unwrap().len());
        // One capture away from the table.
        let near = sandbox.json(&format!("best --tree t --position W:Wa1,e3:Bf4,h8 {limit}"));
        assert_eq!(near["value"], "win");
    }
}

#[test]
fn a_sampled_trees_distances_are_never_called_exact() {
    let sandbox = Sandbox::new();
    solved(&sandbox, "--game connect4-4x4 --depth all --width 12000");
    let best = "best --game connect4-4x4 --position '..../...o/xxox/xxoo o' --depth 12";
    let [alone, helped] = ["", "--tree t"].map(|flag| sandbox.json(&format!("{best} {flag}")));
    assert_eq!(
        json!([alone["distance"], alone["exact"], helped["value"], helped["exact"]]),
        json!([5, true, "win", false])
    );
}

#[test]
fn values_are_counted_by_ply() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game tictactoe --depth all --out t");
    sandbox.fails("stats t --values", 2, "is not solved");
    sandbox.text("solve t");
    let stats = sandbox.json("stats t --values");
    let total = |field: &str| {
        stats["values"]
            .as_array()
            .unwrap()
            .iter()
            .map(|level| level[field].as_u64().unwrap())
            .sum::<u64>()
    };
    // The last level has the full boards: X has a line on 62, and nobody on 16.
    assert_eq!(
        stats["values"][9],
        json!({"depth": 9, "first_wins": 62, "draws": 16, "second_wins": 0, "unknown": 0, "finished": 78, "images": 78})
    );
    assert_eq!(["first_wins", "draws", "second_wins"].map(total).iter().sum::<u64>(), 5478);
    assert_eq!(total("finished"), 958);
    let longest = sandbox.json(&format!("query t --id {}", stats["longest"]["id"]));
    assert_eq!(
        json!([longest["value"], longest["distance"], stats["longest"]["distance"]]),
        json!(["win", 5, 5])
    );
    assert!(sandbox.text("stats t --values").contains("The longest win, in plies: 5"));
}

#[test]
fn othello_on_four_by_four_is_the_second_players() {
    let sandbox = Sandbox::new();
    assert_eq!(solved(&sandbox, "--game othello-4x4 --depth all")["value"], "loss");
    sandbox.write("game.ggf", "(;GM[Othello]B[a2]W[a3];)");
    assert_eq!(sandbox.json("query t --file game.ggf")["plies"], 2);
}

#[test]
fn bad_roots_are_refused_with_their_line() {
    let sandbox = Sandbox::new();
    sandbox.write("roots", "# endings\nW:Wc3:Bd8\n\nW:Wa2:Bd8\n");
    sandbox.write("empty", "# none\n");
    for (flags, words) in [
        ("--game russian --roots roots", "roots, line 4"),
        ("--game russian --roots empty", "holds no position"),
        ("--game russian --pieces 9", "2 to 6 pieces"),
        ("--game chess --pieces 3", "built-in draughts"),
        ("--game russian --material KRvK", "built-in chess"),
        ("--game chess --material KRv", "one king each"),
        ("--game chess --material KXvK", "one king each"),
        ("--game chess --material KQRvKQR", "5 pieces"),
        ("--game takeaway --symmetry", "declares no symmetry"),
        ("--game russian --symmetry --within roots", "not both"),
        ("--game russian --pieces 3 --position W:Wc3:Bd8", "cannot be used with"),
    ] {
        sandbox.fails(&format!("generate {flags} --depth 1 --out t"), 2, words);
    }
    assert!(!sandbox.path("t").exists());
}
