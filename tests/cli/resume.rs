use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;

use crate::faults::trace;
use crate::sandbox::{Job, Sandbox, levels, stderr};

/// Kills `job` at seeded moments and resumes it, with other resources each time.
fn kill_repeatedly(job: &str, kills: u32) {
    let sandbox = Sandbox::new();
    let began = Instant::now();
    sandbox.text(&format!("{job} --out calm"));
    let span = began.elapsed().max(Duration::from_millis(600)) / 2;
    let expected = sandbox.digest("calm");
    let mut killed = 0;
    let mut hasher = DefaultHasher::new();
    let mut draw = |below: u64| {
        below.hash(&mut hasher);
        (hasher.finish() % below) as usize
    };
    while killed < kills {
        let resources =
            ["--threads 1", "--threads 2 --scratch a", "--threads 3 --scratch b"][draw(3)];
        let memory = ["64MiB", "64MiB", "100MiB", "1G"][draw(4)];
        let running =
            Job::start(sandbox.command(&format!("{job} --out t {resources} --memory {memory}")));
        std::thread::sleep(span * draw(1000) as u32 / 1000);
        let output = running.end(Signal::SIGKILL);
        if output.status.code().is_none() {
            killed += 1;
            continue;
        }
        assert!(output.status.success(), "{}", stderr(&output));
        assert_eq!(sandbox.digest("t"), expected);
        fs::remove_dir_all(sandbox.path("t")).unwrap();
    }
    sandbox.text(&format!("{job} --out t"));
    assert_eq!(sandbox.digest("t"), expected);
    assert_eq!(sandbox.files("a").len() + sandbox.files("b").len(), 0);
}

#[test]
fn fifty_kills_leave_the_same_tree() {
    kill_repeatedly("generate --game russian --depth 12", 50);
}

#[test]
#[ignore = "takes two minutes"]
fn fifty_kills_leave_the_same_deeper_tree() {
    kill_repeatedly("generate --game russian --depth 13", 50);
}

#[test]
fn kills_leave_the_same_tree_on_the_general_path() {
    kill_repeatedly("generate --game connect4 --depth 11", 15);
}

#[test]
fn kills_leave_the_same_sample() {
    kill_repeatedly("generate --game russian --depth 13 --width 700k", 15);
}

/// Its last level is made by rows, and does not fit in memory.
const JOB: &str = "generate --game russian --depth 12 --memory 64MiB";

/// A tree `t` that has stopped halfway through the merge of its last level, with runs in `s`.
/// Returns the digest that it should end with.
fn stop_halfway(sandbox: &Sandbox) -> String {
    sandbox.text(&format!("{JOB} --out calm"));
    sandbox.fails(&format!("{JOB} --out t --scratch s --max-nodes 9M"), 3, "node budget");
    sandbox.digest("calm")
}

fn named(sandbox: &Sandbox, part: &str) -> Vec<PathBuf> {
    let paths = Vec::from_iter(
        sandbox.files("").into_keys().filter(|path| path.to_string_lossy().contains(part)),
    );
    assert!(!paths.is_empty(), "{part}");
    paths
}

#[test]
fn finished_tasks_are_not_done_again() {
    let sandbox = Sandbox::new();
    let expected = stop_halfway(&sandbox);
    let receipts = named(&sandbox, "-receipt-");
    let calls = trace(&sandbox, &format!("{JOB} --out t --scratch elsewhere"));
    let made = Vec::from_iter(calls.iter().filter(|call| call[0] == "rename").map(|call| &call[2]));
    assert!(
        made.iter().all(
            |path| !path.contains("-run-") && !receipts.iter().any(|kept| kept.ends_with(path))
        )
    );
    assert!(made.iter().any(|path| path.contains("-receipt-")));
    assert_eq!((sandbox.digest("t"), sandbox.files("s").len()), (expected, 0));
}

#[test]
fn damaged_or_lost_work_is_made_again() {
    let sandbox = Sandbox::new();
    let expected = stop_halfway(&sandbox);
    sandbox.copy("t", "t0");
    sandbox.copy("s", "s0");
    let spoilers: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.iter_mut().skip(20).step_by(5000).for_each(|byte| *byte ^= 1),
        |bytes| bytes.iter_mut().rev().skip(150).take(500).for_each(|byte| *byte = 0),
        |bytes| bytes.truncate(bytes.len() / 2),
        Vec::clear,
    ];
    for part in ["-run-", "-table-", "-receipt-", "-plan"] {
        for spoil in spoilers {
            // Into the same folder, since a copy does not own the runs in `s`.
            assert!(
                sandbox.shell("rm -r t/* s; cp -r t0/* t; cp -r s0 s").status().unwrap().success()
            );
            for path in named(&sandbox, part)
                .into_iter()
                .filter(|path| ["t", "s"].iter().any(|dir| path.starts_with(sandbox.path(dir))))
            {
                let mut bytes = fs::read(&path).unwrap();
                spoil(&mut bytes);
                fs::write(path, bytes).unwrap();
            }
            sandbox.text(&format!("{JOB} --out t --scratch s"));
            assert_eq!(sandbox.digest("t"), expected, "{part}");
            assert!(sandbox.files("s").is_empty(), "{part}");
        }
    }
}

#[test]
fn a_stopped_tree_can_be_moved_and_its_scratch_wiped() {
    let sandbox = Sandbox::new();
    let expected = stop_halfway(&sandbox);
    fs::rename(sandbox.path("t"), sandbox.path("moved")).unwrap();
    fs::remove_dir_all(sandbox.path("s")).unwrap();
    assert_eq!(sandbox.json("stats moved")["status"], "stopped");
    sandbox.text(&format!("{JOB} --out moved --scratch s"));
    assert_eq!(sandbox.digest("moved"), expected);
}

#[test]
fn jobs_and_copies_share_a_scratch_folder() {
    let sandbox = Sandbox::new();
    stop_halfway(&sandbox);
    let runs = sandbox.files("s");
    sandbox.text(&format!("{JOB} --out other --scratch s --dedup level"));
    sandbox.copy("t", "copy");
    sandbox.text(&format!("{JOB} --out copy --scratch s"));
    assert!(sandbox.files("s") == runs);
}

#[test]
fn trim_drops_work_and_then_levels() {
    let sandbox = Sandbox::new();
    let expected = stop_halfway(&sandbox);
    assert!(sandbox.json("stats t")["unfinished_bytes"].as_u64() > Some(1 << 20));
    let stats = sandbox.json("trim t");
    assert_eq!((levels(&stats, "depth").len(), &stats["status"]), (12, &"complete".into()));
    assert!(sandbox.files("s").is_empty() && !sandbox.path("t/plytree.work").exists());

    let stats = sandbox.json("trim t --depth 3");
    assert_eq!(levels(&stats, "nodes"), [1, 7, 49, 216]);
    // Each level has its pages, its record, and a spare record of 1.4 kB.
    let files = sandbox.files("t");
    let tables = files.keys().filter(|path| path.extension() == Some("sst".as_ref()));
    assert_eq!(tables.count(), 3 * 4);
    assert!(files.values().map(Vec::len).sum::<usize>() < 20_000 + 4 * 1_400);
    sandbox.text(&format!("{JOB} --out t"));
    assert_eq!(sandbox.digest("t"), expected);
}
