//! Rules from a shared object.

use std::collections::BTreeSet;
use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::sandbox::{Job, Sandbox, levels, stderr};

/// A sandbox with `source`, a path from the project's root, built as `libmine.so`.
fn with_plug_in(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
    let compile = format!(
        r#"cc -O2 -shared -fPIC -Wall -Wextra -Werror -I"$ROOT/cabi/include" "$ROOT/{source}" -o libmine.so"#
    );
    assert!(sandbox.shell(&compile).env("ROOT", root).status().unwrap().success());
    sandbox
}

#[track_caller]
fn fails_with(sandbox: &Sandbox, flaw: &str, args: &str, status: i32, words: &str) {
    let output =
        sandbox.command(&format!("{args} --rules libmine.so")).env("FLAW", flaw).output().unwrap();
    let message = stderr(&output);
    assert!(output.status.code() == Some(status) && message.contains(words), "{flaw}: {message}");
}

/// The count of positions at each ply of Domineering on 4x4, as the squares of each side.
fn domineering_levels() -> Vec<u64> {
    let mut level = BTreeSet::from([[0u16; 2]]);
    let mut counts = Vec::new();
    while !level.is_empty() {
        let side = counts.len() % 2;
        counts.push(level.len() as u64);
        let dominoes =
            Vec::from_iter((0..12).map(|at| [0b10001 << at, 0b11 << (at + at / 3)][side]));
        let pairs =
            level.iter().flat_map(|laid| dominoes.iter().map(move |domino| (*laid, domino)));
        level = BTreeSet::from_iter(
            pairs.filter(|([white, black], domino)| (white | black) & *domino == 0).map(
                |(mut laid, domino)| {
                    laid[side] |= domino;
                    laid
                },
            ),
        );
    }
    counts
}

#[test]
fn every_command_works_on_a_plug_in() {
    let sandbox = with_plug_in("cabi/examples/domineering.c");
    let run = |args: &str| sandbox.json(&format!("{args} --rules libmine.so"));
    sandbox.write("job.toml", "rules = 'libmine.so'\ndepth = 'all'\nout = 't'");
    let tree = sandbox.json("generate job.toml");
    assert_eq!((&tree["game"], &tree["version"]), (&json!("domineering"), &json!("1")));
    assert_eq!(levels(&tree, "nodes"), domineering_levels());
    assert_eq!([&run("verify t")["ok"], &run("check")["ok"]], [true, true]);
    assert_eq!(run("stats t"), sandbox.json("stats t"));
    let node = run("query t --line 'b1b2 c4d4'");
    assert_eq!((&node["position"], &node["depth"]), (&json!("..aa/..../.A../.A.. w"), &json!(2)));
    sandbox.write("list", "..aa/..../.A../.A.. w\n");
    assert_eq!(run("query t --file list")["id"], node["id"]);
    assert_eq!(run("moves")["moves"][0]["move"], "a1a2");
    assert_eq!(run("perft --depth 3")["leaves"], run("walk --depth 3 --cache none")["depth_limit"]);
    assert_eq!(run("trim t --depth 1")["nodes"], 13);
    sandbox.fails("query t", 2, "\"domineering\", which is not built in");
    sandbox.fails("generate job.toml --game russian", 2, "its game is domineering");
}

#[test]
fn rules_about_pieces_pass_the_check() {
    let sandbox = with_plug_in("cabi/examples/russian_rules.c");
    assert!(
        sandbox.json("check --rules libmine.so --plies 5000")["positions"].as_u64() > Some(4000)
    );
}

#[test]
fn check_names_the_usual_mistakes() {
    let sandbox = with_plug_in("tests/cli/flawed.c");
    assert_eq!(sandbox.json("check --rules libmine.so")["problems"], json!([]));
    for (flaw, words) in [
        ("unsteady", "in w 14, its moves change between calls, from [1 2 3] to [1 2]"),
        ("stateful", "from [1 2 3] to [1]"),
        ("no-side", "move 1: a side is"),
        ("one-code", "move 1 is given twice"),
        ("one-text", "two moves are written 1"),
        ("spaced", "\"take 1\" is not one word"),
    ] {
        fails_with(&sandbox, flaw, "check", 1, words);
    }
}

#[test]
fn a_tree_refuses_other_rules_and_keeps_its_files() {
    let sandbox = with_plug_in("tests/cli/flawed.c");
    sandbox.text("generate --rules libmine.so --depth 8 --out t");
    let files = sandbox.files("t");
    for command in
        ["generate --depth 9 --out t", "query t", "verify t", "stats t", "trim t --depth 1"]
    {
        fails_with(&sandbox, "newer", command, 2, "version \"1\", not \"2\"");
        fails_with(&sandbox, "other", command, 2, "the moves at depth 4 are not the same");
    }
    assert_eq!(sandbox.files("t"), files);
}

#[test]
fn rules_get_threads_only_if_they_or_the_user_ask() {
    let sandbox = with_plug_in("tests/cli/flawed.c");
    assert_eq!(sandbox.json("perft --rules libmine.so --depth 6")["leaves"], 729);
    fails_with(&sandbox, "", "perft --depth 6 --threads 2", 1, "called from a thread");
}

#[test]
fn a_library_that_is_no_plug_in_is_refused() {
    let sandbox = with_plug_in("tests/cli/flawed.c");
    fails_with(&sandbox, "null", "moves", 2, "returned NULL");
    assert!(
        sandbox
            .shell("echo 'int x;' | cc -shared -o other.so -x c -; echo text > text.so")
            .status()
            .unwrap()
            .success()
    );
    sandbox.fails("moves --rules other.so", 2, "no function plytree_rules_v1");
    sandbox.fails("moves --rules text.so", 2, "cannot load the rules in text.so");
    sandbox.fails("moves --rules libm.so.6", 2, "No such file");
    sandbox.fails("moves", 2, "needs --game or --rules");
}

#[test]
fn a_second_signal_ends_a_job_whose_rules_hang() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let sandbox = with_plug_in("tests/cli/flawed.c");
        let mut command = sandbox.command("generate --rules libmine.so --depth 3 --out t");
        command.env("FLAW", "hanging");
        let mut job = Job::start(command);
        while !sandbox.path("hanging").exists() {
            sleep(Duration::from_millis(10));
        }
        job.signal(signal);
        sleep(Duration::from_millis(500));
        assert_eq!(job.end(signal).status.code(), Some(3));
    }
}
