//! What an export leaves on disk. `tests/python` reads the tables.

use std::os::unix::process::ExitStatusExt;

use nix::sys::signal::Signal;

use crate::sandbox::{Job, Sandbox, stderr};

fn with_tree(depth: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.text(&format!("generate --game russian --depth {depth} --out tree"));
    sandbox
}

#[test]
fn bad_requests_write_nothing() {
    let sandbox = with_tree(5);
    for (flags, words) in [
        ("--depths 2..6", "none at depth 6"),
        ("--root 99999", "no node 99999"),
        ("--root 100 --depths ..2", "node 100 is at depth 3"),
        ("--columns id,colour", "no column \"colour\"; the columns are: id, depth"),
        ("--columns src --only nodes", "no column \"src\""),
        ("--columns id,id", "chosen twice"),
        ("--part-rows 0", "room for a row"),
        ("--format csv", "arrow, parquet, dot"),
        ("--format dot", "more than 500 nodes"),
        ("--format dot --root 1 --max-nodes 20", "more than 20 nodes"),
        ("--format dot --max-nodes 1M", "1 to 10000"),
        ("--format dot --only edges", "no tables"),
        ("--memory 1M", "at least 64MiB"),
    ] {
        sandbox.fails(&format!("export tree --out out {flags}"), 2, words);
    }
    sandbox.fails("export nowhere --out out", 2, "no tree");
    assert!(!sandbox.path("out").exists());
}

#[test]
fn files_are_replaced_only_on_request() {
    let sandbox = with_tree(5);
    sandbox.text("export tree --out out --part-rows 1000");
    let before = sandbox.files("out");
    sandbox.fails("export tree --out out --depths 1", 2, "--force");
    assert!(sandbox.files("out") == before);

    sandbox.write("out/edges.arrow/notes.txt", "mine");
    sandbox.fails("export tree --out out --force", 2, "notes.txt is no part of an export");
    std::fs::rename(sandbox.path("out/edges.arrow/notes.txt"), sandbox.path("out/notes.txt"))
        .unwrap();
    let report = sandbox.json("export tree --out out --depths 1 --force");
    let files = sandbox.files("out");
    assert!(files.keys().eq(
        &["edges.arrow", "nodes.arrow", "notes.txt"].map(|name| sandbox.path("out").join(name))
    ));
    assert_eq!((&report["nodes"], &report["edges"]), (&7.into(), &0.into()));
    assert_eq!(report["bytes"], files.values().map(Vec::len).sum::<usize>() - "mine".len());
}

#[test]
fn an_interrupted_export_leaves_nothing_that_looks_finished() {
    let sandbox = with_tree(11);
    sandbox.text("export tree --out out --depths ..2");
    let before = sandbox.files("out");
    let start = || {
        let job =
            Job::start(sandbox.command("export tree --out out --force --threads 1 --memory 64MiB"));
        // By then the node table is whole.
        while !sandbox.path("out/.plytree-export/1.unfinished").exists() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        job
    };

    let mut job = start();
    job.signal(Signal::SIGSTOP);
    sandbox.fails("export tree --out out --force", 4, "another job is writing out");
    job.signal(Signal::SIGINT);
    let stopped = job.end(Signal::SIGCONT);
    assert_eq!(stopped.status.code(), Some(3), "{}", stderr(&stopped));
    assert!(sandbox.files("out") == before);

    let full = sandbox
        .shell("ulimit -f 500; plytree export tree --out out --force --format parquet")
        .output()
        .unwrap();
    assert!(stderr(&full).contains("File too large") && sandbox.files("out") == before);

    assert_eq!(start().end(Signal::SIGKILL).status.signal(), Some(9));
    let mut left = sandbox.files("out");
    left.retain(|path, _| path.extension().is_none_or(|ending| ending != "unfinished"));
    assert!(left == before);
    sandbox.text("export tree --out out --depths ..2 --force");
    assert!(sandbox.files("out").keys().eq(before.keys()));
}
