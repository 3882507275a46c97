//! The commands that need no tree.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn moves_lists_each_move_and_where_it_leads() {
    let expected = json!({
        "position": "W:Wb6:Bc7,f6",
        "outcome": null,
        "moves": [
            {"move": "b6:d8:g5", "position": "B:WKg5:B"},
            {"move": "b6:d8:h4", "position": "B:WKh4:B"},
        ],
    });
    assert_eq!(Sandbox::new().json("moves --game russian --position W:Bf6,c7:Wb6"), expected);
}

#[test]
fn perft_counts_and_divides() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.json("perft --game russian --depth 8 --threads 3"),
        json!({"leaves": 929_899})
    );
    assert_eq!(sandbox.text("perft --game russian --depth 0 --divide"), "1\n");
    let divided = sandbox.text("perft --game russian --depth 2 --divide");
    assert!(divided.starts_with("a3-b4 7\n") && divided.ends_with("g3-h4 7\n49\n"), "{divided}");
}

#[test]
fn walk_counts_why_branches_end() {
    let sandbox = Sandbox::new();
    let expected = json!({"visited": 1828, "terminal": 0, "depth_limit": 1469, "cache_hit": 0, "cycle": 0, "stopped": false});
    assert_eq!(sandbox.json("walk --game russian --depth 4 --cache none"), expected);
    assert_eq!(sandbox.json("walk --game russian --depth 4 --threads 1")["cache_hit"], 302 - 216);
    sandbox.fails("walk --game russian --depth 100 --max-time 10ms", 3, "the time is up");
    sandbox.fails("walk --game russian --depth 10001", 2, "10000 at most");
}
