//! Damage of every kind to every file, and what `repair` makes of it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Instant;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::faults::{preloaded, trace};
use crate::format::copy_of;
use crate::sandbox::{Job, Sandbox, levels, stderr};

/// A tree of six levels, with wins, losses and a root of its own.
const SOLVABLE: &str = "generate --game tictactoe --position xo./ox./... --depth all";

/// The digest of `t`, its status and its values.
fn contents(sandbox: &Sandbox) -> (String, String, Vec<u8>) {
    sandbox.text("export t --out values --force --only nodes --columns value,distance --threads 1");
    let status = sandbox.json("stats t")["status"].to_string();
    (sandbox.digest("t"), status, fs::read(sandbox.path("values/nodes.arrow")).unwrap())
}

/// A sandbox with the solved tree of `job` as `t`, and a copy as `sound`.
fn solved(job: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.text(&format!("{job} --out t"));
    sandbox.text("solve t");
    sandbox.copy("t", "sound");
    sandbox
}

fn files_with_bytes(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = sandbox.files("t").into_iter();
    files.filter(|(_, bytes)| !bytes.is_empty()).map(|(path, _)| path).collect()
}

/// The tables of `t`, the oldest first.
fn tables(sandbox: &Sandbox) -> Vec<PathBuf> {
    let is_table = |path: &PathBuf| path.extension().is_some_and(|it| it == "sst");
    files_with_bytes(sandbox).into_iter().filter(is_table).collect()
}

fn largest_table(sandbox: &Sandbox) -> PathBuf {
    tables(sandbox).into_iter().max_by_key(|path| path.metadata().unwrap().len()).unwrap()
}

#[derive(Clone, Copy, Debug)]
enum Harm {
    Lose,
    Cut,
    Flip,
}

const HARMS: [Harm; 3] = [Harm::Lose, Harm::Cut, Harm::Flip];

impl Harm {
    fn apply(self, path: &Path) {
        let mut bytes = fs::read(path).unwrap();
        // In a table, the first bytes are a page and the middle ones may be RocksDB's own.
        let early = bytes.len() / 50;
        match self {
            Harm::Lose => return fs::remove_file(path).unwrap(),
            Harm::Cut => bytes.truncate(bytes.len() / 2),
            Harm::Flip => bytes[early] ^= 0x10,
        }
        fs::write(path, bytes).unwrap();
    }
}

#[test]
fn each_file_of_a_solved_tree_is_lost_cut_and_flipped() {
    let sandbox = solved(SOLVABLE);
    let expected = contents(&sandbox);
    assert_eq!(sandbox.json("repair t"), json!({"repaired": [], "lost": []}));
    let files = files_with_bytes(&sandbox);
    assert!(files.len() > 20);
    for (path, harm) in files.iter().flat_map(|path| HARMS.map(|harm| (path, harm))) {
        let case = format!("{harm:?} {}", path.display());
        sandbox.copy("sound", "t");
        harm.apply(path);

        let message = stderr(&sandbox.command("verify t").output().unwrap());
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(message.contains(&format!("{name} is damaged")), "{case}: {message}");
        assert!(message.contains("plytree repair"), "{case}: {message}");

        let report = sandbox.json("repair t");
        assert_eq!(report["repaired"].as_array().unwrap().len(), 1, "{case}: {report}");
        assert!(contents(&sandbox) == expected, "{case}");
        assert!(!sandbox.path("t/plytree.damaged").exists(), "{case}");
    }
}

#[test]
fn a_repair_is_killed_at_each_call() {
    let sandbox = solved("generate --game takeaway --position 2 --depth all");
    let expected = contents(&sandbox);
    let tables = tables(&sandbox);
    let named = ["t/plytree.manifest", "t/plytree.db/CURRENT"].map(|name| sandbox.path(name));
    // The roots, a record, a range and the values.
    let some_tables = [0, 3, 4, tables.len() - 1].map(|place| &tables[place]);
    for (path, harm) in named.iter().chain(some_tables).zip(HARMS.into_iter().cycle()) {
        sandbox.copy("sound", "t");
        harm.apply(path);
        sandbox.copy("t", "damaged");
        for (at, call) in trace(&sandbox, "repair t --threads 1").iter().enumerate() {
            // A kill at a sync leaves what a kill at the next call does.
            if call[0] == "sync" {
                continue;
            }
            sandbox.copy("damaged", "t");
            let mut killed = preloaded(&sandbox, "repair t --threads 1");
            assert_eq!(
                killed.env("FAULT_AT", at.to_string()).output().unwrap().status.code(),
                None
            );
            sandbox.text("repair t");
            assert!(contents(&sandbox) == expected, "{}, {call:?}", path.display());
        }
    }
}

#[test]
fn one_file_of_a_level_is_made_again_on_its_own() {
    for job in ["--game russian --depth 10", "--game connect4 --depth 9 --dedup level"] {
        let sandbox = Sandbox::new();
        sandbox.text(&format!("generate {job} --threads 2 --out t"));
        let expected = sandbox.digest("t");
        let damaged = largest_table(&sandbox);
        Harm::Flip.apply(&damaged);
        let mut before = sandbox.files("t/plytree.db");
        before.retain(|path, _| tables(&sandbox).contains(path) && *path != damaged);

        let report = sandbox.json("repair t --memory 64MiB");
        assert!(report["repaired"][0].as_str().unwrap().starts_with("1 of the "), "{report}");
        let after = sandbox.files("t/plytree.db");
        assert!(before.iter().all(|(path, bytes)| after.get(path) == Some(bytes)));
        assert_eq!(sandbox.digest("t"), expected);

        // The file that was made again is the last in RocksDB's log, and is missed like any other.
        let remade = tables(&sandbox).pop().unwrap();
        Harm::Lose.apply(&remade);
        sandbox.fails("stats t", 1, remade.file_name().unwrap().to_str().unwrap());
    }
}

#[test]
fn a_sample_and_a_file_of_many_levels_are_made_again() {
    for job in
        ["--game russian --depth 12 --width 3k", "--game takeaway --position 900 --depth all"]
    {
        let sandbox = solved(&format!("generate {job}"));
        let expected = contents(&sandbox);
        Harm::Lose.apply(&largest_table(&sandbox));
        assert!(sandbox.text("repair t").starts_with("Made again: level"));
        assert!(contents(&sandbox) == expected, "{job}");
    }
}

#[test]
fn the_sound_levels_of_a_damaged_tree_are_read_and_trimmed_to() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 7 --out sound");
    sandbox.text("generate --game russian --depth 5 --out shallow");
    let line = "--line 'c3-d4 f6-e5'";
    let answer = sandbox.json(&format!("query sound {line}"));
    let by_position = format!("query t --position {}", answer["position"].as_str().unwrap());
    for (from_last, harm) in (1..=3).flat_map(|place| HARMS.map(|harm| (place, harm))) {
        sandbox.copy("sound", "t");
        let tables = tables(&sandbox);
        harm.apply(&tables[tables.len() - from_last]);
        assert_eq!(sandbox.json(&format!("query t {line}")), answer);
        assert_eq!(sandbox.json(&by_position), answer);
        assert_eq!(sandbox.json("export t --out tables --force --depths ..5")["nodes"], 3884);
        sandbox.text("trim t --depth 5");
        assert_eq!(sandbox.digest("t"), sandbox.digest("shallow"));
    }
}

#[test]
fn lost_values_block_nothing() {
    let sandbox = solved("generate --game russian --depth 3");
    for args in ["solve t", "trim t --depth 2", "generate --game russian --depth 4 --out t"] {
        sandbox.copy("sound", "t");
        Harm::Lose.apply(tables(&sandbox).last().unwrap());
        let stats = sandbox.command("stats t --json").output().unwrap();
        assert!(String::from_utf8_lossy(&stats.stdout).contains("\"solved\":false"));
        sandbox.text(args);
        sandbox.text("verify t");
    }
}

#[test]
fn roots_from_a_file_are_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("roots", "x../.../...\n.x./.../...\n");
    sandbox.text("generate --game tictactoe --roots roots --depth 3 --out t");
    let expected = sandbox.digest("t");
    for table in &tables(&sandbox)[..3] {
        Harm::Cut.apply(table);
    }
    sandbox.fails("repair t", 1, "--roots");
    sandbox.text("repair t --roots roots");
    assert_eq!(sandbox.digest("t"), expected);
}

#[test]
fn a_tree_of_format_1_is_mended() {
    let sandbox = copy_of("solved");
    sandbox.text("trim t --depth 3");
    sandbox.text("solve t");
    sandbox.copy("t", "sound");
    let expected = contents(&sandbox);
    let roots = "--position W:Wa1,c1:Bh8";
    let manifest = sandbox.path("t/plytree.manifest");
    for path in files_with_bytes(&sandbox).iter().filter(|&path| *path != manifest) {
        sandbox.copy("sound", "t");
        Harm::Lose.apply(path);
        sandbox.text(&format!("repair t {roots}"));
        assert!(contents(&sandbox) == expected, "{}", path.display());
    }

    sandbox.copy("sound", "t");
    Harm::Flip.apply(&manifest);
    sandbox.fails("repair t", 2, "Add --game");
    sandbox.fails("repair t --game russian", 1, "does not fit");
    // With a record lost too, the deeper levels must not be taken for leftovers.
    sandbox.copy("t", "no-manifest");
    Harm::Lose.apply(&tables(&sandbox)[3]);
    sandbox.fails(&format!("repair t --game russian {roots}"), 1, "does not fit");
    sandbox.copy("no-manifest", "t");
    sandbox.text(&format!("repair t --game russian {roots}"));
    assert_eq!(sandbox.digest("t"), expected.0);
    assert_eq!(levels(&sandbox.json("stats t"), "depth").len(), 4);
}

#[test]
#[ignore = "deep"]
fn deep_a_thousand_kills_lose_nothing() {
    const JOB: &str = "generate --game russian --position W:Wa1,c1:Bh8 --depth all";
    let sandbox = solved(JOB);
    let expected = contents(&sandbox);
    let mut hasher = DefaultHasher::new();
    let mut draw = |below: usize| {
        below.hash(&mut hasher);
        hasher.finish() as usize % below
    };
    let steps = [format!("{JOB} --out t"), "solve t".into(), "repair t".into()];
    let mut spans = [None; 3];
    let mut kills = [0; 3];
    while kills.iter().sum::<u32>() < 1000 {
        fs::remove_dir_all(sandbox.path("t")).unwrap();
        for (step, args) in steps.iter().enumerate() {
            if args.starts_with("repair") {
                let files = files_with_bytes(&sandbox);
                HARMS[draw(3)].apply(&files[draw(files.len())]);
            }
            // The first round times each step, and the later ones kill it at a moment within that.
            for _ in 0..10 {
                let Some(span): Option<std::time::Duration> = spans[step] else { break };
                let running = Job::start(sandbox.command(args));
                std::thread::sleep(span * draw(1000) as u32 / 1000);
                let output = running.end(Signal::SIGKILL);
                if output.status.code().is_some() {
                    assert!(output.status.success(), "{args}: {}", stderr(&output));
                    break;
                }
                kills[step] += 1;
            }
            let began = Instant::now();
            sandbox.text(args);
            spans[step].get_or_insert(began.elapsed());
        }
        assert!(contents(&sandbox) == expected, "after {kills:?} kills");
    }
    assert!(kills.iter().all(|&count| count >= 100), "{kills:?}");
}
