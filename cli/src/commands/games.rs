//! `games`: lists the built-in games.

use std::fmt;

use plytree_engine::games;
use serde::Serialize;

use crate::failure::Result;
use crate::output::Output;

#[derive(clap::Args)]
pub(crate) struct Games {}

impl Games {
    pub(super) fn run(self, output: &mut Output) -> Result {
        for games::Listing { name, summary, .. } in games::LIST {
            let rules = games::by_name(name)?;
            let first = rules.moves(&rules.start())?.swap_remove(0).text;
            output.print(&Entry {
                name,
                summary,
                position: rules.position_text(&rules.start()),
                first,
            })?;
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Entry {
    name: &'static str,
    summary: &'static str,
    position: String,
    #[serde(rename = "move")]
    first: String,
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:<15}{}\n  position     {}\n  move         {}\n",
            self.name, self.summary, self.position, self.first
        )
    }
}
