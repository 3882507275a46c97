//! A tree as an opening book: the moves that its `minimax` column has values for.

use plytree_engine::Successor;

use super::{Edge, MINIMAX, Node, StoredColumn, Tree};
use crate::job::Result;

impl Tree {
    /// Whether it has the column that [`minimax`](crate::minimax()) writes.
    pub fn is_book(&self) -> bool {
        self.view.load().store.column(MINIMAX).is_some()
    }

    /// The moves of `node` that `minimax` chose among, each with its value for the side that makes it.
    pub(super) fn scored_moves(&self, node: &Node) -> Result<Vec<(Successor, f64)>> {
        let view = self.view();
        let mut scored = Vec::new();
        let column = StoredColumn::find(&view.store, MINIMAX)?;
        let Some(column) = column.filter(|_| view.is_expanded(node.depth)) else {
            return Ok(scored);
        };
        for Edge { successor, id } in self.children(node)? {
            if let Some(after) = id.map_or(Ok(None), |id| column.probe(&view.store, id))? {
                let keeps_turn =
                    self.rules.to_move(&successor.key) == self.rules.to_move(&node.key);
                scored.push((successor, if keeps_turn { after.to_f64() } else { -after.to_f64() }));
            }
        }
        Ok(scored)
    }

    /// The best of [`Tree::scored_moves`].
    pub(crate) fn best_book_moves(&self, node: &Node) -> Result<Vec<Successor>> {
        let scored = self.scored_moves(node)?;
        let best = scored.iter().map(|&(_, score)| score).reduce(f64::max);
        Ok(scored.into_iter().filter(|&(_, score)| Some(score) == best).map(|(mv, _)| mv).collect())
    }
}
