//! `query`: all that a stored tree knows of one position.

use std::fmt;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::ArgGroup;
use plytree_engine::text::Line;
use plytree_pipeline::Tree;
use plytree_pipeline::job_file::parse_count;
use plytree_pipeline::query::{Answer, MoveAnswer, start_of_line};

use super::query_file;
use crate::describe::{self, SAMPLED, VALUE_CAVEAT};
use crate::failure::Result;
use crate::options::{EncodingOptions, PositionOptions, TreeOptions};
use crate::output::{Align, Output, table};
use crate::units::Count;
use crate::{progress, stopped};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("by_text").args(["position", "line"]).multiple(true))]
pub(crate) struct Query {
    #[command(flatten)]
    tree: TreeOptions,
    #[command(flatten)]
    start: PositionOptions,
    /// A node's id
    #[arg(long, value_name = "N", conflicts_with = "by_text", value_parser = parse_count)]
    id: Option<u64>,
    /// A file of positions or of games; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["by_text", "id"])]
    file: Option<PathBuf>,
    #[command(flatten)]
    encoding: EncodingOptions,
    /// List every node with a move to it, which takes a pass over whole levels
    #[arg(long, conflicts_with = "file")]
    parents: bool,
}

impl Query {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let tree = self.tree.open()?;
        if let Some(path) = &self.file {
            let options = self.encoding.read_options();
            return progress::reading(&options.progress, true, || {
                query_file::run(&tree, path, &options, output)
            });
        }
        let mut answer = match self.id {
            Some(id) => Answer::for_id(&tree, id)?,
            None => Answer::after_line(&tree, &self.line(&tree)?)?,
        };
        if self.parents {
            progress::watch(|control| answer.add_parents(&tree, control))
                .map_err(stopped::start_again)?;
        }
        let board = answer.key.as_ref().map(|key| describe::board(&**tree.rules(), key));
        let board = board.transpose()?;
        output.print_with(&answer, |answer, f| write_text(answer, board.as_deref(), f))
    }

    /// The line of `--line`, from `--position` or else from a root of the tree.
    fn line(&self, tree: &Tree) -> Result<Line> {
        let rules = &**tree.rules();
        let moves = self.start.moves();
        if let Some(start) = self.start.start(rules)? {
            return Ok(Line::play(rules, start, moves)?);
        }
        let start = start_of_line(tree, moves)?;
        if let Some(roots) = tree.level(0).filter(|roots| roots.end > 1 && !moves.is_empty()) {
            let name = if start == rules.start() { "the usual position" } else { "node 0" };
            // The answer matters more than the note.
            let _ = writeln!(
                io::stderr(),
                "plytree: the tree has {} roots, and the line starts from {name}, {}; --position chooses another",
                Count(roots.end),
                rules.position_text(&start)
            );
        }
        Ok(Line::play(rules, start, moves)?)
    }
}

fn write_text(answer: &Answer, board: Option<&str>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match board {
        Some(board) => writeln!(f, "{board}").and_then(|()| write_node(answer, f))?,
        None => writeln!(f, "No node has this id.")?,
    }
    if !answer.moves.is_empty() {
        write!(f, "\n{}", moves_table(answer))?;
    }
    if answer.sampled { writeln!(f, "\n{SAMPLED}") } else { Ok(()) }
}

fn write_node(answer: &Answer, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let (Some(id), Some(depth)) = (answer.id, answer.depth) else {
        return writeln!(f, "Not in the tree");
    };
    match answer.parent {
        Some(parent) => {
            writeln!(f, "Node {id}, at depth {depth}, under node {parent}")?;
            writeln!(f, "Line: {}", answer.line.join(" "))?;
        }
        None => writeln!(f, "Node {id}, a root")?,
    }
    if let Some(start) = &answer.line_from {
        writeln!(f, "The line starts from an image of the root: {start}")?;
    }
    if let Some(end) = &answer.line_to {
        writeln!(f, "The line leads to an image of this position: {end}")?;
    }
    if let Some(parents) = &answer.parents {
        let ids = Vec::from_iter(parents.iter().map(u64::to_string));
        writeln!(f, "Parents: {}", if ids.is_empty() { "none".into() } else { ids.join(" ") })?;
    }
    if answer.solved {
        writeln!(f, "For the side to move: {}\n{VALUE_CAVEAT}", describe::value(answer.value))?;
    }
    for (name, cell) in &answer.columns {
        cell.map_or(Ok(()), |cell| writeln!(f, "{name}: {cell}"))?;
    }
    if !answer.best.is_empty() {
        writeln!(f, "Best: {}", answer.best.join(" "))?;
    }
    Ok(())
}

fn moves_table(answer: &Answer) -> String {
    let row = |mv: &MoveAnswer| {
        let mark = if answer.best.contains(&mv.text) { " *" } else { "" };
        let mut row = vec![
            describe::move_label(&mv.text, mv.san.as_deref()) + mark,
            mv.id.map_or("-".into(), |id| id.to_string()),
        ];
        row.extend(
            mv.columns.values().map(|cell| cell.map_or("-".into(), |cell| cell.to_string())),
        );
        row.extend([mv.position.clone(), mv.value.map(describe::value).unwrap_or_default()]);
        row
    };
    let mut columns = vec![("move", Align::Left), ("node", Align::Right)];
    columns.extend(answer.columns.keys().map(|name| (name.as_str(), Align::Right)));
    columns.extend([
        ("position", Align::Left),
        (if answer.solved { "for the side to move there" } else { "" }, Align::Left),
    ]);
    let mut text = table(columns, answer.moves.iter().map(row));
    if answer.columns.contains_key("score") || answer.columns.contains_key("minimax") {
        text += "A move's scores are for the side to move after it.\n";
    }
    text
}
