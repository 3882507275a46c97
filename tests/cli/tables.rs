//! Trees of many roots.

use serde_json::json;

use crate::format::copy_of;
use crate::sandbox::{Sandbox, stderr};

#[test]
fn a_line_says_which_root_it_starts_from() {
    let sandbox = Sandbox::new();
    sandbox.write("roots.txt", "W:W21-32:B1-12\nW:Wa7:Bh8\n");
    sandbox.text("generate --game russian --roots roots.txt --depth 1 --out t");
    for (line, start) in [("c3-d4", "the usual position"), ("a7-b8", "node 0, W:Wa7:Bh8")] {
        let query = format!("query t --line {line}");
        let note = stderr(&sandbox.command(&query).output().unwrap());
        assert!(note.contains(start) && note.contains("--position"), "{note}");
        assert_eq!(sandbox.json(&query)["line"], json!([line]));
    }
    assert_eq!(sandbox.json("query t")["id"], 0);
    let chosen = sandbox.command("query t --position W:Wa7:Bh8 --line a7-b8").output().unwrap();
    assert_eq!(stderr(&chosen), "");
}

#[test]
fn a_table_names_its_best_moves_its_draws_and_its_parents() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --pieces 2 --depth all --out t");
    sandbox.text("solve t");
    let answer = sandbox.json("query t --position W:WKa1:BKb8 --parents");
    let is_draw = |mv: &&serde_json::Value| mv["value"] == "draw";
    let draws = answer["moves"].as_array().unwrap().iter().filter(is_draw);
    assert_eq!(answer["best"], json!(Vec::from_iter(draws.map(|mv| &mv["move"]))));
    assert!(!answer["best"].as_array().unwrap().contains(&json!("a1-e5")));
    // Black's king came along either diagonal, from a7 or from c7 to h2.
    assert_eq!(answer["parents"].as_array().unwrap().len(), 7);

    // The second position is outside the table, and its one move leads into it.
    for position in ["W:WKa1:BKb8", "W:WKa1:BKb8,g7"] {
        let text =
            sandbox.text(&format!("best --tree t --position {position} --depth 2 --unpruned"));
        assert!(text.contains("draw\n") && !text.contains("+0"), "{text}");
    }
}

#[test]
fn other_roots_are_named_at_once() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --pieces 2 --depth all --out t");
    let job = "generate --game russian --depth all --out t";
    let words = "every position of up to 2 pieces, and this job from every position of up to 6";
    sandbox.fails(&format!("{job} --pieces 6"), 2, words);
    sandbox.fails(job, 2, "up to 2 pieces, and this job from one position");
    copy_of("solved").fails(
        &format!("{job} --pieces 6"),
        2,
        "this job from every position of up to 6",
    );
}

#[test]
fn a_table_that_is_stopped_in_its_roots_is_a_tree_with_a_forecast() {
    let sandbox = Sandbox::new();
    let job = "generate --game russian --pieces 6 --depth all --out t";
    sandbox.fails(&format!("{job} --max-time 1s"), 3, "To go on with a larger budget");
    let stats = sandbox.json("stats t");
    assert_eq!((&stats["status"], &stats["pieces"]), (&json!("stopped"), &json!(6)));
    assert_eq!(stats["forecast"][0]["depth"], 0);
    assert!(stats["forecast"][0]["nodes"].as_u64() > Some(1 << 32));

    let job = "generate --game russian --pieces 2 --depth all --out";
    sandbox.fails(&format!("{job} stopped --max-nodes 10"), 3, "--max-nodes");
    sandbox.text(&format!("{job} stopped"));
    sandbox.text(&format!("{job} whole"));
    assert_eq!(sandbox.digest("stopped"), sandbox.digest("whole"));
}

#[test]
fn a_list_of_roots_is_a_table_only_if_it_is_the_whole_of_one() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --pieces 2 --depth 0 --out table");
    let tree = plytree_pipeline::Tree::open(&sandbox.path("table")).unwrap();
    let mut roots = Vec::new();
    tree.scan(0..u64::MAX, |node| roots.push(tree.rules().position_text(node.key))).unwrap();
    let pieces_of = |roots: &[String], out: &str| {
        sandbox.write("roots.txt", roots.join("\n"));
        let job = format!("generate --game russian --roots roots.txt --depth 0 --out {out}");
        sandbox.json(&job)["pieces"].clone()
    };
    assert_eq!(pieces_of(&roots, "whole"), 2);
    sandbox.text("generate --game russian --pieces 2 --depth 1 --out whole");
    roots[1000] = "W:Wa1,c1:BKh8".into();
    assert_eq!(pieces_of(&roots, "odd"), json!(null));
    assert_eq!(sandbox.json("query odd --position W:Wa1,c1:BKh8")["found"], true);
}
