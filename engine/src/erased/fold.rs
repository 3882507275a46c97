//! Folding: one key stands for a position and all its images.

use plytree_cpu::vectorised;

use super::Erased;
use crate::rules::{Children, Game, Internal, Recurrence, Result, Rules};

impl<G: Game + 'static> Erased<G> {
    /// What a game says of a position's return need not hold for an image of it. It does for the built-in
    /// games, unless a symmetry exchanges the sides.
    pub(super) fn recurrence_of_classes(&self) -> Recurrence {
        let game = &*self.game;
        let start = game.start();
        let mut keeps_sides = true;
        let note = |image| keeps_sides &= game.to_move(&image) == game.to_move(&start);
        let is_known = self.is_built_in() && game.images(&start, note).is_ok();
        if is_known && keeps_sides { game.recurrence() } else { Recurrence::AnyPly }
    }

    /// Returns whether the side to move has changed.
    #[inline(always)]
    pub(super) fn fold_key(&self, key: &mut [u64]) -> Result<bool> {
        if let Some(is_exchanged) = self.game.fold_key(key, Internal) {
            return Ok(is_exchanged);
        }
        let position = self.position(key);
        let mut is_exchanged = false;
        self.game.images(&position, |image| {
            let image_key = &self.padded_key(&image)[..self.key_words()];
            if *image_key < *key {
                key.copy_from_slice(image_key);
                is_exchanged = self.game.to_move(&image) != self.game.to_move(&position);
            }
        })?;
        Ok(is_exchanged)
    }

    pub(super) fn fold_children(&self, children: &mut Children) -> Result<()> {
        let Children { keys, parents, exchanged } = children;
        exchanged.resize(parents.len(), false);
        vectorised(
            #[inline(always)]
            || {
                for (key, is_exchanged) in keys.chunks_exact_mut(self.key_words()).zip(exchanged) {
                    *is_exchanged = self.fold_key(key)?;
                }
                Ok(())
            },
        )
    }

    /// Whether two children of one parent have the same key. Few batches have such, and this compares
    /// all children that lie so far apart at once, with no branch.
    fn has_twins(&self, children: &Children) -> bool {
        let Children { keys, parents, .. } = children;
        vectorised(
            #[inline(always)]
            || {
                let words = self.key_words();
                for gap in 1..parents.len() {
                    let key_pairs =
                        keys.chunks_exact(words).zip(keys[gap * words..].chunks_exact(words));
                    let (mut has_siblings, mut has_twins) = (false, false);
                    for ((a, b), (parent, other)) in
                        key_pairs.zip(parents.iter().zip(&parents[gap..]))
                    {
                        let differences = a.iter().zip(b).fold(0, |bits, (a, b)| bits | a ^ b);
                        has_siblings |= parent == other;
                        has_twins |= (parent == other) & (differences == 0);
                    }
                    if has_twins || !has_siblings {
                        return has_twins;
                    }
                }
                false
            },
        )
    }

    /// Leaves one of a parent's children that folding has made the same. A move that keeps the turn stays
    /// beside one that passes it.
    pub(super) fn merge_siblings(&self, children: &mut Children) {
        if !self.has_twins(children) {
            return;
        }
        let Children { keys, parents, exchanged } = children;
        let words = self.key_words();
        let mut first_sibling = 0;
        let mut kept = 0;
        for place in 0..parents.len() {
            let is_first = parents[place] != parents[first_sibling];
            first_sibling = std::hint::select_unpredictable(is_first, kept, first_sibling);
            let key = &keys[place * words..][..words];
            let siblings = keys[first_sibling * words..kept * words].chunks_exact(words);
            let is_repeat = siblings
                .zip(&exchanged[first_sibling..])
                .any(|(sibling, &is_exchanged)| sibling == key && is_exchanged == exchanged[place]);
            if is_repeat {
                continue;
            } else if kept < place {
                keys.copy_within(place * words..(place + 1) * words, kept * words);
                parents[kept] = parents[place];
                exchanged[kept] = exchanged[place];
            }
            kept += 1;
        }
        keys.truncate(kept * words);
        parents.truncate(kept);
        exchanged.truncate(kept);
    }
}
