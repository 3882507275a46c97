use crate::sandbox::{Sandbox, levels};

/// A column of a table of reference counts, to `depth`.
fn column(table: &str, column: usize, depth: usize) -> Vec<u64> {
    let rows = table.lines().filter(|row| row.starts_with(char::is_numeric));
    rows.take(depth + 1).map(|row| row.split('\t').nth(column).unwrap().parse().unwrap()).collect()
}

fn check_counts(depth: usize) {
    let expected = |index, depth| column(include_str!("../data/russian-levels.tsv"), index, depth);
    let sandbox = Sandbox::new();
    let global = sandbox.json(&format!("generate --game russian --depth {depth} --out global"));
    assert_eq!(levels(&global, "nodes"), expected(1, depth));
    assert_eq!(levels(&global, "edges_in"), expected(2, depth));
    assert_eq!(global["nodes"], expected(1, depth).iter().sum::<u64>());
    assert_eq!((&global["status"], &global["sampled"]), (&"complete".into(), &false.into()));
    assert_eq!(sandbox.json("stats global"), global);
    let level =
        sandbox.json(&format!("generate --game russian --depth {depth} --dedup level --out level"));
    assert_eq!(levels(&level, "nodes"), expected(3, depth));
    assert_ne!(sandbox.digest("global"), sandbox.digest("level"));
}

#[test]
fn level_counts_equal_the_reference() {
    check_counts(11);
}

#[test]
#[ignore = "deep"]
fn deep_level_counts_equal_the_reference() {
    check_counts(14);
}

#[test]
fn the_digest_is_the_same_for_any_threads_and_memory() {
    let sandbox = Sandbox::new();
    let flags =
        ["--threads 1 --memory 64MiB", "--threads 2 --memory 64MiB", "--threads 5 --memory 2G"];
    let digests = flags.map(|flags| {
        let out = flags.replace([' ', '-'], "");
        sandbox.text(&format!("generate --game russian --depth 11 --out {out} {flags}"));
        sandbox.json(&format!("verify {out} {flags}"))
    });
    assert!(digests.iter().all(|digest| *digest == digests[0] && digest["ok"] == true));
}

#[test]
fn the_portable_path_writes_the_same_pages() {
    let sandbox = Sandbox::new();
    let pages = ["0", "1"].map(|portable| {
        let mut command =
            sandbox.command(&format!("generate --game russian --depth 10 --out {portable}"));
        assert!(command.env("PLYTREE_PORTABLE", portable).output().unwrap().status.success());
        // RocksDB stamps each file with random ids, so it is the contents that are compared.
        let path = sandbox.path(portable).join("plytree.db");
        let db = rocksdb::DB::open_for_read_only(&Default::default(), path, false).unwrap();
        let entries = db.iterator(rocksdb::IteratorMode::Start).map(Result::unwrap);
        // A level's record holds its time.
        Vec::from_iter(entries.filter(|(_, value)| !value.starts_with(b"plytree\0")))
    });
    // A page of keys and one of parents for each 6144 of the 1.4 million nodes.
    assert!(pages[0].len() > 450);
    assert!(pages[0] == pages[1]);
}

#[test]
fn a_job_file_is_overridden_by_flags() {
    let sandbox = Sandbox::new();
    let job = "# Мой\r\ngame = 'Russian'\r\ndepth = 3\r\nout = 'a b'\r\ndedup = 'level'\r\nmemory = '1G'\r\n";
    sandbox.write("job.toml", format!("\u{feff}{job}"));
    assert_eq!(levels(&sandbox.json("generate job.toml"), "nodes"), [1, 7, 49, 216]);
    assert_eq!(sandbox.json("stats 'a b'")["dedup"], "level");
    let wide =
        format!("\u{feff}{job}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    sandbox.write("job.toml", wide);
    assert_eq!(levels(&sandbox.json("generate job.toml --depth 1 --out c"), "nodes"), [1, 7]);
}

#[test]
fn every_shipped_job_starts() {
    let sandbox = Sandbox::new();
    let jobs = Vec::from_iter(
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../configs")).unwrap(),
    );
    assert!(!jobs.is_empty());
    for job in jobs {
        let stats =
            sandbox.json(&format!("generate '{}' --depth 1", job.unwrap().path().display()));
        assert_eq!(levels(&stats, "depth"), [0, 1]);
    }
}

#[test]
fn a_finished_game_is_a_tree_of_one_node() {
    let stats =
        Sandbox::new().json("generate --game russian --position W:W:Bd4 --depth all --out t");
    assert_eq!((&stats["status"], &stats["nodes"]), (&"exhausted".into(), &1.into()));
}

#[test]
fn another_tree_is_refused_and_left_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 3 --out t");
    let before = sandbox.files("t");
    sandbox.fails(
        "generate --game russian --depth 4 --out t --dedup level",
        2,
        "its dedup is global",
    );
    sandbox.fails("generate --game russian --depth 4 --out t --line c3-d4", 2, "another position");
    assert_eq!(sandbox.files("t"), before);
}

#[test]
fn users_files_are_never_touched() {
    let sandbox = Sandbox::new();
    for name in
        ["t/LOG", "t/000007.sst", "t/lost+found/x", "t/plytree.manifest.old.tmp", "s/plytree-run-0"]
    {
        sandbox.write(name, name);
    }
    let mut theirs = sandbox.files("");
    sandbox.text("generate --game russian --depth 2 --out t");
    sandbox.write("t/plytree.work/plytree-notes.tmp", "notes");
    theirs.extend(sandbox.files("t/plytree.work"));
    sandbox.text("generate --game russian --depth 10 --out t --scratch s --memory 64MiB");
    let after = sandbox.files("");
    assert!(theirs.iter().all(|(path, bytes)| after.get(path) == Some(bytes)));
    assert_eq!((sandbox.files("s").len(), sandbox.files("t/plytree.work").len()), (1, 1));

    sandbox.write("t/plytree.db/20261225.log", "mine");
    sandbox.fails("generate --game russian --depth 11 --out t", 2, "20261225.log is in the way");
    sandbox.write("u/plytree.db/LOG", "mine");
    sandbox.fails("generate --game russian --depth 2 --out u", 2, "in the way");
    sandbox.fails("generate --game russian --depth 2 --out t/LOG", 2, "in the way");
    assert_eq!(sandbox.files("u").len(), 1);
}
