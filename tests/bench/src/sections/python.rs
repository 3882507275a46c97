//! The section that times the Python package, beside the program and C.

use super::COMPLETE_TREE;
use crate::Result;
use crate::bench::Bench;
use crate::report::Report;
use crate::report::Target::{AtLeast, AtMost};
use crate::subject::{c_program, plytree, script};

pub(super) fn package(bench: &mut Bench, report: &mut Report) -> Result {
    let [_, export, stream] = bench.alternate([
        plytree("generate --game russian --depth 13 --out tree").today_only(),
        plytree("export tree --out arrow --memory 512MiB").today_only(),
        script("package stream tree").today_only(),
    ])?;
    let written = (export.field("nodes")? + export.field("edges")?) / export.seconds();
    let streamed = stream.field("rows")? / stream.seconds();
    report.show("streams: million rows a second", streamed / 1e6);
    report.judge("the same, to those that export writes", streamed / written, AtLeast(1.0));

    bench.once(plytree(COMPLETE_TREE).today_only())?;
    let from_c = bench.repeat(c_program("lookup", "complete").today_only())?.field("batch_hit")?;
    let batch = bench.repeat(script("package batch complete").today_only())?;
    report.show("a batch from C: million hits a second", from_c);
    for given in ["column", "list"] {
        let what = format!("a batch probe of a {given}: speed, to that from C");
        report.judge(&what, batch.field(given)? / from_c, AtLeast(0.8));
    }
    report.show("the same for a column, on one thread", batch.field("one_thread")? / from_c);

    let from_c = bench.repeat(c_program("probe", "complete 200000 find").today_only())?;
    let finds = bench.repeat(script("package find complete").today_only())?;
    for (kind, field) in [("repeated", "hit"), ("new", "new_hit")] {
        let what = format!("find, {kind}: microseconds more than from C");
        report.judge(&what, finds.field(field)? - from_c.field(field)?, AtMost(5.0));
    }
    Ok(())
}
