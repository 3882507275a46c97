//! The class `Node`.

use plytree_engine::text::Line;
use plytree_engine::{Key, Outcome};
use plytree_pipeline::query::Answer;
use plytree_pipeline::{self as pipeline, Control};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arguments::{self, Value, read};
use crate::error::{Failure, Result};
use crate::game::Game;
use crate::position::Position;
use crate::report;
use crate::tree::Tree;
use crate::watch::Watcher;

/// A position in a tree. Its attributes are read from the tree when they are asked for.
///
/// In a folded tree, all of it is in the orientation that was asked for. A notebook draws its board.
#[pyclass(module = "plytree", frozen)]
pub(crate) struct Node {
    tree: Tree,
    stored: pipeline::Node,
}

impl Node {
    pub(crate) fn new(tree: &Tree, stored: pipeline::Node) -> Node {
        Node { tree: tree.clone(), stored }
    }

    pub(crate) fn game(&self) -> &Game {
        &self.tree.game
    }

    pub(crate) fn key(&self) -> &Key {
        &self.stored.key
    }

    /// Its id, if it is a node of `tree`.
    pub(crate) fn id_in(&self, tree: &Tree) -> Result<u64> {
        if self.tree.folder == tree.folder {
            Ok(self.stored.id)
        } else {
            Err(Failure::input("it is a node of another tree; `find` it in this one"))
        }
    }

    fn live(&self) -> Position {
        Position { game: self.game().clone(), key: self.key().clone() }
    }

    fn answer(&self) -> Result<Answer> {
        self.game().call(|_| Ok(Answer::for_node(&self.tree.stored, &self.stored)?))
    }

    fn solved(&self) -> Result<Option<plytree_engine::Value>> {
        Ok(self.tree.stored.value(self.stored.id)?)
    }

    /// Its value, as in `, and wins in 7`, or nothing.
    fn verdict(&self) -> Result<String> {
        let Some(value) = self.solved()? else { return Ok(String::new()) };
        let bound = if self.exact() { "" } else { "at most " };
        Ok(match (value.outcome, value.distance) {
            (Outcome::Win, Some(plies @ 1..)) => format!(", and wins in {bound}{plies}"),
            (Outcome::Loss, Some(plies @ 1..)) => format!(", and loses in {bound}{plies}"),
            (Outcome::Draw, _) if self.outcome()?.is_none() => ", and draws".into(),
            _ => String::new(),
        })
    }
}

#[pymethods]
impl Node {
    /// The count of nodes in earlier levels, plus its rank in its own.
    #[getter]
    fn id(&self) -> u64 {
        self.stored.id
    }

    /// Its level: the plies from a root.
    #[getter]
    fn depth(&self) -> u32 {
        self.stored.depth
    }

    /// The text of its position.
    #[getter]
    fn position(&self) -> Result<String> {
        self.game().text(self.key())
    }

    /// The game's name for the side to move.
    #[getter]
    fn to_move(&self) -> String {
        self.live().to_move()
    }

    /// "win", "loss" or "draw" for the side to move, if the game is over.
    #[getter]
    fn outcome(&self) -> Result<Option<&'static str>> {
        self.live().outcome()
    }

    /// Its squares, in rows from the top, as in the column `board`.
    #[getter]
    fn board(&self) -> Result<Vec<Vec<i8>>> {
        self.live().board()
    }

    /// "win", "loss" or "draw" for the side to move with best play, if `Tree.solve` has proved it.
    #[getter]
    fn value(&self) -> Result<Option<&'static str>> {
        Ok(self.solved()?.map(|value| value.outcome.name()))
    }

    /// For a win or a loss, the plies to the end.
    #[getter]
    fn distance(&self) -> Result<Option<u32>> {
        Ok(self.solved()?.and_then(|value| value.distance))
    }

    /// Whether the distance is exact, and not an upper bound.
    #[getter]
    fn exact(&self) -> bool {
        self.tree.stored.is_exact()
    }

    /// The id of its stored parent. A root has none.
    #[getter]
    fn parent(&self) -> Result<Option<u64>> {
        self.game().call(|_| Ok(self.tree.stored.parent(&self.stored)?.map(|parent| parent.id)))
    }

    /// The moves from a root to it.
    #[getter]
    fn line(&self) -> Result<Vec<String>> {
        Ok(self.answer()?.line)
    }

    /// In a folded tree, the image of the root that `line` starts from, if not from the root itself.
    #[getter]
    fn line_from(&self) -> Result<Option<String>> {
        Ok(self.answer()?.line_from)
    }

    /// In a folded tree, the image of the position that `line` leads to, if not to the position itself.
    #[getter]
    fn line_to(&self) -> Result<Option<String>> {
        Ok(self.answer()?.line_to)
    }

    /// Its legal moves, each with what the tree knows of the position after it.
    #[getter]
    fn moves<'py>(&self, py: Python<'py>) -> Result<Vec<Value<'py>>> {
        report::moves(py, &self.answer()?.moves)
    }

    /// The moves that keep its solved value, or if it has none, its `minimax` value.
    #[getter]
    fn best(&self) -> Result<Vec<String>> {
        Ok(self.answer()?.best)
    }

    /// Its value in each of the tree's columns.
    #[getter]
    fn columns<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        report::cells(py, &self.answer()?.columns)
    }

    /// The ids of all nodes with an edge to it. This expands whole levels, so it may take long.
    #[pyo3(signature = (*, threads=None, progress=None))]
    fn parents(
        &self,
        py: Python,
        threads: Option<&Value>,
        progress: Option<&Value>,
    ) -> Result<Vec<u64>> {
        let threads = self.game().threads(read("threads", threads, arguments::threads)?);
        let search =
            |control: Control| Ok(self.tree.stored.parents(&self.stored, threads, control)?);
        Watcher::new(py, progress)?.run(py, self.game(), search)
    }

    /// The node after a move or a line of moves, or None if the tree lacks it.
    fn play(&self, line: &Value) -> Result<Option<Node>> {
        let line = arguments::line(line)?;
        let found = self.game().call(|rules| {
            let line = Line::play(rules, self.key().clone(), &line)?;
            Ok(self.tree.stored.find_after(self.stored.depth + line.plies, &line.end)?)
        })?;
        Ok(found.map(|node| Node::new(&self.tree, node)))
    }

    fn __eq__(&self, other: &Node) -> bool {
        self.tree.folder == other.tree.folder && self.stored == other.stored
    }

    fn __hash__(&self) -> u64 {
        self.stored.id
    }

    fn __repr__(&self) -> Result<String> {
        let pipeline::Node { id, depth, .. } = self.stored;
        Ok(format!(
            "<plytree.Node {id} at depth {depth}, {:?}: {}{}>",
            self.position()?,
            self.live().state()?,
            self.verdict()?
        ))
    }

    fn _repr_svg_(&self) -> Result<String> {
        let live = self.live();
        live.draw(&format!("Node {}: {}{}", self.stored.id, live.state()?, self.verdict()?))
    }
}
