use nix::sys::signal::Signal;
use serde_json::Value;

use crate::sandbox::{Job, Sandbox, levels, stderr};

/// Far more than any test waits for.
const ENDLESS: &str = "generate --game russian --depth 100 --threads 1 --memory 64MiB --out t";

/// Checks that `script` stops for `reason`. Returns its result, and the command that it advises.
#[track_caller]
fn stops(sandbox: &Sandbox, script: &str, reason: &str) -> (Value, String) {
    let output = sandbox.shell(&format!("{script} --json")).output().unwrap();
    let message = stderr(&output);
    assert!(output.status.code() == Some(3) && message.contains(reason), "{message}");
    let stats: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(stats["status"], "stopped");
    (stats, message.lines().nth(1).unwrap().split_once(": ").unwrap().1.into())
}

#[test]
fn the_node_budget_keeps_whole_levels_and_the_advice_goes_on() {
    let sandbox = Sandbox::new();
    let job = "plytree generate --game russian --depth 5 --out 'my tree'";
    let (stats, _) = stops(&sandbox, &format!("{job} --max-nodes 1077"), "node budget");
    assert_eq!(stats["nodes"], 273);
    let (stats, advice) = stops(&sandbox, &format!("{job} --max-nodes=1078"), "node budget");
    assert_eq!(stats["nodes"], 1078);
    assert!(sandbox.shell(&advice).output().unwrap().status.success(), "{advice}");
    assert_eq!(sandbox.json("stats 'my tree'")["nodes"], 3884);
}

#[test]
fn the_disk_budget_counts_scratch_files() {
    let sandbox = Sandbox::new();
    let cramped = "plytree generate --game russian --depth 12 --threads 2 --memory 64MiB --out t";
    stops(&sandbox, &format!("{cramped} --scratch s --max-disk 20M"), "disk budget");
    let size = |folder| sandbox.files(folder).values().map(Vec::len).sum::<usize>();
    assert!(size("s") > 1_000_000 && size("") <= 20_000_000, "{} of {}", size("s"), size(""));
    let with_memory = "generate --game russian --depth 12 --out t --memory 1G --max-disk 20M";
    assert_eq!(sandbox.json(with_memory)["status"], "complete");
}

#[test]
fn the_time_budget_is_for_each_run() {
    let sandbox = Sandbox::new();
    let (stats, advice) =
        stops(&sandbox, &format!("plytree {ENDLESS} --max-time 0s"), "time budget");
    assert_eq!(levels(&stats, "nodes"), [1]);
    assert!(advice.ends_with("--max-time 0s --json"), "{advice}");
    let (stats, _) = stops(&sandbox, &format!("plytree {ENDLESS} --max-time 2s"), "time budget");
    assert!(levels(&stats, "nodes").len() > 1);
}

#[test]
fn a_limit_on_file_size_stops_the_job_until_it_is_lifted() {
    let sandbox = Sandbox::new();
    let job = "generate --game russian --depth 12 --memory 64MiB";
    sandbox.text(&format!("{job} --out calm"));
    for kib in [1, 100, 1000] {
        stops(&sandbox, &format!("ulimit -f {}; plytree {job} --out t", kib + 1), "File too large");
    }
    sandbox.text(&format!("{job} --out t"));
    assert_eq!(sandbox.digest("t"), sandbox.digest("calm"));
}

#[test]
fn each_signal_stops_the_job() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGUSR1, Signal::SIGHUP] {
        let sandbox = Sandbox::new();
        // The tests themselves may run under `nohup`.
        let mut job =
            Job::start(sandbox.shell(&format!("exec env --default-signal=HUP plytree {ENDLESS}")));
        sandbox.await_level(&mut job, "t", 8);
        let output = job.end(signal);
        assert_eq!(output.status.code(), Some(3));
        assert_eq!(
            stderr(&output),
            format!("plytree: stopped: received {signal}\nTo go on: plytree {ENDLESS}")
        );
    }
}

#[test]
fn a_hangup_under_nohup_is_ignored() {
    let sandbox = Sandbox::new();
    let mut job = Job::start(sandbox.shell(&format!("exec nohup plytree {ENDLESS}")));
    sandbox.await_level(&mut job, "t", 1);
    job.signal(Signal::SIGHUP);
    sandbox.await_level(&mut job, "t", levels(&sandbox.json("stats t"), "depth").len() + 1);
    assert!(stderr(&job.end(Signal::SIGTERM)).contains("SIGTERM"));
}

#[test]
fn the_forecast_is_near_the_next_levels() {
    let stats = Sandbox::new().json("generate --game russian --depth 10 --out t");
    for (level, real) in stats["forecast"].as_array().unwrap()[..3].iter().zip([
        3_049_037.0,
        9_283_313.0,
        27_451_651.0,
    ]) {
        assert!((level["nodes"].as_f64().unwrap() / real - 1.0).abs() < 0.15, "{level}");
    }
}
