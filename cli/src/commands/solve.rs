//! `solve`: proves and stores the values of a tree's nodes.

use std::fmt;

use plytree_pipeline::report::SolveReport;
use plytree_pipeline::{Budget, Error, solve};

use crate::describe::{self, SAMPLED, VALUE_CAVEAT};
use crate::failure::Result;
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::Output;
use crate::units::Count;
use crate::{progress, stopped};

#[derive(clap::Args)]
pub(crate) struct Solve {
    #[command(flatten)]
    tree: TreeOptions,
    #[command(flatten)]
    resources: ResourceOptions,
}

impl Solve {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let rules = self.tree.rules()?;
        let solved = progress::watch(|control| {
            solve(&self.tree.dir, &*rules, &self.resources.resources(), control)
        });
        let solved = solved.map_err(|error| match error {
            Error::Stopped(stop) => stopped::resume(&stop, Budget::default(), None),
            error => error.into(),
        })?;
        output.print_with(&SolveReport::from(solved), write_text)
    }
}

fn write_text(report: &SolveReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    writeln!(
        f,
        "For the side to move: {} won, {} lost, {} drawn, {} unknown",
        Count(report.wins),
        Count(report.losses),
        Count(report.draws),
        Count(report.unknown)
    )?;
    let root = if report.roots > 1 { "first root" } else { "root" };
    writeln!(f, "The {root}: {}\n{VALUE_CAVEAT}", describe::value(report.root))?;
    if report.sampled { writeln!(f, "{SAMPLED}") } else { Ok(()) }
}
