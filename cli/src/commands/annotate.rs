//! `annotate`: puts columns on a tree, or drops one.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::ArgGroup;
use plytree_engine::Rules;
use plytree_engine::play::{DepthSchedule, PlayerSpec};
use plytree_engine::search::Oracle;
use plytree_pipeline::annotate::{self, Annotated, Scoring};
use plytree_pipeline::job_file::parse_time;
use plytree_pipeline::{Budget, Error, GameFiles};
use serde_json::json;

use crate::failure::Result;
use crate::options::{EncodingOptions, ResourceOptions, TreeOptions};
use crate::output::Output;
use crate::search_options::open_oracle;
use crate::units::Count;
use crate::{describe, progress, stopped};

#[derive(clap::Args)]
#[command(
    group = ArgGroup::new("action").args(["from", "games", "score", "drop"]).required(true),
    after_help = "A PLAYER is alphabeta, or an outside engine: hub: or uci:, and then a command, tcp:HOST:PORT or serial:DEVICE[@BAUD]."
)]
pub(crate) struct Annotate {
    #[command(flatten)]
    target: TreeOptions,
    /// Store the columns of a table of Parquet, Arrow or CSV, by its column id or position
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// Count the games that reach each position, and their results; - is standard input
    #[arg(long, value_name = "FILE", num_args = 1..)]
    games: Vec<PathBuf>,
    /// Score the leaves that have no score yet
    #[arg(long, value_name = "PLAYER")]
    score: Option<PlayerSpec>,
    /// Drop a column
    #[arg(long, value_name = "NAME")]
    drop: Option<String>,
    /// Leave out the games that cannot be read, and do not fail
    #[arg(long, conflicts_with_all = ["from", "score", "drop"])]
    skip_bad: bool,
    #[command(flatten)]
    encoding: EncodingOptions,
    #[command(flatten)]
    resources: ResourceOptions,
    #[command(flatten, next_help_heading = "With --score")]
    limits: Limits,
}

#[derive(clap::Args)]
#[group(conflicts_with_all = ["from", "games", "drop"])]
struct Limits {
    /// The plies to search from each leaf, or `all`
    #[arg(long, value_name = "N")]
    depth: Option<DepthSchedule>,
    /// The longest that a leaf takes [default: 1s, if there is no other limit]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time: Option<Duration>,
    /// A solved tree, whose values alpha-beta uses
    #[arg(long, value_name = "DIR")]
    tree: Option<PathBuf>,
    /// How long an outside engine may take beyond its time [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    engine_timeout: Option<Duration>,
}

impl Annotate {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let dir = &self.target.dir;
        if let Some(name) = &self.drop {
            self.target.check_rules()?;
            annotate::drop(dir, name)?;
            return output.print_with(&json!({ "dropped": name }), |_, f| {
                writeln!(f, "Dropped the column {name}")
            });
        }
        let rules = self.target.rules()?;
        if let Some(player) = &self.score {
            return self.score(&rules, player.clone(), output);
        }
        let resources = self.resources.resources();
        let reading = self.encoding.read_options();
        if let Some(file) = &self.from {
            let stored = progress::watch(|control| {
                annotate::from_file(dir, &*rules, file, &reading, &resources, control)
            });
            return output.print_with(&stored.map_err(stopped::start_again)?, write_rows);
        }
        let mut files = GameFiles::new(&self.games);
        files.reading = reading;
        files.skip_bad = self.skip_bad;
        let counted =
            progress::watch(|control| annotate::games(dir, &rules, &files, &resources, control));
        output.print_with(&counted.map_err(stopped::start_again)?, write_games)
    }

    fn score(&self, rules: &Arc<dyn Rules>, player: PlayerSpec, output: &mut Output) -> Result {
        let Limits { depth, time, tree, engine_timeout } = &self.limits;
        let known = tree.as_deref().map(|dir| open_oracle(dir, rules)).transpose()?;
        let mut scoring = Scoring::new(player);
        scoring.search.depth.clone_from(depth);
        scoring.search.time = *time;
        scoring.search.oracle = known.as_ref().map(|tree| tree as &dyn Oracle);
        scoring.engine_timeout = engine_timeout.unwrap_or(scoring.engine_timeout);
        let resources = self.resources.resources();
        match progress::watch(|control| {
            annotate::score(&self.target.dir, rules, &scoring, &resources, control)
        }) {
            Err(Error::Stopped(stop)) => Err(stopped::resume(&stop, Budget::default(), None)),
            scored => output.print_with(&scored?, |scored, f| {
                writeln!(f, "Leaves scored: {}. Every leaf now has a score.", Count(scored.nodes))
            }),
        }
    }
}

fn write_rows(report: &Annotated, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let columns = describe::columns(&report.columns);
    writeln!(
        f,
        "Stored {columns}\nRows: {}. Nodes that they are for: {}.",
        Count(report.rows),
        Count(report.nodes)
    )?;
    if report.missing > 0 {
        let more = if report.missing > report.first_missing.len() as u64 { ", ..." } else { "" };
        writeln!(
            f,
            "Rows that are not in the tree: {} ({}{more})",
            Count(report.missing),
            report.first_missing.join(", ")
        )?;
    }
    if !report.left_out.is_empty() {
        writeln!(
            f,
            "Left out, as they have no numbers or are named like plytree's own: {}",
            report.left_out.join(", ")
        )?;
    }
    Ok(())
}

fn write_games(report: &Annotated, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let [games, plies, nodes] = [report.games, report.plies, report.nodes].map(Count);
    writeln!(f, "Games: {games}. Plies: {plies}. Nodes that they reach: {nodes}.")?;
    describe::skipped(report.skipped, f)
}
