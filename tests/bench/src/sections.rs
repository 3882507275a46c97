//! What is measured, and what it must reach.

use crate::Result;
use crate::measure::Subject::{Baseline, Plytree};
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Bench, Measured, report};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Section {
    /// Russian draughts to depth 14, beside the baselines.
    Generate,
}

impl Section {
    pub(crate) fn run(self, bench: &mut Bench) -> Result {
        match self {
            Section::Generate => generate(bench),
        }
    }
}

fn generate(bench: &mut Bench) -> Result {
    let [deep, verify, plain, shallow, rocksdb] = bench.alternate([
        Plytree("generate --game russian --depth 14 --memory 256MiB --out deep"),
        Plytree("verify deep --memory 256MiB"),
        Baseline("plain --depth 14 --out plain"),
        Plytree("generate --game russian --depth 12 --memory 256MiB --out shallow"),
        Baseline("rocksdb --depth 12 --out rocksdb"),
    ])?;
    if deep.levels() != plain.levels() || shallow.levels() != rocksdb.levels() {
        return Err("a baseline's counts differ from plytree's".into());
    }
    for (name, run) in [
        ("plytree, depth 14", &deep),
        ("plain search, depth 14", &plain),
        ("plytree, depth 12", &shallow),
        ("RocksDB get and put, depth 12", &rocksdb),
    ] {
        describe(name, run);
    }
    bench.judge("speed against the plain search", plain.seconds / deep.seconds, AtLeast(1.5));
    report("speed against RocksDB get and put", rocksdb.seconds / shallow.seconds);
    bench.judge(
        "peak MiB under --memory 256MiB",
        deep.peak_mib.max(verify.peak_mib),
        AtMost(256.0),
    );
    let bytes = deep.result["bytes"].as_f64().ok_or("no size")?;
    bench.judge("bytes a position, parents included", bytes / deep.nodes(), AtMost(3.0));
    report("time of verify against generate", verify.seconds / deep.seconds);
    Ok(())
}

fn describe(name: &str, run: &Measured) {
    let rate = run.nodes() / run.seconds / 1e6;
    println!("{name:<40}{:>8.2} s{rate:>8.2} M positions/s{:>7.0} MiB", run.seconds, run.peak_mib);
}
