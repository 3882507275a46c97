use std::fmt;
use std::path::PathBuf;

use clap::ArgGroup;
use plytree_engine::Key;
use plytree_pipeline::{Node, Tree};
use serde::Serialize;

use super::moves::{Board, label};
use super::query_file;
use super::solve::Proof;
use crate::failure::Result;
use crate::options::{PositionOptions, TreeOptions};
use crate::output::{Align, Output, SAMPLED, table};
use crate::units::Count;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("by_text").args(["position", "line"]).multiple(true))]
pub(crate) struct Query {
    #[command(flatten)]
    tree: TreeOptions,
    #[command(flatten)]
    start: PositionOptions,
    /// A node's id
    #[arg(long, value_name = "N", conflicts_with = "by_text")]
    id: Option<Count>,
    /// A file of positions, one to a line, or of PDN games; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["by_text", "id"])]
    file: Option<PathBuf>,
}

impl Query {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let tree = self.tree.open()?;
        if let Some(path) = &self.file {
            return query_file::run(&tree, path, output);
        }
        let (key, node) = match self.id {
            Some(Count(id)) => tree.node(id)?.map(|node| (node.key.clone(), node)).unzip(),
            None => self.follow(&tree).map(|(key, node)| (Some(key), node))?,
        };
        output.print(&Answer::new(&tree, key.as_deref(), node.as_ref())?)
    }

    /// Plays the line from the position, or from the tree's root.
    fn follow(&self, tree: &Tree) -> Result<(Key, Option<Node>)> {
        let rules = &**tree.rules();
        let start = match self.start.start(rules)? {
            Some(key) => key,
            None => tree.node(0)?.map_or_else(|| rules.start(), |root| root.key),
        };
        let first = tree.find(&start)?;
        let (key, plies) = self.start.play(rules, start)?;
        let node = find_from(tree, first.as_ref(), plies, &key)?;
        Ok((key, node))
    }
}

/// The node of `key`, which lies `plies` after a position whose node is `from`.
pub(crate) fn find_from(
    tree: &Tree,
    from: Option<&Node>,
    plies: u32,
    key: &[u64],
) -> Result<Option<Node>> {
    Ok(from.map_or_else(|| tree.find(key), |from| tree.find_after(from.depth + plies, key))?)
}

#[derive(Serialize)]
pub(super) struct Answer {
    found: bool,
    id: Option<u64>,
    depth: Option<u32>,
    #[serde(flatten)]
    board: Shown,
    parent: Option<u64>,
    line: Vec<String>,
    moves: Vec<Move>,
    #[serde(flatten)]
    proof: Proof,
    #[serde(skip)]
    is_solved: bool,
    sampled: bool,
}

/// An id that no node has names no position either.
#[derive(Serialize)]
#[serde(untagged)]
enum Shown {
    Board(Board),
    Nothing { position: (), outcome: () },
}

#[derive(Serialize)]
struct Move {
    #[serde(rename = "move")]
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    san: Option<String>,
    position: String,
    id: Option<u64>,
    /// For the side to move after it.
    #[serde(flatten)]
    proof: Option<Proof>,
}

impl Answer {
    pub(super) fn new(tree: &Tree, key: Option<&[u64]>, node: Option<&Node>) -> Result<Answer> {
        let rules = &**tree.rules();
        let proof = |id: Option<u64>| -> Result<_> {
            Ok(id
                .map(|id| tree.value(id))
                .transpose()?
                .map_or_else(Proof::default, |value| Proof::new(value, tree.is_exact())))
        };
        let mut answer = Answer {
            found: node.is_some(),
            id: node.map(|node| node.id),
            depth: node.map(|node| node.depth),
            board: Shown::Nothing { position: (), outcome: () },
            parent: None,
            line: Vec::new(),
            moves: Vec::new(),
            proof: proof(node.map(|node| node.id))?,
            is_solved: tree.is_solved(),
            sampled: tree.is_sampled(),
        };
        if let Some(node) = node {
            answer.parent = tree.parent(node)?.map(|parent| parent.id);
            answer.line = tree.line(node)?.1.into_iter().map(|edge| edge.successor.text).collect();
        }
        if let Some(key) = key {
            answer.board = Shown::Board(Board::new(rules, key)?);
            for mv in rules.moves(key)? {
                let id = find_from(tree, node, 1, &mv.key)?.map(|child| child.id);
                answer.moves.push(Move {
                    san: rules.san(key, &mv.text)?,
                    position: rules.position_text(&mv.key),
                    text: mv.text,
                    id,
                    proof: Some(proof(id)?).filter(|_| answer.is_solved),
                });
            }
        }
        Ok(answer)
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.board {
            Shown::Board(board) => self.describe(board, f)?,
            Shown::Nothing { .. } => writeln!(f, "No node has this id.")?,
        }
        if self.sampled { writeln!(f, "\n{SAMPLED}") } else { Ok(()) }
    }
}

impl Answer {
    /// The answer in one line.
    pub(super) fn summary(&self) -> String {
        let position = if let Shown::Board(board) = &self.board { &board.position } else { "" };
        match self.id.zip(self.depth) {
            Some((id, depth)) if self.is_solved => {
                format!("{position} is node {id}, at depth {depth}: {}", self.proof)
            }
            Some((id, depth)) => format!("{position} is node {id}, at depth {depth}"),
            None => format!("{position} is not in the tree"),
        }
    }

    fn describe(&self, board: &Board, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{board}")?;
        match (self.id.zip(self.depth), self.parent) {
            (Some((id, depth)), Some(parent)) => {
                writeln!(f, "Node {id}, at depth {depth}, under node {parent}")?;
                writeln!(f, "Line: {}", self.line.join(" "))?;
            }
            (Some((id, _)), None) => writeln!(f, "Node {id}, a root")?,
            (None, _) => writeln!(f, "Not in the tree")?,
        }
        if self.is_solved && self.found {
            writeln!(f, "For the side to move: {}\n{}", self.proof, Proof::CAVEAT)?;
        }
        if !self.moves.is_empty() {
            let id = |mv: &Move| mv.id.map_or("-".into(), |id| id.to_string());
            let proof = |mv: &Move| mv.proof.map(|proof| proof.to_string()).unwrap_or_default();
            let rows = self.moves.iter().map(|mv| {
                [label(&mv.text, mv.san.as_deref()), id(mv), mv.position.clone(), proof(mv)]
            });
            let value = if self.is_solved { "for the side to move there" } else { "" };
            let columns = [
                ("move", Align::Left),
                ("node", Align::Right),
                ("position", Align::Left),
                (value, Align::Left),
            ];
            write!(f, "\n{}", table(columns, rows))?;
        }
        Ok(())
    }
}
