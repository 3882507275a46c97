//! How long columns last, and what becomes of them under failures and damage.

use std::fs;

use plytree_pipeline::{Cell, Tree};
use serde_json::json;

use crate::faults::{preloaded, trace};
use crate::sandbox::Sandbox;

fn names(sandbox: &Sandbox) -> Vec<String> {
    let stats = sandbox.json("stats t");
    stats["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|column| column["name"].as_str().unwrap().into())
        .collect()
}

/// Gives each of the first `nodes` a score that does not compress.
fn write_scores(sandbox: &Sandbox, nodes: u64) {
    let rows =
        (0..nodes).map(|id| format!("{id},{}\n", id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20));
    sandbox.write("scores.csv", String::from_iter(["id,score\n".into()].into_iter().chain(rows)));
    sandbox.text("annotate t --from scores.csv");
}

#[test]
fn a_users_column_outlasts_changes_that_drop_the_derived_ones() {
    let sandbox = Sandbox::new();
    let job = "generate --game russian --dedup level --out t --depth";
    let score = |id: u64| sandbox.json(&format!("query t --id {id}"))["columns"]["score"].take();
    sandbox.text(&format!("{job} 4"));
    write_scores(&sandbox, 2000);
    let scores = [50, 1000].map(score);
    sandbox.text("count t");
    sandbox.text("minimax t");
    assert_eq!(names(&sandbox), ["score", "paths", "minimax"]);
    write_scores(&sandbox, 1);
    assert_eq!(names(&sandbox), ["score", "paths"]);

    sandbox.text(&format!("{job} 6"));
    assert_eq!(names(&sandbox), ["score"]);
    assert_eq!([50, 1000].map(score), scores);
    assert!(scores[1].is_number() && score(1500).is_null() && score(5000).is_null());
    sandbox.text("trim t --depth 2");
    sandbox.text(&format!("{job} 4"));
    assert_eq!([50, 1000].map(score), [scores[0].clone(), json!(null)]);
    sandbox.text("verify t");
}

#[test]
fn a_sparse_column_is_small() {
    let sandbox = Sandbox::new();
    let bytes = |stats: serde_json::Value| stats["bytes"].as_u64().unwrap();
    let before = bytes(sandbox.json("generate --game russian --depth 11 --out t"));
    sandbox.write("a.csv", "id,mark\n7,1\n3000000,2\n");
    sandbox.text("annotate t --from a.csv");
    assert!(bytes(sandbox.json("stats t")) < before + 8192);
    assert_eq!(sandbox.json("query t --id 3000000")["columns"]["mark"], 2);
}

#[test]
fn a_reader_keeps_the_columns_that_it_opened_until_it_is_refreshed() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 3 --out t");
    let write = |value: i64| {
        sandbox.write("a.csv", format!("id,mark\n7,{value}\n"));
        sandbox.text("annotate t --from a.csv");
    };
    write(1);
    let tree = Tree::open(&sandbox.path("t")).unwrap();
    write(2);
    assert_eq!(tree.cell("mark", 7).unwrap(), Some(Cell::Integer(1)));
    tree.refresh().unwrap();
    assert_eq!(tree.cell("mark", 7).unwrap(), Some(Cell::Integer(2)));
}

/// Kills `args` at each of its calls, on a copy of the tree `base`. What `look` sees must then be as it
/// was before or after, and the same command must finish the job.
pub(crate) fn assert_whole_or_absent<T: PartialEq + std::fmt::Debug>(
    sandbox: &Sandbox,
    args: &str,
    look: impl Fn() -> T,
) {
    sandbox.copy("base", "t");
    let before = look();
    let calls = trace(sandbox, args);
    let after = look();
    assert_ne!(before, after);
    for (at, call) in calls.iter().enumerate() {
        sandbox.copy("base", "t");
        preloaded(sandbox, args)
            .env("FAULT_AT", at.to_string())
            .env("FAULT_ERRNO", "0")
            .output()
            .unwrap();
        let seen = look();
        assert!(seen == before || seen == after, "{call:?}: {seen:?}");
        sandbox.text(&args.replace("TREE", "t"));
        assert_eq!(look(), after, "{call:?}");
    }
    sandbox.text("verify t");
}

#[test]
fn a_write_of_several_columns_is_whole_or_absent() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 1 --out base");
    sandbox.write("old.csv", "id,a,c\n0,1,1\n");
    sandbox.text("annotate base --from old.csv");
    sandbox.write("new.csv", "id,a,b\n0,2,2\n");
    assert_whole_or_absent(&sandbox, "annotate TREE --from new.csv --threads 1", || {
        sandbox.json("query t")["columns"].take()
    });
}

/// Runs `job`, and flips a bit in the middle of the table that it adds.
fn damage_table_of(sandbox: &Sandbox, job: impl FnOnce()) -> impl FnOnce() {
    let before = sandbox.files("t");
    job();
    let is_new_table = |(path, _): &(std::path::PathBuf, Vec<u8>)| {
        path.extension().is_some_and(|it| it == "sst") && !before.contains_key(path)
    };
    let (path, mut bytes) = sandbox.files("t").into_iter().find(is_new_table).unwrap();
    move || {
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn repair_makes_derived_columns_again_and_keeps_what_is_left_of_a_users() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 6 --dedup level --out t");
    let damage_scores = damage_table_of(&sandbox, || write_scores(&sandbox, 15_000));
    let damage_paths = damage_table_of(&sandbox, || drop(sandbox.text("count t")));
    let damage_minimax = damage_table_of(&sandbox, || drop(sandbox.text("minimax t")));
    let answer = sandbox.json("query t --id 14000");
    damage_paths();
    damage_minimax();
    sandbox.fails("verify t", 1, "is damaged");
    assert_eq!(
        sandbox.json("repair t")["repaired"],
        json!(["the column paths", "the column minimax"])
    );
    assert_eq!(sandbox.json("query t --id 14000"), answer);

    damage_scores();
    sandbox.fails("annotate t --from scores.csv", 1, "is damaged");
    sandbox.fails("repair t", 1, "score held for 1024 of the nodes");
    sandbox.text("verify t");
    assert_eq!(names(&sandbox), ["score", "paths"]);
    assert_eq!(sandbox.json("query t --id 14000")["columns"]["score"], answer["columns"]["score"]);
}
