use crate::sandbox::Sandbox;

#[test]
fn bad_flags_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for (flags, cause) in [
        ("--game ludo --depth 2", "the games are: russian"),
        ("--depth 2", "needs --game"),
        ("--game russian", "needs --depth"),
        ("--game russian --depth -1", "from 0 to 10000"),
        ("--game russian --depth 10001", "from 0 to 10000"),
        ("--game russian --depth 2 --position W:Wa2:Bb8", "a2 is a light square"),
        ("--game russian --depth 2 --line 'c3-d4 c3-d4'", "ply 2 of the line"),
        ("--game russian --depth 2 --dedup none", "global or level"),
        ("--game russian --depth 2 --memory lots", "512MiB"),
        ("--game russian --depth 2 --memory 10MiB", "at least 64MiB"),
        ("--game russian --depth 2 --threads 0", "1 to 1024"),
        ("--game russian --depth 2 --threads 1025", "1 to 1024"),
        ("--game russian --dept 2", "--depth"),
        ("--game russian --depth 2 --threads -1", "1 to 1024"),
        ("--game russian --depth 2 --scratch /dev/null/s", "/dev/null is in the way"),
        ("--game russian --depth 2 --width 0", "a width is 1 to"),
        ("--game russian --depth 2 --width 11G", "a width is 1 to"),
        ("--game russian --depth 2 --max-time 8", "with its unit"),
        ("--game russian --depth 2 --max-nodes 0", "room for the root"),
        ("absent.toml", "cannot read absent.toml"),
        ("/dev/zero", "larger than"),
    ] {
        sandbox.fails(&format!("generate --out t {flags}"), 2, cause);
        assert!(!sandbox.path("t").exists(), "{flags}");
    }
}

#[test]
fn a_bad_job_file_is_refused_by_line() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        ("deep = 3", "job.toml, line 3: unknown field `deep`"),
        ("depth = 'very'", "job.toml, line 3: bad value \"very\""),
        ("depth = [3]", "job.toml, line 3: expected text or a number"),
        ("position = 'W:Wa2'\ndepth = 1", "job.toml, line 3: bad position"),
        ("threads = 0", "job.toml, line 3: bad value"),
        (r#"scratch = "C:\new""#, "job.toml, line 3: bad value"),
        ("memory = 512MiB", "job.toml, line 3"),
        ("game = 'russian'", "job.toml, line 3: duplicate key"),
    ] {
        sandbox.write("job.toml", format!("game = 'russian'\nout = 't'\n{line}\n"));
        sandbox.fails("generate job.toml", 2, cause);
        assert!(!sandbox.path("t").exists(), "{line}");
    }
}

#[test]
fn a_folder_without_a_tree_is_named() {
    for command in ["stats", "query", "verify", "trim"] {
        Sandbox::new().fails(&format!("{command} nowhere"), 2, "there is no tree in nowhere");
    }
}
