//! A position worth showing first in a tree of many roots, whose node 0 is likely a finished game.

use serde::Serialize;

use crate::job::Result;
use crate::tree::Tree;

/// The longest win is sought among so many nodes, which takes about a second.
const MAX_NODES: u64 = 50_000_000;
/// Failing that, an unfinished game is sought among so many roots.
const MAX_ROOTS: usize = 1000;

/// The longest win of a tree, or else one of its last roots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Opening {
    position: Option<String>,
    /// Whether no node has a longer win.
    is_longest: bool,
}

impl Opening {
    /// The opening of `tree`.
    pub fn new(tree: &Tree) -> Result<Opening> {
        let rules = tree.rules();
        let longest = if tree.is_solved() { tree.longest_win(MAX_NODES)? } else { None };
        let last_roots = tree.level(0).unwrap_or_default().rev().take(MAX_ROOTS);
        let mut shown = None;
        for id in longest.map(|win| win.id).into_iter().chain(last_roots) {
            let Some(node) = tree.node(id)? else { continue };
            shown = Some((id, rules.position_text(&node.key)));
            if rules.outcome(&node.key)?.is_none() {
                break;
            }
        }
        let (id, position) = shown.unzip();
        let is_longest =
            longest.is_some_and(|win| Some(win.id) == id) && tree.view().store.nodes() <= MAX_NODES;
        Ok(Opening { position, is_longest })
    }
}
