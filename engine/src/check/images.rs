//! Tests the symmetries that a game declares.

use std::collections::BTreeSet;

use super::ensure;
use crate::rules::{Children, Key, Result, Rules, Steps};

/// Checks that each image of `key` has its class, its outcome and the images of its moves.
pub(super) fn check(rules: &dyn Rules, key: &Key) -> Result<()> {
    let class = class_of(rules, key)?;
    if class.len() == 1 {
        return Ok(());
    }
    let folded = &*rules.with_folding(true);
    let moves = moves_by_class(folded, key)?;
    for image in class.iter().filter(|&image| image != key) {
        let fault = |what| move || format!("its image {} has {what}", rules.position_text(image));
        ensure(class_of(rules, image)? == class, fault("other images"))?;
        ensure(rules.outcome(image)? == rules.outcome(key)?, fault("another outcome"))?;
        ensure(
            moves_by_class(folded, image)? == moves,
            fault("moves that are no images of its own"),
        )?;
    }
    Ok(())
}

fn class_of(rules: &dyn Rules, key: &Key) -> Result<BTreeSet<Key>> {
    let mut class = BTreeSet::from([key.clone()]);
    rules.each_image(key, &mut |image| _ = class.insert(image.into()))?;
    Ok(class)
}

/// For each move, in no order of the game's, the class that it leads to and whether it keeps the turn.
fn moves_by_class(folded: &dyn Rules, key: &[u64]) -> Result<Vec<(Key, bool)>> {
    let mut children = Children::default();
    folded.expand_steps(key, Steps::Moves, &mut children)?;
    let turn = folded.to_move(key);
    let moves = children.keys.chunks_exact(key.len()).zip(children.exchanged);
    let mut moves = Vec::from_iter(moves.map(|(child, is_exchanged)| {
        (child.into(), (folded.to_move(child) == turn) != is_exchanged)
    }));
    moves.sort_unstable();
    Ok(moves)
}
