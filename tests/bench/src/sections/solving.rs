//! The sections that solve a tree.

use crate::Result;
use crate::bench::Bench;
use crate::figure::Figure;
use crate::measured::Measured;
use crate::report::Report;
use crate::report::Target::{AtMost, RatioAtMost};
use crate::subject::plytree;

pub(super) fn endings(bench: &mut Bench, report: &mut Report) -> Result {
    let [generated, solved, _, cramped] = bench.alternate([
        plytree("generate --game russian --pieces 4 --depth all --out table"),
        plytree("solve table --memory 512MiB"),
        plytree("generate --game russian --pieces 4 --depth all --out cramped"),
        plytree("solve cramped --memory 64MiB"),
    ])?;
    if solved.runs().zip(cramped.runs()).any(|(roomy, tight)| roomy.result != tight.result) {
        return Err("the values depend on the memory".into());
    }
    judge_solve(&generated, &solved, report)?;
    report.judge("seconds for both", generated.seconds() + solved.seconds(), AtMost(60.0));
    report.show("seconds to solve under --memory 64MiB", cramped.seconds());
    report.judge("peak MiB under --memory 64MiB", cramped.peak_mib(), AtMost(64.0));
    Ok(())
}

pub(super) fn connect_four(bench: &mut Bench, report: &mut Report) -> Result {
    let job = "generate --game connect4-6x4 --depth all --memory 512MiB";
    let [generated, solved, folded, folded_solved] = bench.alternate([
        plytree(&format!("{job} --out plain")),
        plytree("solve plain --memory 512MiB"),
        plytree(&format!("{job} --symmetry --out folded")).today_only(),
        plytree("solve folded --memory 512MiB").today_only(),
    ])?;
    judge_solve(&generated, &solved, report)?;
    let both = Figure {
        today: (folded.seconds() + folded_solved.seconds()).today,
        earlier: (generated.seconds() + solved.seconds()).earlier,
    };
    report.show("with symmetry: millions of nodes", folded.positions() / 1e6);
    report.judge("with symmetry: seconds for both, beside without", both, RatioAtMost(1.0 / 5.0));
    report.judge("with symmetry: peak MiB of solve", folded_solved.peak_mib(), AtMost(512.0));
    Ok(())
}

fn judge_solve(generated: &Measured, solved: &Measured, report: &mut Report) -> Result {
    for outcome in ["wins", "losses", "draws"] {
        let Figure { today, earlier } = solved.field(outcome)?;
        if earlier.is_some() && today != earlier {
            return Err(format!("the two builds count different {outcome}").into());
        }
    }
    report.show("millions of positions", generated.positions() / 1e6);
    report.show("seconds to generate", generated.seconds());
    report.judge("seconds to solve", solved.seconds(), RatioAtMost(1.0 / 3.0));
    report.judge("peak MiB of solve", solved.peak_mib(), AtMost(512.0));
    Ok(())
}
