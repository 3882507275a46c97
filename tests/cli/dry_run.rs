use serde_json::{Value, json};

use crate::sandbox::{Sandbox, levels};

fn forecast(estimate: &Value, field: &str) -> Vec<u64> {
    levels(&json!({"levels": estimate["forecast"]}), field)
}

#[test]
fn small_trees_are_counted_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("roots.txt", "W:Wc3:Bc7\nW:WKa1:BKb8\n");
    for (number, job) in [
        "--game tictactoe --depth all",
        "--game russian --depth 12 --width 500 --seed 3",
        "--game russian --roots roots.txt --depth 6 --dedup level",
        "--game russian --pieces 2 --depth all",
    ]
    .into_iter()
    .enumerate()
    {
        let job = format!("generate {job} --out t{number}");
        let estimate = sandbox.json(&format!("{job} --dry-run"));
        assert!(!sandbox.path(&format!("t{number}")).exists());
        let tree = sandbox.json(&job);
        assert_eq!(forecast(&estimate, "nodes"), levels(&tree, "nodes"), "{job}");
        assert_eq!(estimate["counted_levels"], levels(&tree, "nodes").len());
        assert_eq!(sandbox.json(&format!("{job} --dry-run"))["forecast"], json!([]));
    }
}

#[test]
fn large_trees_are_estimated_to_within_a_half() {
    let sandbox = Sandbox::new();
    for (job, nodes, bytes) in [
        ("--game russian --depth 14", 120e6, 136e6),
        ("--game russian --depth 100 --width 1M", 91.4e6, 604e6),
        ("--game chess --depth 7 --dedup level", 107e6, 254e6),
    ] {
        let estimate = sandbox.json(&format!("generate {job} --dry-run"));
        for (field, real) in [("nodes", nodes), ("bytes", bytes)] {
            let ratio = estimate[field].as_f64().unwrap() / real;
            assert!((0.5..1.5).contains(&ratio), "{job}: {field} is {ratio} of the real figure");
        }
        assert!(estimate["seconds"].as_f64() > Some(0.0));
    }
    let text = sandbox.text("generate --game russian --depth all --dry-run");
    assert!(text.contains("More than") && text.lines().count() < 32, "{text}");
}

#[test]
fn a_dry_run_goes_on_from_the_tree_that_is_there() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 4 --out t");
    let files = sandbox.files("t");
    let estimate = sandbox.json("generate --game russian --depth 6 --out t --dry-run");
    assert_eq!(forecast(&estimate, "depth"), [5, 6]);
    sandbox.fails("generate --game english --depth 6 --out t --dry-run", 2, "its game is russian");
    assert_eq!(sandbox.files("t"), files);
    assert_eq!(
        estimate["nodes"],
        sandbox.json("generate --game russian --depth 6 --out t")["nodes"]
    );
}
