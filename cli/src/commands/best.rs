//! `best`: chooses a move by a search.

use std::fmt;

use plytree_engine::search::{Answer, RootMove, WIN};
use plytree_engine::{Outcome, Rules};
use plytree_pipeline::Tree;
use plytree_pipeline::report::ValueReport;
use serde::Serialize;

use crate::describe::{self, VALUE_CAVEAT};
use crate::failure::{Failure, Result};
use crate::options::{GameOptions, PositionOptions};
use crate::output::{Align, Output, table};
use crate::search_options::{Method, SearchOptions};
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
        let rules = match &self.options.tree {
            Some(dir) if !self.game.is_given() => Tree::built_in_rules(dir)?,
            _ => self.game.rules()?,
        };
        let record = self.start.record(&rules)?;
        if let Some(moves) = self.mate {
            return super::mate::run(&record, moves, self.options.time, output);
        }
        let method = self.method()?;
        let tree = self.options.open_tree(&rules)?;
        let settings = self.options.settings(tree.as_ref())?;
        let mut search = settings.search(method.into(), &record);
        // The position is judged by itself, as a tree would have it.
        search.history = &[];
        search.unpruned_plies = self.unpruned.unwrap_or(0);
        search.cancel = Some(process::cancel_on_signals());
        let answer = progress::wait("searching", || rules.search(record.position(), &search))?;
        output.print(&Report::new(&*rules, record.position(), answer)?)
    }

    /// The method that the flags name or imply, if their limits suit it.
    fn method(&self) -> Result<Method> {
        let SearchOptions { depth, iterations, .. } = &self.options;
        let implied = if iterations.is_some() { Method::Mcts } else { Method::Alphabeta };
        match self.search.unwrap_or(implied) {
            Method::Mcts if depth.is_none() => Ok(Method::Mcts),
            Method::Alphabeta if iterations.is_none() => Ok(Method::Alphabeta),
            _ => Err(Failure::input("--depth is a limit of alphabeta, and --iterations of mcts")),
        }
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(rename = "move")]
    best: Option<String>,
    line: Vec<String>,
    nodes: u64,
    #[serde(flatten)]
    value: ValueReport,
    score: Option<i32>,
    depth: Option<u32>,
    book: bool,
    moves: Vec<Move>,
}

#[derive(Serialize)]
struct Move {
    #[serde(rename = "move")]
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    san: Option<String>,
    score: Option<i32>,
    draw: bool,
    visits: u64,
    result: Option<f64>,
}

impl Report {
    fn new(rules: &dyn Rules, key: &[u64], answer: Answer) -> Result<Report> {
        let mut moves = Vec::new();
        for RootMove { text, score, is_draw: draw, visits, result, .. } in answer.moves {
            moves.push(Move { san: rules.san(key, &text)?, text, score, draw, visits, result });
        }
        Ok(Report {
            best: answer.line.first().cloned(),
            line: answer.line,
            nodes: answer.nodes,
            value: ValueReport::new(answer.value, answer.exact),
            score: answer.score,
            depth: answer.depth,
            book: answer.is_from_book,
            moves,
        })
    }
}

fn score_text(score: i32, is_draw: bool) -> String {
    match WIN - score.saturating_abs() {
        _ if is_draw => "draw".into(),
        plies if (1..WIN / 2).contains(&plies) => {
            format!("{} in {plies}", if score > 0 { "win" } else { "loss" })
        }
        // A book does not count the plies to the end.
        0 => if score > 0 { "win" } else { "loss" }.into(),
        _ => format!("{score:+}"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(best) = self.moves.iter().find(|mv| Some(&mv.text) == self.best.as_ref()) else {
            return writeln!(
                f,
                "The game is over: a {} for the side to move",
                describe::value(self.value)
            );
        };
        let name = |mv: &Move| describe::move_label(&mv.text, mv.san.as_deref());
        writeln!(f, "Best move: {}\nLine: {}", name(best), self.line.join(" "))?;
        let is_from_playouts = self.score.is_none();
        match (self.depth, self.score) {
            (Some(depth), Some(score)) => writeln!(
                f,
                "Score {}, at depth {depth}, from {} nodes",
                score_text(score, self.value.value == Some(Outcome::Draw.name())),
                Count(self.nodes)
            )?,
            (_, Some(score)) if self.book => {
                writeln!(f, "Score {}, from the book", score_text(score, false))?
            }
            (_, Some(_)) => writeln!(f, "From the tree")?,
            _ => writeln!(f, "From {} playouts", Count(self.nodes))?,
        }
        if self.value.value.is_some() {
            writeln!(f, "Proved: {}. {VALUE_CAVEAT}", describe::value(self.value))?;
        }
        let mut moves = Vec::from_iter(&self.moves);
        moves.sort_by_key(|mv| std::cmp::Reverse((mv.visits, mv.score)));
        if is_from_playouts {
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
        } else if self.book || moves.iter().all(|mv| mv.score.is_some()) {
            moves.retain(|mv| mv.score.is_some());
            let score = |mv: &Move| mv.score.map(|score| score_text(score, mv.draw));
            let rows = moves.iter().map(|mv| [name(mv), score(mv).unwrap_or_default()]);
            write!(f, "\n{}", table([("move", Align::Left), ("score", Align::Right)], rows))?;
        }
        Ok(())
    }
}
