//! `trim`: drops a tree's unfinished work, and deeper levels on request.

use plytree_pipeline::trim;

use super::stats::print_stats;
use crate::failure::Result;
use crate::options::TreeOptions;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Trim {
    #[command(flatten)]
    tree: TreeOptions,
    /// Also drop the levels past this one
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
}

impl Trim {
    pub(super) fn run(self, output: &mut Output) -> Result {
        self.tree.check_rules()?;
        print_stats(trim(&self.tree.dir, self.depth)?, output)
    }
}
