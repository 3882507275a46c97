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

pub(super) fn generate(bench: &mut Bench, report: &mut Report) -> Result {
    let [deep, verify, plain, tuned, alone, tight, shallow, rocksdb] = bench.alternate([
        plytree("generate --game russian --depth 14 --memory 512MiB --out deep"),
        plytree("verify deep --memory 512MiB"),
        baseline("plain --depth 14 --out plain"),
        baseline("tuned --depth 14 --out tuned"),
        plytree("generate --game russian --depth 14 --memory 512MiB --threads 1 --out alone"),
        plytree("generate --game russian --depth 14 --memory 256MiB --out tight"),
        plytree("generate --game russian --depth 12 --memory 512MiB --out shallow"),
        baseline("rocksdb --depth 12 --out rocksdb"),
    ])?;
    require_same_levels(&[&deep, &plain, &tuned, &alone, &tight])?;
    require_same_levels(&[&shallow, &rocksdb])?;

    describe(report, "depth 14", &deep);
    describe(report, "depth 14, one thread", &alone);
    describe(report, "depth 14, 256 MiB", &tight);
    describe(report, "depth 12", &shallow);
    describe(report, "plain search, depth 14", &plain);
    describe(report, "tuned search, depth 14", &tuned);
    describe(report, "RocksDB get and put, depth 12", &rocksdb);
    report.show("seconds to verify", verify.seconds());

    let against = |other: &Measured| other.seconds() / deep.seconds();
    report.judge("speed against the plain search", against(&plain), AtLeast(4.0));
    report.judge("speed against the tuned search", against(&tuned), AtLeast(1.25));
    let by_user_time = tuned.user_seconds() / deep.user_seconds();
    report.show("the same by processor time outside the kernel", by_user_time);
    report.judge("speed against RocksDB", rocksdb.seconds() / shallow.seconds(), AtLeast(35.0));
    report.judge("speed against one thread", against(&alone), AtLeast(1.8));
    report.judge("time of verify against generate", against(&verify), AtMost(1.5));
    let peak_mib = deep.peak_mib().max(verify.peak_mib());
    report.judge("peak MiB under --memory 512MiB", peak_mib, AtMost(512.0));
    report.judge("peak MiB under --memory 256MiB", tight.peak_mib(), AtMost(256.0));

    let bytes = deep.bytes_a_position()?;
    report.judge("bytes a position, parents included", bytes, AtMost(2.1));
    report.judge("the same, against the earlier commit", bytes, RatioAtMost(1.05));
    let speed = deep.million_positions_a_second();
    report.judge("depth 14: speed against the earlier commit", speed, RatioAtLeast(0.95));
    Ok(())
}

pub(super) fn sampled(bench: &mut Bench, report: &mut Report) -> Result {
    let [complete, sampled] = bench.alternate([plytree(COMPLETE_TREE), plytree(SAMPLED_TREE)])?;
    require_same_levels(&[&sampled])?;

    describe(report, "depth 100, width 1M", &sampled);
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
    report.show("seconds to ply 7", chess.seconds());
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
    report.judge("percent of the speed of two threads", percent, AtLeast(70.0));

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

/// Prints the time, speed and memory of a breadth-first search.
fn describe(report: &Report, name: &str, job: &Measured) {
    report.show(&format!("{name}: seconds"), job.seconds());
    report.show(&format!("{name}: million positions a second"), job.million_positions_a_second());
    report.show(&format!("{name}: peak MiB"), job.peak_mib());
}
