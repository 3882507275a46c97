//! A tree as an opening book: the moves that its `minimax` column has values for.

use plytree_engine::{Rules, Successor};

use super::{Cell, Edge, MINIMAX, Node, SolvedValues, StoredColumn, Tree, View};
use crate::job::{Error, Result};

impl View {
    /// Refuses a tree that has no values to choose moves by.
    pub(crate) fn check_has_values(&self) -> Result<()> {
        if SolvedValues::summary(&self.store).is_some() || self.store.column(MINIMAX).is_some() {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{} is not solved, and is no book; `plytree solve` or `plytree minimax` does that",
            self.store.folder().path().display()
        )))
    }
}

impl Tree {
    /// Whether it has the column that [`minimax`](crate::minimax()) writes.
    pub(crate) fn is_book(&self) -> bool {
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
                let score = score_of_move(&*self.rules, &node.key, &successor.key, after);
                scored.push((successor, score));
            }
        }
        Ok(scored)
    }

    /// The best of [`Tree::scored_moves`].
    pub(crate) fn best_book_moves(&self, node: &Node) -> Result<Vec<Successor>> {
        Ok(best_scored(self.scored_moves(node)?))
    }
}

/// What the move from `key` to `next`, which is worth `after`, is worth to the side that makes it.
pub(crate) fn score_of_move(rules: &dyn Rules, key: &[u64], next: &[u64], after: Cell) -> f64 {
    if rules.to_move(next) == rules.to_move(key) { after.to_f64() } else { -after.to_f64() }
}

/// The moves with the highest score.
pub(crate) fn best_scored<M>(scored: Vec<(M, f64)>) -> Vec<M> {
    let best = scored.iter().map(|&(_, score)| score).reduce(f64::max);
    scored.into_iter().filter(|&(_, score)| Some(score) == best).map(|(mv, _)| mv).collect()
}
