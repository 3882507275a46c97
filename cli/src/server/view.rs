//! All that the page shows of a position.

use plytree_engine::{Record, Rules, Side};
use plytree_pipeline::{Node, Tree};
use serde::Serialize;

use super::picture::picture;
use crate::commands::{Proof, find_from};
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
    node: Option<Stored>,
    moves: Vec<Move>,
    /// The node and the moves of the position before.
    before: Option<Stored>,
    siblings: Vec<Move>,
}

#[derive(Serialize)]
struct Ply {
    #[serde(rename = "move")]
    text: String,
    label: String,
    side: u8,
}

#[derive(Serialize)]
struct Stored {
    id: u64,
    depth: u32,
    parent: Option<u64>,
    #[serde(flatten)]
    proof: Proof,
}

/// Its path and captures are places among the diagram's cells.
#[derive(Serialize)]
struct Move {
    #[serde(flatten)]
    ply: Ply,
    path: Vec<usize>,
    captures: Vec<usize>,
    choice: Option<u8>,
    /// Whose turn it is then, and so whose result the node's is.
    to_move: u8,
    node: Option<Stored>,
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

impl Stored {
    fn new(tree: &Tree, node: &Node) -> Result<Stored> {
        let mut parent = None;
        tree.scan(node.id..node.id + 1, |stored| parent = stored.parent)?;
        Ok(Stored {
            id: node.id,
            depth: node.depth,
            parent,
            proof: Proof::new(tree.value(node.id)?, tree.is_exact()),
        })
    }
}

impl View {
    /// The position after `ply` of the moves of `record`, or after all.
    pub(super) fn new(mut record: Record, ply: Option<usize>, tree: Option<&Tree>) -> Result<View> {
        let rules = &*record.rules().clone();
        let line = record
            .history()
            .iter()
            .zip(record.moves())
            .map(|(key, text)| Ply::new(rules, key, text));
        let (line, ply) = (line.collect::<Result<Vec<_>>>()?, ply.unwrap_or(record.moves().len()));
        if ply > line.len() {
            return Err(Failure::input(format!(
                "the line has {} plies, and not {ply}",
                line.len()
            )));
        }
        (ply..line.len()).for_each(|_| drop(record.undo()));

        let (positions, key) = (record.positions(), record.position());
        let first = tree.map(|tree| tree.find(&positions[0])).transpose()?.flatten();
        let find = |ply: usize, key: &[u64]| -> Result<_> {
            let Some(tree) = tree else { return Ok(None) };
            find_from(tree, first.as_ref(), ply as u32, key)?
                .map(|node| Stored::new(tree, &node))
                .transpose()
        };
        let diagram = rules.diagram(key);
        let moves_at = |ply: usize| -> Result<Vec<Move>> {
            let (key, mut routes) = (&positions[ply], Vec::new());
            rules.each_move(key, &mut |mv| routes.push(mv.route()))?;
            let cells = |squares: &[u8]| {
                squares.iter().map(|&square| diagram.cell_of(square.into())).collect()
            };
            let describe = |mv: plytree_engine::Successor| {
                let route = routes.get(mv.place).cloned().unwrap_or_default();
                Ok(Move {
                    ply: Ply::new(rules, key, &mv.text)?,
                    path: cells(route.path()),
                    captures: cells(route.captures()),
                    choice: route.promotion(),
                    to_move: rules.to_move(&mv.key) as u8,
                    node: find(ply + 1, &mv.key)?,
                })
            };
            rules.moves(key)?.into_iter().map(describe).collect()
        };
        Ok(View {
            game: rules.name(),
            sides: Side::BOTH.map(|side| rules.side_name(side)),
            start: rules.position_text(&positions[0]),
            position: rules.position_text(key),
            to_move: rules.to_move(key) as u8,
            ending: record.ending()?.map(|ending| ending.text),
            node: find(ply, key)?,
            moves: moves_at(ply)?,
            before: ply.checked_sub(1).map(|ply| find(ply, &positions[ply])).transpose()?.flatten(),
            siblings: ply.checked_sub(1).map(moves_at).transpose()?.unwrap_or_default(),
            diagram: picture(&diagram),
            line,
            ply,
        })
    }
}
