//! `minimax`: backs a column up a tree.

use std::fmt;

use plytree_pipeline::{BackedUp, minimax};

use crate::describe::SAMPLED;
use crate::failure::Result;
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::Output;
use crate::units::Count;
use crate::{progress, stopped};

#[derive(clap::Args)]
pub(crate) struct Minimax {
    #[command(flatten)]
    tree: TreeOptions,
    /// The column of scores, which are for the side to move [default: score]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    #[command(flatten)]
    resources: ResourceOptions,
}

impl Minimax {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let rules = self.tree.rules()?;
        let resources = self.resources.resources();
        let backed_up = progress::watch(|control| {
            minimax(&self.tree.dir, &*rules, self.column.as_deref(), &resources, control)
        });
        output.print_with(&backed_up.map_err(stopped::start_again)?, write_text)
    }
}

fn write_text(report: &BackedUp, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let BackedUp { column, valued, unknown, .. } = report;
    writeln!(
        f,
        "Backed up {column}: {} nodes have a value, and {} have none",
        Count(*valued),
        Count(*unknown)
    )?;
    match report.minimax {
        Some(value) => writeln!(f, "Node 0 is worth {value} to the side to move")?,
        None => writeln!(f, "Node 0 has no value. `plytree annotate --score` scores the leaves.")?,
    }
    if report.sampled && report.maybe_endless > 0 {
        writeln!(
            f,
            "Nodes that may owe their 0 to a loop, for lack of other stored moves: {}",
            Count(report.maybe_endless)
        )?;
    }
    if report.sampled { writeln!(f, "{SAMPLED}") } else { Ok(()) }
}
