use crate::sandbox::{Sandbox, levels};

const JOB: &str = "generate --game russian --width 1k";

#[test]
fn a_sample_reaches_depth_100_and_every_output_says_that_it_is_one() {
    let sandbox = Sandbox::new();
    let stats = sandbox.json(&format!("{JOB} --depth 100 --out t"));
    assert_eq!(levels(&stats, "nodes"), [[1, 7, 49, 216, 805].as_slice(), &[1000; 96]].concat());
    let last = sandbox.json("query t --id 97077");
    let line =
        Vec::from_iter(last["line"].as_array().unwrap().iter().map(|mv| mv.as_str().unwrap()));
    assert_eq!(line.len(), 100);
    assert_eq!(
        sandbox.json(&format!("moves --game russian --line '{}'", line.join(" ")))["position"],
        last["position"]
    );
    for args in ["stats t", "query t", "query t --id 1M", "verify t", "trim t"] {
        assert_eq!(sandbox.json(args)["sampled"], true, "{args}");
        assert!(sandbox.text(args).contains("This tree is sampled"), "{args}");
    }
    assert_eq!(sandbox.json("trim t --depth 4")["sampled"], false);
}

#[test]
fn the_seed_chooses_the_sample() {
    let sandbox = Sandbox::new();
    for (out, flags) in [("a", "--seed 1"), ("b", "--seed 1 --threads 1"), ("c", "--seed 2")] {
        sandbox.text(&format!("{JOB} --depth 9 --out {out} {flags}"));
    }
    assert_eq!(sandbox.digest("a"), sandbox.digest("b"));
    assert_ne!(sandbox.digest("a"), sandbox.digest("c"));
    sandbox.fails(&format!("{JOB} --depth 9 --out a --seed 2"), 2, "it has width 1000 and seed 1");
}

#[test]
fn the_shipped_ending_is_exhausted() {
    let job = concat!(env!("CARGO_MANIFEST_DIR"), "/../configs/russian-endgame.toml");
    let stats = Sandbox::new().json(&format!("generate '{job}'"));
    assert_eq!((&stats["nodes"], levels(&stats, "depth").pop()), (&1_055_222.into(), Some(30)));
    assert_eq!((&stats["status"], &stats["sampled"]), (&"exhausted".into(), &false.into()));
}
