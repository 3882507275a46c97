//! The line from a root to a node.

use std::collections::HashSet;

use plytree_engine::{Key, Successor};
use plytree_storage::RootsSource;

use super::{Edge, Node, Tree};
use crate::job::Result;

/// A position that a line may pass through.
struct Step {
    key: Key,
    /// The place of the position before it among the steps of that ply, and the move from there.
    from: Option<(usize, Successor)>,
}

impl Tree {
    /// The root of `node`, and the moves from there through stored parents.
    ///
    /// In a folded tree they lead to `node` as it is oriented, from the root as it was given if they can,
    /// and otherwise from an image of that. Where a position has symmetries that the root lacks, as after
    /// a promotion, they may only be able to lead to an image of it.
    pub fn line(&self, node: &Node) -> Result<(Node, Vec<Edge>)> {
        let mut nodes = vec![node.clone()];
        while let Some(parent) = self.parent(&nodes[nodes.len() - 1])? {
            nodes.push(parent);
        }
        nodes.reverse();

        let starts = self.images_of_root(&nodes[0].key)?;
        let mut plies =
            vec![Vec::from_iter(starts.into_iter().map(|key| Step { key, from: None }))];
        for child in &nodes[1..] {
            plies.push(self.steps_to(child, &plies[plies.len() - 1])?);
        }

        let mut place =
            plies[plies.len() - 1].iter().position(|step| step.key == node.key).unwrap_or(0);
        let mut root = nodes[0].clone();
        let mut line = Vec::new();
        for (mut steps, node) in plies.into_iter().zip(nodes).rev() {
            match steps.swap_remove(place) {
                Step { from: Some((before, successor)), .. } => {
                    line.push(Edge { successor, id: Some(node.id) });
                    place = before;
                }
                Step { key, from: None } => root.key = key,
            }
        }
        line.reverse();
        Ok((root, line))
    }

    /// If the tree is folded and has one root, that root as it was given.
    pub(crate) fn given_root(&self) -> Option<Key> {
        let view = self.view();
        let identity = &view.store.manifest().identity;
        match &identity.roots_source {
            RootsSource::Position(root) if identity.symmetry => Some(root.clone()),
            _ => None,
        }
    }

    /// The positions that a line may start from, the best first.
    fn images_of_root(&self, root: &[u64]) -> Result<Vec<Key>> {
        let first = self.given_root().unwrap_or_else(|| root.into());
        let mut images = vec![first.clone()];
        if self.has_symmetry() {
            self.rules.each_image(&first, &mut |image| images.push(image.into()))?;
        }
        Ok(images)
    }

    /// Each position of the class of `child` that one move reaches from `before`, by the first such move.
    fn steps_to(&self, child: &Node, before: &[Step]) -> Result<Vec<Step>> {
        let mut wanted = HashSet::from([child.key.clone()]);
        if self.has_symmetry() {
            self.rules.each_image(&child.key, &mut |image| _ = wanted.insert(image.into()))?;
        }
        let mut steps = Vec::new();
        for (place, step) in before.iter().enumerate() {
            let moves =
                self.rules.moves(&step.key)?.into_iter().filter(|mv| wanted.remove(&mv.key));
            steps.extend(moves.map(|mv| Step { key: mv.key.clone(), from: Some((place, mv)) }));
        }
        if steps.is_empty() { Err(self.wrong_parent(child)) } else { Ok(steps) }
    }
}
