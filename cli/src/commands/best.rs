use std::fmt;

use plytree_engine::search::{Answer, WIN};
use plytree_pipeline::Tree;
use serde::Serialize;

use super::moves::label;
use super::solve::Proof;
use crate::failure::{Failure, Result};
use crate::options::{GameOptions, PositionOptions};
use crate::output::{Align, Output, table};
use crate::thinker::{Method, SearchOptions, Thinker};
use crate::units::Count;
use crate::{process, progress};

#[derive(clap::Args)]
pub(crate) struct Best {
    #[command(flatten)]
    game: GameOptions,
    #[command(flatten)]
    start: PositionOptions,
    /// How the move is chosen [default: alphabeta, or with --iterations, mcts]
    #[arg(long, value_name = "METHOD", ignore_case = true)]
    search: Option<Method>,
    /// Prune nothing in the first N plies, which gives every move its exact score
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1")]
    unpruned: Option<u32>,
    /// In chess, prove the shortest mate within N moves, or that there is none
    #[arg(long, value_name = "N", conflicts_with_all = ["search", "unpruned", "depth", "iterations", "tree"])]
    mate: Option<u32>,
    #[command(flatten)]
    options: SearchOptions,
}

impl Best {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let rules = match (&self.game, &self.options.tree) {
            (GameOptions { game: None, rules: None }, Some(dir)) => Tree::built_in_rules(dir)?,
            (game, _) => game.rules()?,
        };
        let (record, options) = (self.start.record(&rules)?, &self.options);
        if let Some(moves) = self.mate {
            return super::mate::run(&record, moves, options.time, output);
        }
        let method = self.search.unwrap_or(if options.iterations.is_some() {
            Method::Mcts
        } else {
            Method::Alphabeta
        });
        if method == Method::Mcts && options.depth.is_some()
            || method == Method::Alphabeta && options.iterations.is_some()
        {
            return Err(Failure::input(
                "--depth is a limit of alphabeta, and --iterations of mcts",
            ));
        }
        let thinker = Thinker::new(self.options, &rules)?;
        let mut search = thinker.search(method, &record);
        // The position is judged by itself, as a tree would have it.
        (search.history, search.unpruned_plies) = (&[], self.unpruned.unwrap_or(0));
        search.cancel = Some(process::cancel_on_signals());
        let Answer { line, nodes, depth, score, value, exact, moves, .. } =
            progress::wait("searching", || rules.search(record.position(), &search))?;

        let moves = moves.into_iter().map(|mv| {
            let san = rules.san(record.position(), &mv.text)?;
            Ok(Move { san, text: mv.text, score: mv.score, visits: mv.visits, result: mv.result })
        });
        let (best, proof) = (line.first().cloned(), Proof::new(value, exact));
        output.print(&Report {
            best,
            line,
            nodes,
            proof,
            score,
            depth,
            moves: moves.collect::<Result<_>>()?,
        })
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(rename = "move")]
    best: Option<String>,
    line: Vec<String>,
    nodes: u64,
    #[serde(flatten)]
    proof: Proof,
    score: Option<i32>,
    depth: Option<u32>,
    moves: Vec<Move>,
}

#[derive(Serialize)]
struct Move {
    #[serde(rename = "move")]
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    san: Option<String>,
    score: Option<i32>,
    visits: u64,
    result: Option<f64>,
}

fn score_text(score: i32) -> String {
    match WIN - score.abs() {
        plies if plies < WIN / 2 => {
            format!("{} in {plies}", if score > 0 { "win" } else { "loss" })
        }
        _ => format!("{score:+}"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(best) = self.moves.iter().find(|mv| Some(&mv.text) == self.best.as_ref()) else {
            return writeln!(f, "The game is over: a {} for the side to move", self.proof);
        };
        let name = |mv: &Move| label(&mv.text, mv.san.as_deref());
        writeln!(f, "Best move: {}\nLine: {}", name(best), self.line.join(" "))?;
        let is_sampled = self.score.is_none();
        match (self.depth, self.score) {
            (Some(depth), Some(score)) => writeln!(
                f,
                "Score {}, at depth {depth}, from {} nodes",
                score_text(score),
                Count(self.nodes)
            )?,
            (_, Some(_)) => writeln!(f, "From the tree")?,
            _ => writeln!(f, "From {} playouts", Count(self.nodes))?,
        }
        if self.proof.value.is_some() {
            writeln!(f, "Proved: {}. {}", self.proof, Proof::CAVEAT)?;
        }
        let mut moves = Vec::from_iter(&self.moves);
        moves.sort_by_key(|mv| std::cmp::Reverse((mv.visits, mv.score)));
        if is_sampled {
            let result = |mv: &Move| mv.result.map_or("-".into(), |result| format!("{result:.3}"));
            let rows = moves.iter().map(|mv| [name(mv), Count(mv.visits).to_string(), result(mv)]);
            write!(
                f,
                "\n{}",
                table(
                    [("move", Align::Left), ("visits", Align::Right), ("result", Align::Right)],
                    rows
                )
            )?;
        } else if moves.iter().all(|mv| mv.score.is_some()) {
            let rows =
                moves.iter().map(|mv| [name(mv), mv.score.map(score_text).unwrap_or_default()]);
            write!(f, "\n{}", table([("move", Align::Left), ("score", Align::Right)], rows))?;
        }
        Ok(())
    }
}
