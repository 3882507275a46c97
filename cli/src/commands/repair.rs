//! `repair`: makes the damaged parts of a tree again.

use std::fmt;
use std::path::PathBuf;

use plytree_pipeline::{Budget, Depth, Error, ErrorKind, Repaired, Tree, repair};

use super::generate::job_of;
use crate::failure::{Failure, Result};
use crate::options::{GameOptions, NodeOptions, ResourceOptions};
use crate::output::Output;
use crate::{advice, progress, stopped};

#[derive(clap::Args)]
pub(crate) struct Repair {
    /// The tree's folder
    dir: PathBuf,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten, next_help_heading = "As for generate, where the tree cannot tell")]
    game: GameOptions,
    #[command(flatten)]
    nodes: NodeOptions,
}

impl Repair {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let has_game = self.game.is_given();
        let mut settings = self.nodes.settings(self.game);
        settings.depth = Some(Depth::All);
        let job = match Tree::built_in_rules(&self.dir) {
            _ if has_game => job_of(&settings)?,
            Err(error) if error.kind() == ErrorKind::Damaged => {
                return Err(Failure::input(format!(
                    "{error}\nThe tree has no other record of what it is. Add --game, and the other flags that it was generated with."
                )));
            }
            rules => settings.job(rules?)?,
        };
        let resources = self.resources.resources();
        let mut report =
            match progress::watch(|control| repair(&job, &self.dir, &resources, control)) {
                Err(Error::Stopped(stop)) => {
                    return Err(stopped::resume(&stop, Budget::default(), None));
                }
                repaired => repaired?,
            };
        report.lost.iter_mut().for_each(|lost| *lost = advice::with_flags(lost));
        output.print_with(&report, write_text)?;
        report
            .lost
            .first()
            .map_or(Ok(()), |lost| Err(Failure::failed(format!("cannot make again: {lost}"))))
    }
}

fn write_text(report: &Repaired, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    report.repaired.iter().try_for_each(|part| writeln!(f, "Made again: {part}"))?;
    report.lost.iter().try_for_each(|part| writeln!(f, "Lost: {part}"))?;
    if *report == Repaired::default() { writeln!(f, "No file is damaged.") } else { Ok(()) }
}
