//! The sections on repair, on thin trees and on large clusters.

use crate::Result;
use crate::bench::Bench;
use crate::measured::require_same_levels;
use crate::report::Report;
use crate::report::Target::AtMost;
use crate::subject::{plytree, script};

pub(super) fn repair(bench: &mut Bench, report: &mut Report) -> Result {
    let [generated, repaired] = bench.alternate([
        plytree("generate --game russian --depth 15 --memory 1GiB --out tree").today_only(),
        script("repair tree --memory 1GiB").today_only(),
    ])?;
    let seconds = repaired.field("seconds")?;
    report.show("seconds to generate depth 15", generated.seconds());
    report.show("seconds to repair its largest file", seconds);
    report.judge("the one against the other", seconds / generated.seconds(), AtMost(0.5));
    Ok(())
}

/// Release 0.1.0 would take an hour.
pub(super) fn thin(bench: &mut Bench, report: &mut Report) -> Result {
    let [half, whole, verify, query] = bench.alternate(
        [
            "generate --game takeaway --position 15000 --depth all --out half",
            "generate --game takeaway --position 29994 --depth all --out tree",
            "verify tree",
            "query tree --id 0",
        ]
        .map(|args| plytree(args).today_only()),
    )?;
    report.show("seconds for 5,000 levels", half.seconds());
    report.judge("seconds for 10,000 levels", whole.seconds(), AtMost(10.0));
    report.show("seconds to verify them", verify.seconds());
    report.judge("milliseconds to start, open and query", query.seconds() * 1e3, AtMost(50.0));

    let [_, wide] = bench.alternate([
        plytree("generate --game legions --depth 3 --width 300k --out wide"),
        plytree("verify wide --memory 64MiB --threads 2"),
    ])?;
    report.judge("peak MiB of verify on wide keys, under 64MiB", wide.peak_mib(), AtMost(64.0));
    Ok(())
}

pub(super) fn exchange(bench: &mut Bench, report: &mut Report) -> Result {
    bench.empty_folders()?;
    bench.once(plytree("generate --game russian --depth 14 --out tree").today_only())?;
    let mut levels = Vec::new();
    for workers in [32, 320, 3200] {
        let level = bench.once(script(&format!("exchange tree {workers}")).today_only())?;
        let show = |what: &str, figure| report.show(&format!("{workers} workers: {what}"), figure);
        show("processes", level.field("processes")?);
        show("files", level.field("files")?);
        show("opens", level.field("opens")?);
        show("opens for each worker", level.field("opens")? / f64::from(workers));
        show("MB read and written", level.field("traffic")? / 1e6);
        show("processor seconds", level.field("processor")?);
        levels.push(level);
    }
    require_same_levels(&Vec::from_iter(&levels))
}
