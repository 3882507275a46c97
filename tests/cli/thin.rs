//! Deep, thin trees, whose small levels share files.

use crate::faults::fail_each_call;
use crate::sandbox::{Sandbox, levels};

const JOB: &str = "generate --game takeaway --position 3000";

#[test]
fn a_thousand_levels_take_few_files_and_are_trimmed_inside_one() {
    let sandbox = Sandbox::new();
    let nodes = levels(&sandbox.json(&format!("{JOB} --depth all --out t")), "nodes");
    // Each heap from 0 to 2998 comes with either side to move, and the two largest with one.
    assert_eq!((nodes.len(), nodes.iter().sum::<u64>()), (1002, 2 * 2999 + 2));
    assert!(sandbox.files("t").len() < 200);
    let expected = sandbox.digest("t");

    assert_eq!(levels(&sandbox.json("trim t --depth 500"), "nodes"), nodes[..=500]);
    sandbox.text(&format!("{JOB} --depth 500 --out half"));
    assert_eq!(sandbox.digest("t"), sandbox.digest("half"));
    sandbox.text(&format!("{JOB} --depth all --out t"));
    assert_eq!(sandbox.digest("t"), expected);
}

#[test]
fn a_node_budget_keeps_the_small_levels_within_it() {
    let sandbox = Sandbox::new();
    sandbox.fails(&format!("{JOB} --depth all --max-nodes 1000 --out t"), 3, "node budget");
    assert!((994..=1000).contains(&sandbox.json("stats t")["nodes"].as_u64().unwrap()));
}

#[test]
fn small_levels_survive_a_failure_at_each_call() {
    let sandbox = Sandbox::new();
    sandbox.text(&format!("{JOB} --depth 33 --out base"));
    fail_each_call(&sandbox, &format!("{JOB} --depth 36 --out TREE"), &["plytree.table", "link"]);
}

#[test]
fn a_trim_inside_a_shared_file_survives_a_failure_at_each_call() {
    let sandbox = Sandbox::new();
    sandbox.text(&format!("{JOB} --depth 40 --out base"));
    fail_each_call(&sandbox, "trim TREE --depth 36", &["plytree.kept", "link"]);
}
