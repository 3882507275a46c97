//! All that the page shows of a position.

use std::collections::BTreeMap;

use plytree_engine::{Diagram, Key, Record, Rules, Side};
use plytree_pipeline::query::{Answer, NodeAnswer, Origin};
use plytree_pipeline::{self as pipeline, Cell, Node, Tree};
use serde::Serialize;

use super::picture::picture;
use crate::failure::{Failure, Result};

type Columns = BTreeMap<String, Option<Cell>>;

#[derive(Serialize)]
pub(super) struct View {
    game: String,
    sides: [&'static str; 2],
    /// The side that moves in the game's usual start.
    first: u8,
    /// `exact`, `sampled` or `partial`, if there is a tree of this game.
    coverage: Option<&'static str>,
    start: String,
    line: Vec<Ply>,
    /// For each ply of the line, whether the tree has the position after it.
    in_tree: Vec<bool>,
    ply: usize,
    position: String,
    to_move: u8,
    ending: Option<String>,
    diagram: serde_json::Value,
    node: Option<NodeAnswer>,
    columns: Columns,
    moves: Vec<Move>,
    /// The node and the moves of the position before.
    before: Option<NodeAnswer>,
    siblings: Vec<Move>,
}

#[derive(Serialize)]
struct Ply {
    #[serde(rename = "move")]
    text: String,
    label: String,
    side: u8,
}

/// A legal move. Its path and captures are places among the diagram's cells.
#[derive(Serialize)]
struct Move {
    #[serde(flatten)]
    ply: Ply,
    path: Vec<usize>,
    /// Every path that it may take, the one above too.
    paths: Vec<Vec<usize>>,
    captures: Vec<usize>,
    choice: Option<u8>,
    /// Whose turn it is after the move. The node's value is for that side.
    to_move: u8,
    node: Option<NodeAnswer>,
    /// These two are given for the position's own moves, and not for their siblings.
    columns: Columns,
    best: bool,
}

impl Ply {
    fn new(rules: &dyn Rules, key: &[u64], text: &str) -> Result<Ply> {
        Ok(Ply {
            text: text.into(),
            label: rules.san(key, text)?.unwrap_or_else(|| text.into()),
            side: rules.to_move(key) as u8,
        })
    }
}

impl View {
    /// The position after `ply` of the moves of `record`, or after all.
    pub(super) fn new(mut record: Record, ply: Option<usize>, tree: Option<&Tree>) -> Result<View> {
        let rules = &*record.rules().clone();
        let played = record.history().iter().zip(record.moves());
        let line: Vec<_> =
            played.map(|(key, text)| Ply::new(rules, key, text)).collect::<Result<_>>()?;
        let ply = ply.unwrap_or(line.len());
        if ply > line.len() {
            let plies = line.len();
            return Err(Failure::input(format!("the line has {plies} plies, and not {ply}")));
        }
        let origin = tree.map(|tree| Origin::new(tree, &record.positions()[0])).transpose()?;
        let find = |(ply, key): (u32, &Key)| origin.map_or(Ok(None), |at| at.find_after(ply, key));
        let nodes =
            (0..).zip(record.positions()).map(find).collect::<pipeline::Result<Vec<_>>>()?;
        let in_tree = origin.iter().flat_map(|_| nodes[1..].iter().map(Option::is_some)).collect();
        while record.moves().len() > ply {
            record.undo();
        }

        let start = &record.positions()[0];
        let key = record.position();
        let diagram = rules.diagram(key);
        let game = GameInTree { record: &record, diagram: &diagram, tree, origin };
        let mut view = View {
            game: rules.name(),
            sides: Side::BOTH.map(|side| rules.side_name(side)),
            first: rules.to_move(&rules.start()) as u8,
            coverage: tree.map(|tree| match (tree.is_partial(), tree.is_sampled()) {
                (true, _) => "partial",
                (_, true) => "sampled",
                _ => "exact",
            }),
            start: rules.position_text(start),
            line,
            in_tree,
            ply,
            position: rules.position_text(key),
            to_move: rules.to_move(key) as u8,
            ending: record.ending()?.map(|ending| ending.text),
            diagram: picture(&diagram),
            node: game.describe(nodes[ply].as_ref())?,
            columns: Columns::new(),
            moves: game.moves_at(ply)?,
            before: None,
            siblings: Vec::new(),
        };
        if let Some(tree) = tree {
            let answer = match &nodes[ply] {
                Some(node) => Answer::for_node(tree, node)?,
                None => Answer::for_position(tree, key)?,
            };
            view.columns = answer.columns;
            for (mv, known) in view.moves.iter_mut().zip(answer.moves) {
                mv.best = answer.best.contains(&known.text);
                mv.columns = known.columns;
            }
        }
        if let Some(before) = ply.checked_sub(1) {
            view.before = game.describe(nodes[before].as_ref())?;
            view.siblings = game.moves_at(before)?;
        }
        Ok(view)
    }
}

/// A game, and where it begins in the tree if there is one.
struct GameInTree<'a> {
    record: &'a Record,
    diagram: &'a Diagram,
    tree: Option<&'a Tree>,
    origin: Option<Origin<'a>>,
}

impl GameInTree<'_> {
    /// The node of `key`, which lies `ply` moves after the game's start.
    fn node(&self, ply: usize, key: &[u64]) -> Result<Option<NodeAnswer>> {
        let Some(origin) = self.origin else { return Ok(None) };
        self.describe(origin.find_after(ply as u32, key)?.as_ref())
    }

    fn describe(&self, node: Option<&Node>) -> Result<Option<NodeAnswer>> {
        Ok(self.tree.zip(node).map(|(tree, node)| NodeAnswer::new(tree, node)).transpose()?)
    }

    /// The legal moves after `ply` moves of the game.
    fn moves_at(&self, ply: usize) -> Result<Vec<Move>> {
        let rules = &**self.record.rules();
        let key = &self.record.positions()[ply];
        let mut routes = Vec::new();
        rules.each_move(key, &mut |mv| routes.push((mv.route(), mv.paths())))?;
        let cells = |squares: &[u8]| -> Vec<usize> {
            squares.iter().map(|&square| self.diagram.cell_of(square.into())).collect()
        };
        let mut moves = Vec::new();
        for mv in rules.moves(key)? {
            let (route, paths) = routes.get(mv.place).cloned().unwrap_or_default();
            moves.push(Move {
                ply: Ply::new(rules, key, &mv.text)?,
                path: cells(route.path()),
                paths: paths.iter().map(|path| cells(path)).collect(),
                columns: Columns::new(),
                best: false,
                captures: cells(route.captures()),
                choice: route.promotion(),
                to_move: rules.to_move(&mv.key) as u8,
                node: self.node(ply + 1, &mv.key)?,
            });
        }
        Ok(moves)
    }
}
