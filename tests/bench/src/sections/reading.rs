//! The sections that work on a stored tree.

use super::COMPLETE_TREE;
use crate::Result;
use crate::bench::Bench;
use crate::report::Report;
use crate::report::Target::{self, AtLeast, AtMost, RatioAtLeast, RatioAtMost};
use crate::subject::{c_program, plytree, script};

/// Each field that `lookup.c` prints, its meaning, and its targets in the complete tree.
const LOOKUPS: [(&str, &str, &[Target]); 4] = [
    ("batch_hit", "million hits a second, in a batch", &[AtLeast(1.0)]),
    ("batch_miss", "million misses a second, in a batch", &[AtLeast(1.0)]),
    ("node", "microseconds for a node by its id", &[RatioAtMost(2.0)]),
    ("level", "million nodes a second, reading a level", &[RatioAtLeast(0.5)]),
];

pub(super) fn lookups(bench: &mut Bench, report: &mut Report) -> Result {
    bench.once(plytree(COMPLETE_TREE))?;
    let complete = bench.repeat(c_program("lookup", "complete"))?;
    for (field, what, targets) in LOOKUPS {
        for &target in targets {
            report.judge(&format!("depth 14: {what}"), complete.field(field)?, target);
        }
    }
    Ok(())
}

pub(super) fn files(bench: &mut Bench, report: &mut Report) -> Result {
    for (format, game) in [("PGN", "chess"), ("PDN", "russian"), ("PDN on 10x10", "international")]
    {
        let read = bench.repeat(script("files").arg(game).today_only())?;
        let speed = read.field("rate")? / 1e6;
        report.judge(&format!("{format}: million plies a second"), speed, AtLeast(1.0));
        let peak = read.field("large_mib")?;
        report.show(&format!("{format}: peak MiB for 120 MB"), peak);
        report.judge("the same, to that for 12 MB", peak / read.field("small_mib")?, AtMost(1.05));
    }
    Ok(())
}

pub(super) fn serve(bench: &mut Bench, report: &mut Report) -> Result {
    bench.once(plytree(COMPLETE_TREE))?;
    let clicks = bench.repeat(script("clicks complete"))?;
    let slowest = clicks.field("alone")?;
    report.judge("milliseconds for the slowest of 200 clicks", slowest, AtMost(50.0));
    report.show("the same from 20 clients at once", clicks.field("crowded")?);
    Ok(())
}

pub(super) fn export(bench: &mut Bench, report: &mut Report) -> Result {
    let [_, exports @ ..] = bench.alternate([
        plytree("generate --game russian --depth 13 --out tree"),
        plytree("export tree --out arrow --memory 512MiB"),
        plytree("export tree --out parquet --format parquet --memory 512MiB"),
    ])?;
    for (format, export) in ["Arrow", "Parquet"].into_iter().zip(exports) {
        let rows = export.field("nodes")? + export.field("edges")?;
        let speed = rows / export.seconds() / 1e6;
        report.judge(&format!("{format}: million rows a second"), speed, AtLeast(3.0));
        report.judge(&format!("{format}: seconds"), export.seconds(), RatioAtMost(1.1));
        report.judge(&format!("{format}: peak MiB"), export.peak_mib(), AtMost(512.0));
        report.show(&format!("{format}: bytes a row"), export.field("bytes")? / rows);
    }
    Ok(())
}
