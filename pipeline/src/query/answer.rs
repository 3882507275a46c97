//! All that a tree knows of one position.

use std::collections::BTreeMap;

use plytree_engine::Key;
use plytree_engine::text::Line;
use serde::Serialize;

use super::origin::Origin;
use crate::job::{Control, Result, is_exchanged};
use crate::report::ValueReport;
use crate::tree::{Cell, Edge, Node, Tree, WINS, keeps_value};

/// A position with its node, its line from a root, its moves and their values.
///
/// A position that the tree lacks still has its moves, some of which may lead into the tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Answer {
    /// Whether the tree has the position.
    pub found: bool,
    /// The id of its node.
    pub id: Option<u64>,
    /// The level of its node.
    pub depth: Option<u32>,
    /// The position's text. There is none if the question was an id that no node has.
    pub position: Option<String>,
    /// The position's key. It is not serialised.
    #[serde(skip)]
    pub key: Option<Key>,
    /// `win`, `loss` or `draw` for the side to move, if the game is over.
    pub outcome: Option<&'static str>,
    /// The id of the node's parent.
    pub parent: Option<u64>,
    /// The ids of all nodes with an edge to it, if [they were asked for](Answer::add_parents).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parents: Option<Vec<u64>>,
    /// The moves from a root to the node, through stored parents.
    pub line: Vec<String>,
    /// In a folded tree, the image of the root that the line starts from, if not from the root itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_from: Option<String>,
    /// In a folded tree, the image of the position that the line leads to, if not to the position itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_to: Option<String>,
    /// The legal moves, in the order of their texts.
    pub moves: Vec<MoveAnswer>,
    /// The moves that keep its solved value, or if it has none, its `minimax` value.
    pub best: Vec<String>,
    /// The node's solved value.
    #[serde(flatten)]
    pub value: ValueReport,
    /// The node's value in each of the tree's columns, where it has one.
    pub columns: BTreeMap<String, Option<Cell>>,
    /// Whether the tree is solved. It is not serialised.
    #[serde(skip)]
    pub solved: bool,
    /// Whether the tree dropped positions, so that depths are upper bounds.
    pub sampled: bool,
    /// Whether that is because it keeps only the positions of a file.
    pub partial: bool,
}

/// A legal move, and where it leads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MoveAnswer {
    /// The move's text.
    #[serde(rename = "move")]
    pub text: String,
    /// The move in standard algebraic notation, if the game has that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub san: Option<String>,
    /// The position after it.
    pub position: String,
    /// The id of that position's node.
    pub id: Option<u64>,
    /// In a solved tree, the value of that position for the side to move there.
    #[serde(flatten)]
    pub value: Option<ValueReport>,
    /// That node's value in each of the tree's columns, where it has one.
    pub columns: BTreeMap<String, Option<Cell>>,
}

/// What a tree stores of a node. Unlike an [`Answer`], it takes no work from the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NodeAnswer {
    /// Its id.
    pub id: u64,
    /// Its level.
    pub depth: u32,
    /// The id of its parent, unless it is a root.
    pub parent: Option<u64>,
    /// Its solved value.
    #[serde(flatten)]
    pub value: ValueReport,
}

impl Answer {
    /// The answer for the node with this `id`.
    pub fn for_id(tree: &Tree, id: u64) -> Result<Answer> {
        match tree.node(id)? {
            Some(node) => Answer::for_node(tree, &node),
            None => Ok(Answer::not_found(tree)),
        }
    }

    /// The answer for a node of `tree`, as that is oriented.
    pub fn for_node(tree: &Tree, node: &Node) -> Result<Answer> {
        Answer::new(tree, &node.key, Some(node))
    }

    /// The answer for a position, at its shallowest node.
    pub fn for_position(tree: &Tree, key: &[u64]) -> Result<Answer> {
        Answer::new(tree, key, tree.find(key)?.as_ref())
    }

    /// The answer for the position at the end of `line`.
    pub fn after_line(tree: &Tree, line: &Line) -> Result<Answer> {
        let node = Origin::new(tree, &line.start)?.find_after(line.plies, &line.end)?;
        Answer::new(tree, &line.end, node.as_ref())
    }

    /// Fills in [`Answer::parents`] by [`Tree::parents`], which takes far longer than all the rest.
    pub fn add_parents(&mut self, tree: &Tree, control: Control) -> Result<()> {
        let node = self.id.map(|id| tree.node(id)).transpose()?.flatten();
        self.parents =
            Some(node.map_or(Ok(Vec::new()), |node| tree.parents(&node, None, control))?);
        Ok(())
    }

    fn not_found(tree: &Tree) -> Answer {
        Answer {
            solved: tree.is_solved(),
            sampled: tree.is_sampled(),
            partial: tree.is_partial(),
            ..Answer::default()
        }
    }

    fn new(tree: &Tree, key: &[u64], node: Option<&Node>) -> Result<Answer> {
        let mut answer = Answer::not_found(tree);
        if let Some(node) = node {
            answer.found = true;
            answer.id = Some(node.id);
            answer.depth = Some(node.depth);
            answer.value = value_of(tree, node.id)?;
            answer.parent = tree.parent(node)?.map(|parent| parent.id);
            let (root, edges) = tree.line(node)?;
            let text = |key: &Key| tree.rules().position_text(key);
            answer.line_from =
                tree.given_root().filter(|given| *given != root.key).map(|_| text(&root.key));
            answer.line_to =
                edges.last().map(|edge| &edge.successor.key).filter(|end| *end != key).map(text);
            answer.line = edges.into_iter().map(|edge| edge.successor.text).collect();
        }
        answer.columns = cells_of(tree, answer.id, key)?;
        answer.position = Some(tree.rules().position_text(key));
        answer.key = Some(key.to_vec());
        answer.outcome = tree.rules().outcome(key)?.map(|outcome| outcome.name());
        answer.moves = moves_from(tree, key, node)?;
        answer.best = node.map_or(Ok(Vec::new()), |node| best_moves(tree, node))?;
        Ok(answer)
    }
}

impl NodeAnswer {
    /// What `tree` stores of its `node`.
    pub fn new(tree: &Tree, node: &Node) -> Result<NodeAnswer> {
        let mut parent = None;
        tree.scan(node.id..node.id + 1, |stored| parent = stored.parent)?;
        Ok(NodeAnswer { id: node.id, depth: node.depth, parent, value: value_of(tree, node.id)? })
    }
}

fn moves_from(tree: &Tree, key: &[u64], node: Option<&Node>) -> Result<Vec<MoveAnswer>> {
    let rules = tree.rules();
    let origin = Origin::at(tree, node);
    let mut moves = Vec::new();
    for mv in rules.moves(key)? {
        let id = origin.find_after(1, &mv.key)?.map(|child| child.id);
        let value = id.map(|id| value_of(tree, id)).transpose()?.unwrap_or_default();
        moves.push(MoveAnswer {
            san: rules.san(key, &mv.text)?,
            position: rules.position_text(&mv.key),
            columns: cells_of(tree, id, &mv.key)?,
            text: mv.text,
            id,
            value: tree.is_solved().then_some(value),
        });
    }
    Ok(moves)
}

/// The columns of the node of `key`. If that has the colours exchanged, its counts of wins change places.
fn cells_of(tree: &Tree, id: Option<u64>, key: &[u64]) -> Result<BTreeMap<String, Option<Cell>>> {
    let mut cells = tree.cells(id)?;
    if let [Some(&first), Some(&second)] = WINS.map(|name| cells.get(name))
        && is_exchanged(&*tree.view().rules, key)?
    {
        cells.extend(WINS.map(String::from).into_iter().zip([second, first]));
    }
    Ok(cells)
}

/// Under level dedup the nodes of one position may differ in value, so this goes by nodes.
fn best_moves(tree: &Tree, node: &Node) -> Result<Vec<String>> {
    let Some(value) = tree.value(node.id)? else {
        return Ok(tree.best_book_moves(node)?.into_iter().map(|mv| mv.text).collect());
    };
    let mut best = Vec::new();
    for Edge { successor: mv, id } in tree.children(node)? {
        let after = id.map(|id| tree.value(id)).transpose()?.flatten();
        if after.is_some_and(|after| keeps_value(&**tree.rules(), &node.key, value, &mv.key, after))
        {
            best.push(mv.text);
        }
    }
    Ok(best)
}

fn value_of(tree: &Tree, id: u64) -> Result<ValueReport> {
    Ok(ValueReport::new(tree.value(id)?, tree.is_exact()))
}
