//! The sections that probe single positions from C.

use super::{COMPLETE_TREE, SAMPLED_TREE};
use crate::Result;
use crate::bench::Bench;
use crate::measured::Measured;
use crate::report::Report;
use crate::report::Target::{AtLeast, AtMost, RatioAtLeast, RatioAtMost};
use crate::subject::{c_program, plytree};

pub(super) fn table(bench: &mut Bench, report: &mut Report) -> Result {
    bench.once(plytree("generate --game russian --pieces 4 --depth all --out probed"))?;
    bench.once(plytree("solve probed"))?;
    let probes = bench.repeat(c_program("probe", "probed 200000 value"))?;
    judge_speed(report, "table: values", &probes, "hit", 50.0)?;
    report.show("table: nanoseconds with too many pieces", probes.field("miss")? * 1e3);
    judge_the_rest(report, "table", &probes)?;

    let search = bench.repeat(c_program("alphabeta", "probed").today_only())?;
    let plain = search.field("plain")?;
    let what = "alpha-beta: time with the table, to that without";
    report.judge(what, search.field("warm")? / plain, AtMost(1.2));
    report.show("the same if the table was not preloaded", search.field("cold")? / plain);
    report.show("table: seconds to preload", search.field("preload")?);
    Ok(())
}

pub(super) fn complete(bench: &mut Bench, report: &mut Report) -> Result {
    bench.once(plytree(COMPLETE_TREE))?;
    let probes = bench.repeat(c_program("probe", "complete 200000 find"))?;
    judge_speed(report, "depth 14: hits", &probes, "hit", 5.0)?;
    judge_speed(report, "depth 14: misses", &probes, "miss", 5.0)?;
    judge_the_rest(report, "depth 14", &probes)
}

pub(super) fn sampled(bench: &mut Bench, report: &mut Report) -> Result {
    let tree = bench.once(plytree(SAMPLED_TREE))?;
    report.judge("depth 100: bytes a position", tree.bytes_a_position()?, RatioAtMost(1.25));
    let probes = bench.repeat(c_program("probe", "sampled 20000 find"))?;
    judge_speed(report, "depth 100: hits", &probes, "hit", 100.0)?;
    judge_speed(report, "depth 100: misses", &probes, "miss", 100.0)?;
    judge_the_rest(report, "depth 100", &probes)
}

fn judge_speed(
    report: &mut Report,
    what: &str,
    probes: &Measured,
    field: &str,
    gain: f64,
) -> Result {
    for (kind, field) in [("repeated", field), ("new", &format!("new_{field}"))] {
        let microseconds = probes.field(field)?;
        report.show(&format!("{what}, {kind}: microseconds"), microseconds);
        let rate = microseconds.reciprocal() * 1e3;
        report.judge(&format!("{what}, {kind}: in a millisecond"), rate, RatioAtLeast(gain));
    }
    Ok(())
}

fn judge_the_rest(report: &mut Report, tree: &str, probes: &Measured) -> Result {
    let what = format!("{tree}: microseconds for a new hit with no preload");
    report.show(&what, probes.field("paged_hit")?);
    let what = format!("{tree}: the probes of two threads, to those of one");
    report.judge(&what, probes.field("two_threads")?, AtLeast(1.9));
    let what = format!("{tree}: microseconds for a cold hit");
    report.judge(&what, probes.field("cold")?, RatioAtMost(1.5));
    let what = format!("{tree}: milliseconds to open");
    report.judge(&what, probes.field("open")? / 1e3, RatioAtMost(1.5));
    Ok(())
}
