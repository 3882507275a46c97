//! How a position stands to its node in a folded tree.

use plytree_engine::Rules;

use super::Result;

/// Whether the node of a position has the other side to move.
pub(crate) fn is_exchanged(rules: &dyn Rules, key: &[u64]) -> Result<bool> {
    if !rules.is_folded() {
        return Ok(false);
    }
    let mut stored = key.to_vec();
    rules.fold(&mut stored)?;
    Ok(rules.to_move(&stored) != rules.to_move(key))
}

/// What the symmetries do to one position. Both counts include the identity.
#[derive(Clone, Copy)]
pub(crate) struct Orbit {
    /// Those that apply to it.
    pub(crate) symmetries: u64,
    /// Those that leave it as it is.
    pub(crate) fixing: u64,
}

impl Orbit {
    /// Rules that are not folded have the identity alone.
    pub(crate) fn of(rules: &dyn Rules, key: &[u64]) -> Result<Orbit> {
        let mut orbit = Orbit { symmetries: 1, fixing: 1 };
        if rules.is_folded() {
            rules.each_image(key, &mut |image| {
                orbit.symmetries += 1;
                orbit.fixing += u64::from(image.iter().eq(key));
            })?;
        }
        Ok(orbit)
    }

    /// How many different positions they make of it, itself included.
    pub(crate) fn images(self) -> u64 {
        self.symmetries / self.fixing
    }
}
