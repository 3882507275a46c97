//! A failure at each call that changes a file, RocksDB's own calls included.

use std::collections::HashSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use nix::errno::Errno;

use crate::sandbox::{Sandbox, levels, stderr};

/// A call that changes a file: its name, and its one or two paths.
pub(crate) type Call = [String; 3];

/// The program under `faults.c`. In `args`, `TREE` is the whole path of the folder `t`.
pub(crate) fn preloaded(sandbox: &Sandbox, args: &str) -> Command {
    let library = sandbox.path("faults.so");
    if !library.exists() {
        sandbox.write("faults.c", include_str!("faults.c"));
        let compile = "cc -shared -fPIC -Wall -Wextra -Werror -o faults.so faults.c -ldl";
        assert!(sandbox.shell(compile).status().unwrap().success());
    }
    let tree = sandbox.path("").canonicalize().unwrap().join("t");
    let mut command = sandbox.command(&args.replace("TREE", &format!("'{}'", tree.display())));
    command.env("LD_PRELOAD", library);
    command
}

/// Runs `args`, and returns its calls.
pub(crate) fn trace(sandbox: &Sandbox, args: &str) -> Vec<Call> {
    sandbox.write("calls", "");
    let output = preloaded(sandbox, args).env("FAULT_LOG", "calls").output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let call = |line: &str| Vec::from_iter(line.split('\t').map(String::from)).try_into().unwrap();
    fs::read_to_string(sandbox.path("calls")).unwrap().lines().map(call).collect()
}

/// Fails each call of `args` in turn, on a copy of the folder `base`, by a kill and by an error.
/// The tree must stay readable, and the same command must then finish it.
pub(crate) fn fail_each_call(sandbox: &Sandbox, args: &str, kinds: &[&str]) {
    let level_count = || levels(&sandbox.json("stats t"), "depth").len();
    sandbox.copy("base", "t");
    let calls = trace(sandbox, args);
    assert!(
        kinds.iter().all(|kind| calls.iter().any(|call| call.join(" ").contains(kind))),
        "{calls:?}"
    );
    let check = format!("verify t --depths {}..", level_count() - 1);
    let expected = sandbox.json(&check);

    for (at, call) in calls.iter().enumerate() {
        let error = if call[0] != "unlink" && at % 2 == 0 { Errno::ENOSPC } else { Errno::EIO };
        for errno in [0, error as i32] {
            sandbox.copy("base", "t");
            let mut command = preloaded(sandbox, args);
            let output = command
                .env("FAULT_AT", at.to_string())
                .env("FAULT_ERRNO", errno.to_string())
                .output()
                .unwrap();
            // Some failures do no harm, such as that of removing a file that is not there.
            let is_expected = match output.status.code() {
                None => errno == 0 && output.status.signal() == Some(9),
                Some(status) => {
                    errno != 0
                        && [
                            0,
                            if error == Errno::ENOSPC && !args.starts_with("trim") { 3 } else { 1 },
                        ]
                        .contains(&status)
                }
            };
            assert!(is_expected, "{call:?}, errno {errno}: {}, {}", output.status, stderr(&output));
            if sandbox.path("t/plytree.manifest").exists() {
                sandbox.text("stats t");
            }
            sandbox.text(&args.replace("TREE", "t"));
            assert_eq!(sandbox.json(&check), expected, "{call:?}, errno {errno}");
            let is_left_over =
                |path: &std::path::PathBuf| path.to_string_lossy().contains("plytree-");
            assert_eq!(sandbox.files("t").into_keys().find(is_left_over), None, "{call:?}");
        }
    }
}

#[test]
fn a_new_tree_survives_a_failure_at_each_call() {
    let sandbox = Sandbox::new();
    sandbox.write("base/log", "");
    let job = "generate --game russian --depth 1 --threads 1 --out TREE";
    fail_each_call(
        &sandbox,
        job,
        &["write", "sync", "rename", "link", "CURRENT", "MANIFEST", "plytree.manifest"],
    );
}

#[test]
fn a_level_with_runs_on_disk_survives_a_failure_at_each_call() {
    let sandbox = Sandbox::new();
    // With a width, even one that drops nothing, levels take the general path.
    let job = "generate --game russian --width 100M --memory 64MiB --threads 1";
    sandbox.text(&format!("{job} --depth 9 --out base"));
    fail_each_call(
        &sandbox,
        &format!("{job} --depth 10 --out TREE"),
        &["-plan", "-run-", "-receipt-", "link"],
    );
}

#[test]
fn a_level_by_rows_survives_a_failure_at_each_call() {
    let sandbox = Sandbox::new();
    let job = "--game russian --memory 64MiB --threads 1";
    sandbox.text(&format!("generate {job} --depth 8 --out base"));
    // A cluster's plan keeps its runs on disk, however small they are.
    sandbox.text(&format!("level plan {job} --depth 9 --out base"));
    let deepen = format!("generate {job} --depth 9 --out TREE");
    fail_each_call(&sandbox, &deepen, &["-run-", "-receipt-", "link"]);
    // Only pages of rows are so small.
    let stats = sandbox.json("stats t");
    assert!(2 * levels(&stats, "bytes")[9] < 3 * levels(&stats, "nodes")[9]);
}

#[test]
fn trim_survives_a_failure_at_each_call() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 4 --out base");
    fail_each_call(&sandbox, "trim TREE --depth 2", &["unlink", "MANIFEST", "plytree.manifest"]);
}

#[test]
fn a_nearly_full_disk_stops_the_job_before_a_write_fails() {
    let sandbox = Sandbox::new();
    let job = "generate --game russian --depth 3 --out t";
    let output = preloaded(&sandbox, job).env("FAULT_FREE", "10").output().unwrap();
    assert!(output.status.code() == Some(3) && stderr(&output).contains("nearly full"));
    assert_eq!(sandbox.json(job)["nodes"], 273);
}

/// A power cut loses whatever was not synced, so the manifest may name only what was.
#[test]
fn all_that_a_manifest_promises_is_synced_before_it() {
    let sandbox = Sandbox::new();
    let folder_of = |path: &str| path.rsplit_once('/').unwrap().0.to_owned();
    let mut unsynced = HashSet::new();
    let mut commits = 0;
    for [call, path, target] in
        trace(&sandbox, "generate --game russian --depth 10 --memory 64MiB --out TREE")
    {
        if target.ends_with("/plytree.manifest") {
            // Work is checked when it is taken up, so it may be lost.
            unsynced.retain(|path: &String| {
                !path.contains("plytree.work") && !path.contains("OPTIONS")
            });
            assert_eq!(unsynced, HashSet::new());
            commits += 1;
        }
        match &*call {
            "write" => drop(unsynced.insert(path)),
            "sync" => drop(unsynced.remove(&path)),
            "mkdir" if !path.contains("plytree.") || path.ends_with(".db") && commits == 1 => {
                unsynced.insert(folder_of(&path));
            }
            "rename" | "link" if !target.contains("OPTIONS") => {
                unsynced.insert(folder_of(&target));
                if unsynced.remove(&path) {
                    unsynced.insert(target);
                }
            }
            _ => {}
        }
    }
    assert!(
        commits > 10 && !unsynced.iter().any(|path| !path.contains("plytree.work")),
        "{unsynced:?}"
    );
}
