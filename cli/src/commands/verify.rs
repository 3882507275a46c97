use std::fmt;
use std::ops::RangeInclusive;

use plytree_pipeline::{Error, ErrorKind, Verdict, verify};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::{Align, Output, SAMPLED, table};
use crate::{progress, stopped, units};

#[derive(clap::Args)]
pub(crate) struct Verify {
    #[command(flatten)]
    tree: TreeOptions,
    /// The levels to check, both ends included [default: all]
    #[arg(long, value_name = "A..B", value_parser = units::depths)]
    depths: Option<RangeInclusive<u32>>,
    #[command(flatten)]
    resources: ResourceOptions,
}

impl Verify {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let verdict = progress::watch(|control| {
            let rules = self.tree.rules()?;
            verify(&self.tree.dir, &*rules, self.depths, &self.resources.resources(), control)
        });
        let verdict = match verdict {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                let mut verdict = Verdict::default();
                verdict.problems.push(error.to_string());
                verdict
            }
            Err(Error::Stopped(stop)) => {
                return Err(stopped::start_again(&stop));
            }
            verdict => verdict?,
        };
        let first_problem = verdict.problems.first().cloned();
        output.print(&Report::from(verdict))?;
        first_problem
            .map_or(Ok(()), |problem| Err(Failure::failed(format!("the check failed: {problem}"))))
    }
}

#[derive(Serialize)]
struct Report {
    ok: bool,
    digest: Option<String>,
    problems: Vec<String>,
    levels: Vec<Level>,
    sampled: bool,
}

#[derive(Serialize)]
struct Level {
    depth: u32,
    digest: String,
}

impl From<Verdict> for Report {
    fn from(verdict: Verdict) -> Report {
        let ok = verdict.problems.is_empty();
        let levels = verdict
            .levels
            .iter()
            .map(|&(depth, digest)| Level { depth, digest: digest.to_string() });
        Report {
            ok,
            digest: ok.then(|| verdict.digest().to_string()),
            levels: levels.collect(),
            sampled: verdict.sampled,
            problems: verdict.problems,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.levels.is_empty() {
            let rows =
                self.levels.iter().map(|level| [level.depth.to_string(), level.digest.clone()]);
            writeln!(f, "{}", table([("depth", Align::Right), ("digest", Align::Left)], rows))?;
        }
        if self.sampled {
            writeln!(f, "{SAMPLED}")?;
        }
        self.problems.iter().try_for_each(|problem| writeln!(f, "{problem}"))?;
        self.digest.iter().try_for_each(|digest| writeln!(f, "ok, digest {digest}"))
    }
}
