//! `count`: the paths to each node of a tree.

use std::fmt;

use plytree_pipeline::{Counted, LevelCount, count};

use crate::describe::SAMPLED;
use crate::failure::Result;
use crate::options::{ResourceOptions, StepOptions, TreeOptions};
use crate::output::{Align::Right, Output, table};
use crate::units::Grouped;
use crate::{progress, stopped};

#[derive(clap::Args)]
pub(crate) struct Count {
    #[command(flatten)]
    tree: TreeOptions,
    #[command(flatten)]
    steps: StepOptions,
    #[command(flatten)]
    resources: ResourceOptions,
}

impl Count {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let rules = self.tree.rules()?;
        let resources = self.resources.resources();
        let counted = progress::watch(|control| {
            count(&self.tree.dir, &*rules, self.steps.steps(), &resources, control)
        });
        output.print_with(&counted.map_err(stopped::start_again)?, write_text)
    }
}

fn write_text(counted: &Counted, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let row = |level: &LevelCount| {
        [
            level.depth.into(),
            level.positions.into(),
            level.paths,
            level.one_path.into(),
            level.finished,
        ]
        .map(|count| Grouped(count).to_string())
    };
    let columns = ["depth", "positions", "paths", "with one path", "finished games"];
    f.write_str(&table(columns.map(|title| (title, Right)), counted.levels.iter().map(row)))?;
    if counted.sampled { writeln!(f, "{SAMPLED}") } else { Ok(()) }
}
