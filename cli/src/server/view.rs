//! All that the page shows of a position.

use plytree_engine::{Diagram, Record, Rules, Side};
use plytree_pipeline::Tree;
use plytree_pipeline::query::{NodeAnswer, Origin};
use serde::Serialize;

use super::picture::picture;
use crate::failure::{Failure, Result};

#[derive(Serialize)]
pub(super) struct View {
    game: String,
    sides: [&'static str; 2],
    start: String,
    line: Vec<Ply>,
    ply: usize,
    position: String,
    to_move: u8,
    ending: Option<String>,
    diagram: serde_json::Value,
    node: Option<NodeAnswer>,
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
    captures: Vec<usize>,
    choice: Option<u8>,
    /// Whose turn it is after the move. The node's value is for that side.
    to_move: u8,
    node: Option<NodeAnswer>,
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
        while record.moves().len() > ply {
            record.undo();
        }

        let start = &record.positions()[0];
        let key = record.position();
        let origin = tree.map(|tree| Origin::new(tree, start)).transpose()?;
        let diagram = rules.diagram(key);
        let game = GameInTree { record: &record, diagram: &diagram, tree, origin };
        let mut view = View {
            game: rules.name(),
            sides: Side::BOTH.map(|side| rules.side_name(side)),
            start: rules.position_text(start),
            line,
            ply,
            position: rules.position_text(key),
            to_move: rules.to_move(key) as u8,
            ending: record.ending()?.map(|ending| ending.text),
            diagram: picture(&diagram),
            node: game.node(ply, key)?,
            moves: game.moves_at(ply)?,
            before: None,
            siblings: Vec::new(),
        };
        if let Some(before) = record.history().last() {
            view.before = game.node(ply - 1, before)?;
            view.siblings = game.moves_at(ply - 1)?;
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
        let Some((tree, origin)) = self.tree.zip(self.origin) else { return Ok(None) };
        let node = origin.find_after(ply as u32, key)?;
        Ok(node.map(|node| NodeAnswer::new(tree, &node)).transpose()?)
    }

    /// The legal moves after `ply` moves of the game.
    fn moves_at(&self, ply: usize) -> Result<Vec<Move>> {
        let rules = &**self.record.rules();
        let key = &self.record.positions()[ply];
        let mut routes = Vec::new();
        rules.each_move(key, &mut |mv| routes.push(mv.route()))?;
        let cells = |squares: &[u8]| {
            squares.iter().map(|&square| self.diagram.cell_of(square.into())).collect()
        };
        let mut moves = Vec::new();
        for mv in rules.moves(key)? {
            let route = routes.get(mv.place).cloned().unwrap_or_default();
            moves.push(Move {
                ply: Ply::new(rules, key, &mv.text)?,
                path: cells(route.path()),
                captures: cells(route.captures()),
                choice: route.promotion(),
                to_move: rules.to_move(&mv.key) as u8,
                node: self.node(ply + 1, &mv.key)?,
            });
        }
        Ok(moves)
    }
}
