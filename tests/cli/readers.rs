use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use nix::sys::signal::Signal;

use crate::sandbox::{Job, Sandbox, levels, stderr};

const ENDLESS: &str = "generate --game russian --depth 100 --threads 1 --memory 64MiB --out t";

#[test]
fn readers_see_whole_levels_beside_a_job() {
    let sandbox = Sandbox::new();
    let job =
        "generate --game russian --position W:WKc1,a3:BKb8,h6 --depth all --width 5k --threads 1";
    let expected = levels(&sandbox.json(&format!("{job} --out calm")), "nodes");
    sandbox.text(&format!("{} --out t", job.replace("all", "0")));
    let _running = Job::start(sandbox.command(&format!("{job} --out t")));
    let mut seen = 0;
    loop {
        let stats = sandbox.json("stats t");
        let counts = levels(&stats, "nodes");
        assert!(counts.len() >= seen && expected.starts_with(&counts));
        seen = counts.len();
        let last = sandbox.json(&format!("query t --id {}", counts.iter().sum::<u64>() - 1));
        assert_eq!(last["line"].as_array().unwrap().len(), seen - 1);
        match stats["status"].as_str().unwrap() {
            "exhausted" => break assert_eq!(counts, expected),
            status => assert!(status == "running" || seen == 1, "{status}"),
        }
    }
}

#[test]
fn a_second_writer_is_refused_until_the_first_is_dead() {
    let sandbox = Sandbox::new();
    let mut job = Job::start(sandbox.command(ENDLESS));
    sandbox.await_level(&mut job, "t", 3);
    sandbox.fails(ENDLESS, 4, "another job is writing t");
    sandbox.fails("trim t", 4, "another job is writing t");
    assert_eq!(sandbox.json("stats t")["status"], "running");
    sandbox.text("verify t --depths 0..3");
    job.end(Signal::SIGKILL);
    assert_eq!(sandbox.json("stats t")["status"], "stopped");
    assert_eq!(sandbox.json("trim t --depth 2")["nodes"], 57);
}

#[test]
fn a_killed_tree_opens_without_write_permission() {
    let sandbox = Sandbox::new();
    let mut job = Job::start(sandbox.command(ENDLESS));
    sandbox.await_level(&mut job, "t", 9);
    job.end(Signal::SIGKILL);
    sandbox.copy("t", "copy");
    let lock_down = "cp \"$(command -v plytree)\" .; chmod a+rx . plytree; chmod -R a=rX copy";
    assert!(sandbox.shell(lock_down).status().unwrap().success());

    let mut reader = sandbox.shell(
        "./plytree stats copy; ./plytree query copy --id 99; ./plytree verify copy --memory 64MiB",
    );
    // Permissions mean nothing to root.
    if sandbox.path("").metadata().unwrap().uid() == 0 {
        reader.uid(65534).gid(65534).env("TMPDIR", "/tmp");
    }
    let output = reader.output().unwrap();
    assert!(sandbox.shell("chmod -R u+w copy").status().unwrap().success());
    assert!(output.status.success(), "{}", stderr(&output));
    assert!(String::from_utf8_lossy(&output.stdout).contains(&sandbox.digest("t")));
}
