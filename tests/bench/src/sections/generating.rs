//! The sections that make trees.

use super::{COMPLETE_TREE, SAMPLED_TREE};
use crate::Result;
use crate::bench::Bench;
use crate::measured::{Measured, require_same_levels};
use crate::report::Report;
use crate::report::Target::{AtLeast, AtMost, RatioAtLeast, RatioAtMost};
use crate::subject::{baseline, plytree, script};

/// The published count of distinct chess positions after seven plies.
const CHESS_PLY_7: u64 = 96_400_068;
/// A king on each side keeps rows short: they hold about 8 positions.
const MIDDLE_GAME: &str = "W:WKc1,a3,c3,e3,g3,b2,d2,f2,h2:BKf8,b6,d6,f6,h6,a7,c7,e7,g7";

pub(super) fn generate(bench: &mut Bench, report: &mut Report) -> Result {
    let [deep, verify, tuned, alone, tight] = bench.alternate([
        plytree("generate --game russian --depth 14 --memory 512MiB --out deep"),
        plytree("verify deep --memory 512MiB"),
        baseline("tuned --depth 14 --out tuned"),
        plytree("generate --game russian --depth 14 --memory 512MiB --threads 1 --out alone"),
        plytree("generate --game russian --depth 14 --memory 256MiB --out tight"),
    ])?;
    require_same_levels(&[&deep, &tuned, &alone, &tight])?;

    describe(report, "depth 14", &deep);
    describe(report, "depth 14, one thread", &alone);
    describe(report, "depth 14, 256 MiB", &tight);
    describe(report, "tuned search, depth 14", &tuned);

    let speed = tight.million_positions_a_second();
    report.judge("256 MiB: speed against the earlier commit", speed, RatioAtLeast(2.5));
    let against_tuned = tuned.seconds() / tight.seconds();
    report.judge("256 MiB: speed against the tuned search", against_tuned, AtLeast(1.25));
    let by_user_time = tuned.user_seconds() / tight.user_seconds();
    report.show("the same by processor time outside the kernel", by_user_time);
    report.judge("speed against one thread", alone.seconds() / deep.seconds(), AtLeast(1.8));
    report.judge("seconds to verify", verify.seconds(), RatioAtMost(1.1));
    let peak_mib = deep.peak_mib().max(verify.peak_mib());
    report.judge("peak MiB under --memory 512MiB", peak_mib, AtMost(512.0));
    report.judge("peak MiB under --memory 256MiB", tight.peak_mib(), AtMost(256.0));
    report.judge("bytes a position, parents included", tight.bytes_a_position()?, AtMost(1.15));
    Ok(())
}

pub(super) fn simple_searches(bench: &mut Bench, report: &mut Report) -> Result {
    let [deep, plain, shallow, rocksdb] = bench.alternate([
        plytree("generate --game russian --depth 14 --memory 512MiB --out deep"),
        baseline("plain --depth 14 --out plain"),
        plytree("generate --game russian --depth 12 --memory 512MiB --out shallow"),
        baseline("rocksdb --depth 12 --out rocksdb"),
    ])?;
    require_same_levels(&[&deep, &plain])?;
    require_same_levels(&[&shallow, &rocksdb])?;

    describe(report, "plain search, depth 14", &plain);
    describe(report, "depth 12", &shallow);
    describe(report, "RocksDB get and put, depth 12", &rocksdb);
    report.judge("speed against the plain search", plain.seconds() / deep.seconds(), AtLeast(4.0));
    report.judge("speed against RocksDB", rocksdb.seconds() / shallow.seconds(), AtLeast(35.0));
    Ok(())
}

pub(super) fn deep(bench: &mut Bench, report: &mut Report) -> Result {
    for depth in [15, 16] {
        let job = format!("generate --game russian --depth {depth} --memory 1GiB --out tree");
        let [run] = bench.alternate([plytree(&job)])?;
        let name = format!("depth {depth}");
        compare_speed(report, &name, &run, 2.5)?;
        report.judge(&format!("{name}: peak MiB on disk"), run.peak_disk_mib(), RatioAtMost(0.6));
        report.judge(&format!("{name}: peak MiB"), run.peak_mib(), AtMost(1024.0));
        if depth == 16 {
            report.judge("depth 16: bytes a position", run.bytes_a_position()?, AtMost(1.05));
        }
    }
    Ok(())
}

pub(super) fn games(bench: &mut Bench, report: &mut Report) -> Result {
    /// A tenth more time.
    const NO_SLOWER: f64 = 0.91;
    let middle_game = format!("--game russian --position {MIDDLE_GAME} --depth 12");
    for (name, tree, least_gain) in [
        ("English", "--game english --depth 14", 2.0),
        ("Brazilian", "--game brazilian --depth 14", 2.0),
        ("International", "--game international --depth 12", 2.0),
        ("Russian, with kings", &middle_game, 1.3),
        ("Connect Four", "--game connect4 --depth 14", NO_SLOWER),
        ("Othello", "--game othello --depth 11", NO_SLOWER),
        ("Go", "--game go --depth 4", NO_SLOWER),
        ("Legions", "--game legions --depth 3 --width 1M", NO_SLOWER),
    ] {
        let job = format!("generate {tree} --memory 512MiB --out tree");
        let [run] = bench.alternate([plytree(&job)])?;
        compare_speed(report, name, &run, least_gain)?;
    }
    Ok(())
}

pub(super) fn sampled(bench: &mut Bench, report: &mut Report) -> Result {
    let [complete, sampled] = bench.alternate([plytree(COMPLETE_TREE), plytree(SAMPLED_TREE)])?;
    require_same_levels(&[&sampled])?;

    describe(report, "depth 100, width 1M", &sampled);
    let speed = sampled.million_positions_a_second();
    report.judge("speed against the earlier commit", speed, RatioAtLeast(2.0));
    report.show("bytes a sampled position", sampled.bytes_a_position()?);
    let cost = |job: &Measured| job.seconds() / job.expanded_positions();
    let relative_cost = cost(&sampled) / cost(&complete);
    report.judge("cost of an expanded position, against depth 14", relative_cost, AtMost(5.0));
    Ok(())
}

pub(super) fn overnight(bench: &mut Bench, report: &mut Report) -> Result {
    let [shallow] = bench.alternate([plytree(COMPLETE_TREE)])?;
    bench.empty_folders()?;
    let job = "generate --game russian --depth 16 --memory 1GiB --out deep";
    // After five times as long as depth 14 takes, the last level is under way.
    let first = bench.once(plytree(job).stopped_after(shallow.seconds() * 5.0))?;
    if first.runs().any(|run| run.result["status"] != "stopped") {
        return Err("the job was not interrupted".into());
    }
    let rest = bench.once(plytree(job))?;
    let verify = bench.once(plytree("verify deep --memory 1GiB"))?;
    require_same_levels(&[&rest])?;

    let seconds = first.seconds() + rest.seconds();
    let peak_mib = first.peak_mib().max(rest.peak_mib());
    report.show("depth 16, resumed once: seconds", seconds);
    report.show("millions of positions", rest.positions() / 1e6);
    report.show("bytes a position", rest.bytes_a_position()?);
    report.show("peak MiB on disk", first.peak_disk_mib().max(rest.peak_disk_mib()));
    report.judge("peak MiB under --memory 1GiB", peak_mib, AtMost(1024.0));
    report.show("seconds to verify", verify.seconds());
    report.judge("peak MiB of verify under --memory 1GiB", verify.peak_mib(), AtMost(1024.0));
    let relative_cost = (seconds / rest.positions()) / (shallow.seconds() / shallow.positions());
    report.judge("time of a position, depth 16 against 14", relative_cost, AtMost(1.5));
    Ok(())
}

pub(super) fn walk(bench: &mut Bench, report: &mut Report) -> Result {
    let [breadth_first, walks @ ..] = bench.alternate([
        plytree("generate --game russian --depth 12 --memory 256MiB --out tree"),
        plytree("walk --game russian --depth 12 --cache none"),
        plytree("walk --game russian --depth 12 --cache thread"),
        plytree("walk --game russian --depth 12 --cache global"),
    ])?;
    describe(report, "breadth-first, depth 12", &breadth_first);
    for (cache, walk) in ["none", "thread", "global"].into_iter().zip(walks) {
        report.show(&format!("cache {cache}: seconds"), walk.seconds());
        report.show(&format!("cache {cache}: million visits"), walk.field("visited")? / 1e6);
        report.show(&format!("cache {cache}: peak MiB"), walk.peak_mib());
    }
    Ok(())
}

pub(super) fn chess(bench: &mut Bench, report: &mut Report) -> Result {
    let job = "generate --game chess --depth 7 --dedup level --memory 512MiB --out tree";
    let [chess] = bench.alternate([plytree(job)])?;
    if chess.runs().any(|run| run.levels().last() != Some(&CHESS_PLY_7)) {
        return Err("the last level does not have its published count".into());
    }
    compare_speed(report, "ply 7", &chess, 2.0)?;
    report.judge("million positions a second", chess.million_positions_a_second(), AtLeast(5.0));
    report.judge("bytes a position, parents included", chess.bytes_a_position()?, AtMost(8.0));
    report.judge("peak MiB under --memory 512MiB", chess.peak_mib(), AtMost(512.0));
    Ok(())
}

pub(super) fn cluster(bench: &mut Bench, report: &mut Report) -> Result {
    let [local, dask] = bench.alternate([
        plytree("generate --game russian --depth 14 --memory 512MiB --threads 2 --out local"),
        script("cluster --game russian --depth 14 --memory 512MiB --threads 2 --out dask"),
    ])?;
    require_same_levels(&[&local, &dask])?;

    let seconds = dask.field("seconds")?;
    report.show("seconds on two workers", seconds);
    let percent = local.seconds() / seconds * 100.0;
    report.judge("percent of the speed of two threads", percent, AtLeast(80.0));

    // These three are processor time.
    let workers = dask.field("workers")?;
    let coordinator = dask.field("coordinator")?;
    let start_up = dask.field("start_up")?;
    let share = |time| time / (workers + time) * 100.0;
    let own_share = share(coordinator - start_up);
    report.judge("percent of processor time in the coordinator", own_share, AtMost(3.0));
    report.show("the same with the start of Python and Dask", share(coordinator));
    report.show("workers' nanoseconds for each position", workers * 1e9 / dask.positions());
    let traffic = dask.field("traffic")?;
    report.show("bytes that they read and write for each", traffic / dask.positions());
    Ok(())
}

/// Judges a job that must be so many times as fast as in the earlier commit, with the same counts.
fn compare_speed(report: &mut Report, name: &str, job: &Measured, least_gain: f64) -> Result {
    require_same_levels(&[job])?;
    report.show(&format!("{name}: millions of positions"), job.positions() / 1e6);
    report.show(&format!("{name}: bytes for each"), job.bytes_a_position()?);
    report.show(&format!("{name}: seconds"), job.seconds());
    let speed = job.million_positions_a_second();
    report.judge(&format!("{name}: million positions a second"), speed, RatioAtLeast(least_gain));
    Ok(())
}

/// Prints the time, speed and memory of a breadth-first search.
fn describe(report: &Report, name: &str, job: &Measured) {
    report.show(&format!("{name}: seconds"), job.seconds());
    report.show(&format!("{name}: million positions a second"), job.million_positions_a_second());
    report.show(&format!("{name}: peak MiB"), job.peak_mib());
}
