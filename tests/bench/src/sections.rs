//! What is measured, and what it must reach.

use crate::measure::Subject::{Baseline, Lookup, Plytree, Python};
use crate::measure::Target::{AtLeast, AtMost};
use crate::measure::{Bench, Measured, report};
use crate::{Result, games};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Section {
    /// Russian draughts to depth 14, beside the baselines.
    Generate,
    /// Counting move sequences on one thread.
    Perft,
    /// Depth 100 at width 1M, beside the complete tree.
    Sampled,
    /// Depth 16 in 1 GiB, interrupted once, beside depth 14.
    Overnight,
    /// Depth-first with each cache, beside breadth-first.
    Walk,
    /// Finding positions from C, in the trees of depth 14 and depth 100.
    Lookup,
    /// The depth-13 tree as Arrow and as Parquet.
    Export,
    /// Chess to ply 7.
    Chess,
    /// The Russian endings of four pieces.
    Solve,
    /// MCTS beside OpenSpiel's, and a game of Legions by alpha-beta.
    Search,
    /// Making chess puzzles.
    Puzzle,
    /// The answers of `serve` on the depth-14 tree.
    Serve,
    /// Depth 14 on two Dask workers, beside two threads.
    Cluster,
}

impl Section {
    pub(crate) fn run(self, bench: &mut Bench) -> Result {
        match self {
            Section::Generate => generate(bench),
            Section::Perft => perft(bench),
            Section::Sampled => sampled(bench),
            Section::Overnight => overnight(bench),
            Section::Walk => walk(bench),
            Section::Lookup => lookup(bench),
            Section::Export => export(bench),
            Section::Chess => chess(bench),
            Section::Solve => games::solve(bench),
            Section::Search => games::search(bench),
            Section::Puzzle => games::puzzle(bench),
            Section::Serve => serve(bench),
            Section::Cluster => cluster(bench),
        }
    }
}

fn generate(bench: &mut Bench) -> Result {
    let [deep, verify, plain, tuned, alone, tight, shallow, rocksdb] = bench.alternate([
        Plytree("generate --game russian --depth 14 --memory 512MiB --out deep"),
        Plytree("verify deep --memory 512MiB"),
        Baseline("plain --depth 14 --out plain"),
        Baseline("tuned --depth 14 --out tuned"),
        Plytree("generate --game russian --depth 14 --memory 512MiB --threads 1 --out alone"),
        Plytree("generate --game russian --depth 14 --memory 256MiB --out tight"),
        Plytree("generate --game russian --depth 12 --memory 512MiB --out shallow"),
        Baseline("rocksdb --depth 12 --out rocksdb"),
    ])?;
    if [&plain, &tuned].iter().any(|run| run.levels() != deep.levels())
        || shallow.levels() != rocksdb.levels()
    {
        return Err("a baseline's counts differ from plytree's".into());
    }
    for (name, run) in [
        ("plytree, depth 14", &deep),
        ("plain search, depth 14", &plain),
        ("tuned search, depth 14", &tuned),
        ("plytree, depth 14, one thread", &alone),
        ("plytree, depth 14, 256 MiB", &tight),
        ("plytree, depth 12", &shallow),
        ("RocksDB get and put, depth 12", &rocksdb),
    ] {
        describe(name, run);
    }
    bench.judge("speed against the plain search", plain.seconds / deep.seconds, AtLeast(4.0));
    bench.judge("speed against the tuned search", tuned.seconds / deep.seconds, AtLeast(1.25));
    report("the same by processor time outside the kernel", tuned.user_seconds / deep.user_seconds);
    bench.judge(
        "speed against RocksDB get and put",
        rocksdb.seconds / shallow.seconds,
        AtLeast(35.0),
    );
    bench.judge("speed against one thread", alone.seconds / deep.seconds, AtLeast(1.8));
    bench.judge("bytes a position, parents included", deep.bytes_each()?, AtMost(2.1));
    bench.judge("time of verify against generate", verify.seconds / deep.seconds, AtMost(1.5));
    bench.judge(
        "peak MiB under --memory 512MiB",
        deep.peak_mib.max(verify.peak_mib),
        AtMost(512.0),
    );
    bench.judge("peak MiB under --memory 256MiB", tight.peak_mib, AtMost(256.0));
    Ok(())
}

fn perft(bench: &mut Bench) -> Result {
    let runs = bench.alternate([
        Plytree("perft --game russian --depth 12 --threads 1"),
        Plytree("perft --game international --depth 11 --threads 1"),
    ])?;
    for (game, run) in ["Russian", "International"].into_iter().zip(runs) {
        report(
            &format!("{game}: million leaves a second"),
            run.figure("leaves")? / run.seconds / 1e6,
        );
    }
    Ok(())
}

fn sampled(bench: &mut Bench) -> Result {
    let [complete, sampled] = bench.alternate([
        Plytree("generate --game russian --depth 14 --memory 1GiB --out complete"),
        Plytree("generate --game russian --depth 100 --width 1M --memory 1GiB --out sampled"),
    ])?;
    describe("plytree, depth 100, width 1M", &sampled);
    report("bytes a sampled position", sampled.bytes_each()?);
    let cost = |run: &Measured| run.seconds / run.levels().iter().rev().skip(1).sum::<u64>() as f64;
    bench.judge(
        "cost of an expanded position, sampled against complete",
        cost(&sampled) / cost(&complete),
        AtMost(5.0),
    );
    Ok(())
}

fn overnight(bench: &mut Bench) -> Result {
    let [shallow] = bench
        .alternate([Plytree("generate --game russian --depth 14 --memory 1GiB --out shallow")])?;
    bench.empty_folder()?;
    let job = "generate --game russian --depth 16 --memory 1GiB --out deep";
    // By then the last level is under way.
    let first = bench.run(Plytree(&format!("{job} --max-time {:.0}s", 5.0 * shallow.seconds)))?;
    if first.result["status"] != "stopped" {
        return Err("the job was not interrupted".into());
    }
    let rest = bench.run(Plytree(job))?;
    let deep = Measured {
        seconds: first.seconds + rest.seconds,
        peak_mib: first.peak_mib.max(rest.peak_mib),
        peak_disk_mib: first.peak_disk_mib.max(rest.peak_disk_mib),
        ..rest
    };
    let verify = bench.run(Plytree("verify deep --memory 1GiB"))?;
    describe("plytree, depth 16, resumed once", &deep);
    report("millions of positions", deep.nodes() / 1e6);
    report("bytes a position", deep.bytes_each()?);
    report("peak MiB on disk", deep.peak_disk_mib);
    report("seconds to verify", verify.seconds);
    bench.judge("peak MiB under --memory 1GiB", deep.peak_mib.max(verify.peak_mib), AtMost(1024.0));
    let cost = |run: &Measured| run.seconds / run.nodes();
    bench.judge(
        "time of a position, depth 16 against 14",
        cost(&deep) / cost(&shallow),
        AtMost(1.5),
    );
    Ok(())
}

fn walk(bench: &mut Bench) -> Result {
    let [breadth_first, walks @ ..] = bench.alternate([
        Plytree("generate --game russian --depth 12 --memory 256MiB --out tree"),
        Plytree("walk --game russian --depth 12 --cache none"),
        Plytree("walk --game russian --depth 12 --cache thread"),
        Plytree("walk --game russian --depth 12 --cache global"),
    ])?;
    describe("breadth-first, depth 12", &breadth_first);
    for (cache, run) in ["none", "thread", "global"].into_iter().zip(walks) {
        let (name, visited) = (format!("walk, cache {cache}"), run.figure("visited")? / 1e6);
        println!(
            "{name:<40}{:>8.2} s{visited:>8.1} M visits{:>12.0} MiB",
            run.seconds, run.peak_mib
        );
    }
    Ok(())
}

fn lookup(bench: &mut Bench) -> Result {
    bench.empty_folder()?;
    bench.run(Plytree("generate --game russian --depth 14 --out 14"))?;
    bench.run(Plytree("generate --game russian --depth 100 --width 1M --out 100"))?;
    let (complete, sampled) = (bench.run(Lookup("14"))?, bench.run(Lookup("100"))?);
    for (field, what, target) in [
        ("open", "milliseconds to open", AtMost(100.0)),
        ("single_hit", "microseconds for a hit", AtMost(50.0)),
        ("single_miss", "microseconds for a miss", AtMost(50.0)),
        ("batch_hit", "million hits a second, in a batch", AtLeast(1.0)),
        ("batch_miss", "million misses a second, in a batch", AtLeast(1.0)),
    ] {
        bench.judge(&format!("depth 14: {what}"), complete.figure(field)?, target);
        report(&format!("depth 100: {what}"), sampled.figure(field)?);
    }
    Ok(())
}

fn export(bench: &mut Bench) -> Result {
    let [_, runs @ ..] = bench.alternate([
        Plytree("generate --game russian --depth 13 --out tree"),
        Plytree("export tree --out arrow --memory 512MiB"),
        Plytree("export tree --out parquet --format parquet --memory 512MiB"),
    ])?;
    for (format, run) in ["Arrow", "Parquet"].into_iter().zip(runs) {
        let rows = run.figure("nodes")? + run.figure("edges")?;
        bench.judge(
            &format!("{format}: million rows a second"),
            rows / run.seconds / 1e6,
            AtLeast(3.0),
        );
        bench.judge(
            &format!("{format}: peak MiB under --memory 512MiB"),
            run.peak_mib,
            AtMost(512.0),
        );
        report(&format!("{format}: bytes a row"), run.figure("bytes")? / rows);
    }
    Ok(())
}

fn chess(bench: &mut Bench) -> Result {
    let [run] = bench.alternate([Plytree(
        "generate --game chess --depth 7 --dedup level --memory 512MiB --out tree",
    )])?;
    if run.levels().last() != Some(&96_400_068) {
        return Err("the last level does not have its published count".into());
    }
    describe("chess, ply 7", &run);
    bench.judge("million positions a second", run.nodes() / run.seconds / 1e6, AtLeast(5.0));
    bench.judge("bytes a position, parents included", run.bytes_each()?, AtMost(8.0));
    bench.judge("peak MiB under --memory 512MiB", run.peak_mib, AtMost(512.0));
    Ok(())
}

fn serve(bench: &mut Bench) -> Result {
    bench.empty_folder()?;
    bench.run(Plytree("generate --game russian --depth 14 --out tree"))?;
    let clicks = bench.run(Python("clicks tree"))?;
    bench.judge(
        "milliseconds for the slowest of 200 clicks",
        clicks.figure("alone")?,
        AtMost(50.0),
    );
    report("the same from 20 clients at once, all answered rightly", clicks.figure("crowded")?);
    Ok(())
}

fn cluster(bench: &mut Bench) -> Result {
    let [local, dask] = bench.alternate([
        Plytree("generate --game russian --depth 14 --memory 512MiB --threads 2 --out local"),
        Python("cluster --game russian --depth 14 --memory 512MiB --threads 2 --out dask"),
    ])?;
    if dask.levels() != local.levels() {
        return Err("the cluster's counts differ".into());
    }
    let (coordinator, workers) = (dask.figure("coordinator")?, dask.figure("workers")?);
    let own = coordinator - dask.figure("start_up")?;
    report("seconds on two workers", dask.figure("seconds")?);
    bench.judge(
        "percent of the speed of two threads",
        100.0 * local.seconds / dask.figure("seconds")?,
        AtLeast(70.0),
    );
    bench.judge(
        "percent of processor time in the coordinator",
        100.0 * own / (own + workers),
        AtMost(3.0),
    );
    report(
        "the same with the start of Python and Dask",
        100.0 * coordinator / (coordinator + workers),
    );
    report("workers' nanoseconds for each position", 1e9 * workers / dask.nodes());
    report("bytes that they read and write for each", dask.figure("traffic")? / dask.nodes());
    Ok(())
}

fn describe(name: &str, run: &Measured) {
    let rate = run.nodes() / run.seconds / 1e6;
    println!("{name:<40}{:>8.2} s{rate:>8.2} M positions/s{:>7.0} MiB", run.seconds, run.peak_mib);
}
