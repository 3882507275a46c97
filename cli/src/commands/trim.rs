use std::path::PathBuf;

use plytree_pipeline::trim;

use super::stats::Report;
use crate::failure::Result;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Trim {
    /// The tree's folder
    dir: PathBuf,
    /// Also drop the levels past this one
    #[arg(long, value_name = "N")]
    depth: Option<u32>,
}

impl Trim {
    pub(super) fn run(self, output: &mut Output) -> Result {
        output.print(&Report::from(trim(&self.dir, self.depth)?))
    }
}
