//! `verify`: checks a stored tree.

use std::fmt;
use std::ops::RangeInclusive;

use plytree_pipeline::job_file::parse_depths;
use plytree_pipeline::report::VerifyReport;
use plytree_pipeline::verify;

use crate::describe::SAMPLED;
use crate::failure::{Failure, REPAIR_ADVICE, Result};
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::{Align, Output, table};
use crate::{progress, stopped};

#[derive(clap::Args)]
pub(crate) struct Verify {
    #[command(flatten)]
    tree: TreeOptions,
    /// The levels to check, both ends included [default: all]
    #[arg(long, value_name = "A..B", value_parser = parse_depths)]
    depths: Option<RangeInclusive<u32>>,
    #[command(flatten)]
    resources: ResourceOptions,
}

impl Verify {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let verified = progress::watch(|control| {
            let rules = self.tree.rules()?;
            verify(&self.tree.dir, &*rules, self.depths, &self.resources.resources(), control)
        });
        let report = VerifyReport::new(verified).map_err(stopped::start_again)?;
        output.print_with(&report, write_text)?;
        let Some(problem) = report.problems.first() else { return Ok(()) };
        let advice = if problem.contains(" is damaged: ") { REPAIR_ADVICE } else { "" };
        Err(Failure::check_failed(&format!("{problem}{advice}")))
    }
}

fn write_text(report: &VerifyReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if !report.levels.is_empty() {
        let rows =
            report.levels.iter().map(|level| [level.depth.to_string(), level.digest.clone()]);
        writeln!(f, "{}", table([("depth", Align::Right), ("digest", Align::Left)], rows))?;
    }
    if report.sampled {
        writeln!(f, "{SAMPLED}")?;
    }
    report.problems.iter().try_for_each(|problem| writeln!(f, "{problem}"))?;
    report.digest.iter().try_for_each(|digest| writeln!(f, "ok, digest {digest}"))
}
