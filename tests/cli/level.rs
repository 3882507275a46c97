//! The plumbing of `generate`. `tests/python` has Dask drive it.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Job, Sandbox};

/// The commands of the tasks that `plan` lists.
fn tasks(plan: &Value) -> Vec<String> {
    let words = |field: &str| {
        plan[field].as_array().into_iter().flatten().map(|word| word.as_str().unwrap())
    };
    words("tasks").map(|task| Vec::from_iter(words("command").chain([task])).join(" ")).collect()
}

#[test]
fn tasks_may_run_twice_at_once_and_late() {
    for flags in [
        "--depth 7 --scratch runs",
        "--depth 7 --symmetry",
        "--depth 7 --dedup level",
        "--depth 16 --width 500",
    ] {
        let sandbox = Sandbox::new();
        let job = format!("--game russian {flags}");
        let mut earlier = Vec::<String>::new();
        loop {
            let plan = sandbox.json(&format!("level plan {job} --out t --workers 2"));
            match plan["next"].as_str().unwrap() {
                "done" => break,
                "commit" => drop(sandbox.text(&format!("level commit {job} --out t"))),
                _ => {}
            }
            for task in tasks(&plan)
                .into_iter()
                .chain(earlier.iter().rev().take(2).cloned().collect::<Vec<_>>())
            {
                let twin = Job::start(sandbox.command(&task));
                sandbox.text(&task);
                drop(twin);
            }
            earlier.extend(tasks(&plan));
        }
        earlier.iter().for_each(|task| drop(sandbox.text(task)));
        sandbox.text(&format!("generate {job} --out local"));
        assert_eq!(sandbox.digest("t"), sandbox.digest("local"), "{flags}");
        assert!(!sandbox.path("t/plytree.work").exists() && sandbox.files("runs").is_empty());
    }
}

#[test]
fn a_job_moves_between_tasks_and_one_machine_inside_a_level() {
    let sandbox = Sandbox::new();
    let job = "--game russian --depth 11 --out t";
    sandbox.text("generate --game russian --depth 10 --out t");
    let plan = || tasks(&sandbox.json(&format!("level plan {job} --workers 4")));
    let expansions = plan();
    assert!(expansions.len() > 2);
    expansions.iter().for_each(|task| drop(sandbox.text(task)));
    sandbox.fails(&format!("level commit {job}"), 2, "no level is ready");

    // A damaged run is found by a task that reads it, and is then due again.
    let (path, mut bytes) = sandbox
        .files("t")
        .into_iter()
        .find(|(path, _)| path.to_string_lossy().ends_with("run-expand-0"))
        .unwrap();
    bytes[100] ^= 1;
    fs::write(path, bytes).unwrap();
    plan().iter().for_each(|task| drop(sandbox.text(task)));
    assert_eq!(plan(), expansions[..1]);

    sandbox.text(&format!("generate {job}"));
    sandbox.text("generate --game russian --depth 11 --out local");
    assert_eq!(sandbox.digest("t"), sandbox.digest("local"));
}

#[test]
fn a_worker_that_does_not_fit_says_why() {
    let sandbox = Sandbox::new();
    let task = &tasks(&sandbox.json("level plan --game russian --depth 1 --out t"))[0];
    sandbox.fails(&task.replace(env!("CARGO_PKG_VERSION"), "9.9.9"), 2, "the task is from 9.9.9");
    sandbox.fails(&task.replace("/t ", "/elsewhere "), 2, "all must share it");
    sandbox.fails("level run t nonsense", 2, "is no task");
    let idle = sandbox
        .shell("yes | plytree level plan --follow --game russian --depth 1 --out t")
        .output()
        .unwrap();
    assert!(crate::sandbox::stderr(&idle).contains("leave no sound files"));
}

#[test]
fn tasks_share_a_machines_memory() {
    let sandbox = Sandbox::new();
    let job = "--game russian --depth 1 --out t --memory 1G --threads 4";
    sandbox.fails(&format!("level commit {job}"), 2, "no tree");
    assert!(!sandbox.path("t").exists());
    assert!(tasks(&sandbox.json(&format!("level plan {job}")))[0].contains("--memory 250000000 "));
}
