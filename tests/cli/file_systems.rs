//! File systems that answer otherwise than a local disk with room, by way of `faults.c`.

use std::fs;

use nix::errno::Errno;

use crate::faults::preloaded;
use crate::sandbox::{Sandbox, levels, stderr};

#[track_caller]
fn run_under(sandbox: &Sandbox, fault: &str, value: &str, args: &str, status: i32) -> String {
    let output = preloaded(sandbox, args).env(fault, value).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{args}, {value}: {}", stderr(&output));
    stderr(&output)
}

#[test]
fn a_tree_is_made_solved_and_repaired_where_there_are_no_links() {
    let sandbox = Sandbox::new();
    let refusal = (Errno::EPERM as i32).to_string();
    let run = |args: &str| run_under(&sandbox, "FAULT_LINK", &refusal, args, 0);
    sandbox.text("generate --game tictactoe --depth all --out calm");
    run("generate --game tictactoe --depth all --out t");
    run("solve t");
    fs::remove_file(sandbox.path("t/plytree.db/CURRENT")).unwrap();
    run("repair t");
    assert_eq!(sandbox.digest("t"), sandbox.digest("calm"));
    assert_eq!(sandbox.json("query t")["value"], "draw");
    assert_eq!(fs::read_dir(sandbox.path("t")).unwrap().count(), 4);
}

#[test]
fn a_quota_that_shows_only_at_close_is_a_clean_stop() {
    let sandbox = Sandbox::new();
    let job = "--game russian --memory 64MiB";
    sandbox.text(&format!("generate {job} --depth 7 --out calm"));
    sandbox.text(&format!("generate {job} --depth 6 --out base"));
    // A cluster's plan keeps its runs on disk, however small they are.
    sandbox.text(&format!("level plan {job} --depth 7 --out base"));
    let deepen = format!("generate {job} --depth 7 --out t");
    for part in ["-run-", "-receipt-", "-table-", "plytree.table", "plytree.manifest"] {
        sandbox.copy("base", "t");
        let message = run_under(&sandbox, "FAULT_CLOSE", part, &deepen, 3);
        assert!(message.contains("quota") && !message.contains("damaged"), "{part}: {message}");
        sandbox.text(&deepen);
        assert_eq!(sandbox.digest("t"), sandbox.digest("calm"), "{part}");
    }
}

#[test]
fn trim_frees_a_disk_that_is_quite_full() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 6 --out t");
    sandbox.text("solve t");
    run_under(&sandbox, "FAULT_FULL", "1", "trim t --depth 3", 0);
    assert_eq!(levels(&sandbox.json("stats t"), "nodes"), [1, 7, 49, 216]);
    sandbox.text("verify t");
}

#[test]
fn an_export_past_a_limit_on_file_size_is_a_clean_stop() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 6 --out t");
    for format in ["arrow", "parquet", "dot --depths ..3"] {
        let script = format!("ulimit -f 4; plytree export t --out tables --format {format}");
        let output = sandbox.shell(&script).output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{format}: {}", stderr(&output));
        assert!(sandbox.files("tables").is_empty());
    }
}

#[test]
fn threads_that_do_not_fit_the_address_space_are_refused() {
    let walk = "plytree walk --game russian --depth 6 --cache thread --threads 1024 --memory 1";
    let output = Sandbox::new().shell(&format!("ulimit -v 2000000; {walk}")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr(&output).starts_with("plytree: cannot start 1024 threads"));
}

#[test]
fn nothing_is_written_into_another_trees_database() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 2 --out t");
    std::os::unix::fs::symlink("t/plytree.db", sandbox.path("alias")).unwrap();
    let files = sandbox.files("t");
    for out in ["t/plytree.db", "t/plytree.db/a/b", "alias/a"] {
        sandbox.fails(&format!("generate --game russian --depth 1 --out {out}"), 2, "another tree");
        sandbox.fails(&format!("export t --out {out}"), 2, "another tree");
    }
    assert_eq!(sandbox.files("t"), files);
}
