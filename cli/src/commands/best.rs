//! `best`: chooses a move by a search.

use std::fmt;

use plytree_engine::Outcome;
use plytree_engine::search::WIN;
use plytree_pipeline::report::{BestReport, MoveReport};

use crate::describe::{self, VALUE_CAVEAT};
use crate::failure::Result;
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
        let rules = self.options.rules(&self.game)?;
        let record = self.start.record(&rules)?;
        if let Some(moves) = self.mate {
            return super::mate::run(&record, moves, self.options.time, output);
        }
        let tree = self.options.open_tree(&rules)?;
        let settings = self.options.settings(tree.as_ref())?;
        let algorithm = settings.algorithm(self.search.map(Into::into))?;
        let mut search = settings.search(algorithm, &record);
        // The position is judged by itself, as a tree would have it.
        search.history = &[];
        search.unpruned_plies = self.unpruned.unwrap_or(0);
        search.cancel = Some(process::cancel_on_signals());
        let answer = progress::wait("searching", || rules.search(record.position(), &search))?;
        let report = BestReport::new(&*rules, record.position(), answer)?;
        output.print_with(&report, write_text)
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

fn write_text(report: &BestReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Some(best) = report.moves.iter().find(|mv| Some(&mv.text) == report.best.as_ref()) else {
        return writeln!(
            f,
            "The game is over: a {} for the side to move",
            describe::value(report.value)
        );
    };
    let name = |mv: &MoveReport| describe::move_label(&mv.text, mv.san.as_deref());
    writeln!(f, "Best move: {}\nLine: {}", name(best), report.line.join(" "))?;
    let is_from_playouts = report.score.is_none();
    match (report.depth, report.score) {
        (Some(depth), Some(score)) => writeln!(
            f,
            "Score {}, at depth {depth}, from {} nodes",
            score_text(score, report.value.value == Some(Outcome::Draw.name())),
            Count(report.nodes)
        )?,
        (_, Some(score)) if report.book => {
            writeln!(f, "Score {}, from the book", score_text(score, false))?
        }
        (_, Some(_)) => writeln!(f, "From the tree")?,
        _ => writeln!(f, "From {} playouts", Count(report.nodes))?,
    }
    if report.value.value.is_some() {
        writeln!(f, "Proved: {}. {VALUE_CAVEAT}", describe::value(report.value))?;
    }
    let mut moves = Vec::from_iter(&report.moves);
    moves.sort_by_key(|mv| std::cmp::Reverse((mv.visits, mv.score)));
    if is_from_playouts {
        let result =
            |mv: &MoveReport| mv.result.map_or("-".into(), |result| format!("{result:.3}"));
        let rows = moves.iter().map(|mv| [name(mv), Count(mv.visits).to_string(), result(mv)]);
        write!(
            f,
            "\n{}",
            table(
                [("move", Align::Left), ("visits", Align::Right), ("result", Align::Right)],
                rows
            )
        )?;
    } else if report.book || moves.iter().all(|mv| mv.score.is_some()) {
        moves.retain(|mv| mv.score.is_some());
        let score = |mv: &MoveReport| mv.score.map(|score| score_text(score, mv.draw));
        let rows = moves.iter().map(|mv| [name(mv), score(mv).unwrap_or_default()]);
        write!(f, "\n{}", table([("move", Align::Left), ("score", Align::Right)], rows))?;
    }
    Ok(())
}
