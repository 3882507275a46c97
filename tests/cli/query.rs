use serde_json::json;

use crate::sandbox::{Sandbox, levels};

#[test]
fn a_node_is_the_same_by_line_by_position_and_by_id() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 4 --out t");
    let node = sandbox.json("query t --line '1. c3-d4 f6-e5 2.d4xf6'");
    assert_eq!((&node["found"], &node["depth"]), (&json!(true), &json!(3)));
    assert_eq!(node["line"], json!(["c3-d4", "f6-e5", "d4:f6"]));
    assert_eq!(sandbox.json(&format!("query t --id {}", node["id"])), node);
    assert_eq!(
        sandbox.json(&format!("query t --position {}", node["position"].as_str().unwrap())),
        node
    );
    assert_eq!(sandbox.json("query t --line 'c3-d4 f6-e5'")["id"], node["parent"]);

    let child = sandbox.json(&format!("query t --id {}", node["moves"][0]["id"]));
    assert_eq!(child["position"], node["moves"][0]["position"]);
    assert_eq!(child["moves"][0]["id"], json!(null));

    let text = sandbox.text("query t --line 'c3-d4 f6-e5 d4:f6'");
    for part in [" 6    b   b   w   b\n", "Black to move", "Line: c3-d4 f6-e5 d4:f6", "g7:e5"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn not_found_is_an_answer() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 2 --out t");
    let absent = json!({
        "found": false, "id": null, "depth": null, "position": "W:W:Bd4", "outcome": "loss",
        "parent": null, "line": [], "moves": [], "best": [], "value": null, "distance": null, "exact": false,
        "columns": {}, "sampled": false, "partial": false,
    });
    assert_eq!(sandbox.json("query t --position W:W:Bd4"), absent);
    let beyond = sandbox.json("query t --id 57");
    assert_eq!((&beyond["found"], &beyond["position"]), (&json!(false), &json!(null)));
}

#[test]
fn a_repeated_position_is_one_node_or_one_in_each_level() {
    let sandbox = Sandbox::new();
    let there_and_back = "--line 'a1-b2 b8-a7 b2-a1 a7-b8'";
    for (dedup, depth) in [("global", 0), ("level", 4)] {
        sandbox.text(&format!(
            "generate --game russian --position W:WKa1:BKb8 --depth 5 --dedup {dedup} --out {dedup}"
        ));
        let node = sandbox.json(&format!("query {dedup} {there_and_back}"));
        assert_eq!(node["depth"], depth);
        assert_eq!(
            sandbox.json(&format!("query {dedup} --id {}", node["moves"][0]["id"]))["depth"],
            depth + 1
        );
        assert_eq!(sandbox.json(&format!("query {dedup} --position W:WKa1:BKb8"))["id"], 0);
    }
}

#[test]
fn verify_takes_a_range_of_depths() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 5 --out t");
    let whole = sandbox.json("verify t");
    let part = sandbox.json("verify t --depths 2..3");
    assert_eq!(levels(&part, "depth"), [2, 3]);
    assert_eq!(part["levels"][1], whole["levels"][3]);
    sandbox.fails("verify t --depths 2..9", 2, "6 levels");
}
