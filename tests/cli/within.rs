//! `generate --within`.

use std::fs;

use serde_json::json;

use crate::columns::assert_whole_or_absent;
use crate::sandbox::{Sandbox, levels};

const JOB: &str = "generate --game russian --within games.pdn --out t";
const FIRST: &str = "1. c3-d4 f6-e5 2. d4:f6 g7:e5 *\n";
const SECOND: &str = "1. a3-b4 b6-a5 *\n";

#[test]
fn a_partial_tree_says_so_and_proves_nothing_from_what_it_lacks() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pdn", [FIRST, SECOND].concat());
    let stats = sandbox.json(JOB);
    assert_eq!(levels(&stats, "nodes"), [1, 2, 2, 1, 1]);
    assert_eq!([&stats["partial"], &stats["sampled"]], [true, true]);
    assert!(sandbox.text("verify t").contains("partial"));
    assert_eq!(sandbox.json("solve t")["unknown"], 7);
    assert_eq!(
        sandbox.json("query t --line 'c3-d4 f6-e5 d4:f6'")["line"],
        json!(["c3-d4", "f6-e5", "d4:f6"])
    );
    sandbox.fails("generate --game russian --depth 5 --out t", 2, "it is kept within a file");
    sandbox.fails(&format!("{JOB} --dry-run"), 2, "takes no dry run");

    let digest = sandbox.digest("t");
    sandbox.text("trim t --depth 1");
    assert_eq!(levels(&sandbox.json(&format!("{JOB} --depth 2")), "nodes"), [1, 2, 2]);
    sandbox.text(JOB);
    assert_eq!(sandbox.digest("t"), digest);
}

#[test]
fn a_position_that_no_other_leads_to_is_a_root() {
    let sandbox = Sandbox::new();
    // The first leads nowhere, and follows from the last by way of the second.
    sandbox.write("games.pdn", "W:Wb2:Ba7\nB:Wb2:Bb8\nW:Wh2:Bh8\nW:Wa1:Bb8\n");
    assert_eq!(levels(&sandbox.json(JOB), "nodes"), [2, 1, 1]);
    assert_eq!(sandbox.json("query t --position W:Wb2:Ba7")["line"], json!(["a1-b2", "b8-a7"]));
    sandbox.text("verify t");
    assert_eq!(levels(&sandbox.json(&format!("{JOB} --position B:Wb2:Bb8")), "nodes"), [1, 1]);
}

#[test]
fn a_bad_game_is_named_and_leaves_no_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pdn", [FIRST, "1. c3-c4 *\n"].concat());
    sandbox.fails(JOB, 2, "games.pdn, line 2: ply 1");
    assert!(!sandbox.path("t").exists());
    let stats = sandbox.json(&format!("{JOB} --skip-bad"));
    assert_eq!([&stats["nodes"], &stats["skipped"]], [5, 1]);
}

#[test]
fn under_level_dedup_each_node_of_a_position_keeps_its_own_value() {
    let sandbox = Sandbox::new();
    let job = "generate --game chess --within games.pgn --dedup level --out t";
    let (short, long) = ("e4 e5", "e3 e6 e4 e5");
    let node = |line: &str| sandbox.json(&format!("query t --line '{line}'"));
    sandbox.write("games.pgn", format!("1. {short} *\n1. {long} *\n"));
    sandbox.fails(job, 2, "give a --depth");
    sandbox.text(&format!("{job} --depth 9"));
    sandbox.write("a.csv", format!("id,mark\n{},1\n{},2\n", node(short)["id"], node(long)["id"]));
    sandbox.text("annotate t --from a.csv");
    sandbox.write("games.pgn", format!("1. {short} *\n1. {long} *\n1. d4 *\n"));
    sandbox.text(&format!("{job} --depth 9"));
    assert_eq!([short, long].map(|line| node(line)["columns"]["mark"].take()), [1, 2]);
}

#[test]
fn a_book_grows_with_its_columns_and_loses_no_value_as_it_shrinks() {
    let sandbox = Sandbox::new();
    let score =
        |line: &str| sandbox.json(&format!("query t --line '{line}'"))["columns"]["score"].take();
    sandbox.write("games.pdn", SECOND);
    sandbox.text(JOB);
    sandbox.write("a.csv", "id,score\n2,42\n");
    sandbox.text("annotate t --from a.csv");
    sandbox.write("t/notes.txt", "mine");

    sandbox.write("games.pdn", [FIRST, SECOND].concat());
    assert!(sandbox.json(JOB)["dropped_file"].is_null());
    assert_eq!([score("a3-b4 b6-a5"), score("c3-d4 f6-e5")], [json!(42), json!(null)]);
    assert_eq!(sandbox.json("annotate t --score alphabeta --depth 1")["nodes"], 1);

    sandbox.write("games.pdn", FIRST);
    assert_eq!(sandbox.json(JOB)["dropped_file"], "t/dropped-1.csv");
    sandbox.write("games.pdn", SECOND);
    sandbox.text(JOB);
    sandbox.text("annotate t --from t/dropped-1.csv");
    assert_eq!(score("a3-b4 b6-a5"), 42);
    assert_eq!(fs::read_to_string(sandbox.path("t/notes.txt")).unwrap(), "mine");
    sandbox.text("verify t");
}

#[test]
fn a_kill_leaves_the_old_book_or_the_new() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pdn", "1. a3-b4 *\n");
    sandbox.text("generate --game russian --within games.pdn --out base");
    sandbox.text("annotate base --games games.pdn");
    sandbox.write("games.pdn", "1. a3-b4 *\n1. c3-d4 *\n");
    let job = "generate --game russian --within games.pdn --threads 1 --out TREE";
    assert_whole_or_absent(&sandbox, job, || sandbox.json("query t"));
}

#[test]
fn repair_needs_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pdn", FIRST);
    sandbox.text(JOB);
    let digest = sandbox.digest("t");
    let tables = sandbox
        .files("t")
        .into_keys()
        .filter(|path| path.extension().is_some_and(|it| it == "sst"));
    fs::remove_file(tables.max().unwrap()).unwrap();
    sandbox.fails("repair t", 1, "with --within");
    assert_eq!(sandbox.json("repair t --within games.pdn")["repaired"], json!(["levels 1 to 4"]));
    assert_eq!(sandbox.digest("t"), digest);
}
