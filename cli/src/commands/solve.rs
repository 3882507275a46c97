use std::fmt;

use plytree_engine::Value;
use plytree_pipeline::{Error, solve};
use serde::Serialize;

use crate::failure::Result;
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::{Output, SAMPLED};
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
        let solved = match progress::watch(|control| {
            solve(&self.tree.dir, &*rules, &self.resources.resources(), control)
        }) {
            Err(Error::Stopped(stop)) => return Err(stopped::start_again(&stop)),
            solved => solved?,
        };
        let stats = plytree_pipeline::stats(&self.tree.dir)?;
        output.print(&Report {
            proof: Proof::new(solved.value, solved.exact),
            wins: solved.wins,
            losses: solved.losses,
            draws: solved.draws,
            unknown: solved.unknown,
            sampled: stats.sampled,
            roots: stats.levels.first().map_or(0, |level| level.nodes),
        })
    }
}

/// A value as every command shows it.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Proof {
    pub(super) value: Option<&'static str>,
    distance: Option<u32>,
    exact: bool,
}

impl Proof {
    pub(super) const CAVEAT: &str =
        "Endless play is a draw, and draws by a count of moves are ignored.";

    pub(crate) fn new(value: Option<Value>, exact: bool) -> Proof {
        Proof {
            value: value.map(|value| value.outcome.name()),
            distance: value.and_then(|value| value.distance),
            exact,
        }
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.value.unwrap_or("unknown"))?;
        match self.distance {
            Some(1) => f.write_str(" in 1 ply"),
            Some(plies @ 2..) => {
                write!(f, " in {}{plies} plies", if self.exact { "" } else { "at most " })
            }
            _ => Ok(()),
        }
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    proof: Proof,
    wins: u64,
    losses: u64,
    draws: u64,
    unknown: u64,
    sampled: bool,
    #[serde(skip)]
    roots: u64,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [wins, losses, draws, unknown] =
            [self.wins, self.losses, self.draws, self.unknown].map(Count);
        writeln!(
            f,
            "For the side to move: {wins} won, {losses} lost, {draws} drawn, {unknown} unknown"
        )?;
        writeln!(
            f,
            "The {}root: {}\n{}",
            if self.roots > 1 { "first " } else { "" },
            self.proof,
            Proof::CAVEAT
        )?;
        if self.sampled { writeln!(f, "{SAMPLED}") } else { Ok(()) }
    }
}
