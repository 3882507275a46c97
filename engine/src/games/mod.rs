//! The built-in games.

use std::sync::Arc;

use crate::error::quoted;
use crate::{Error, Game, Result, Rules};

pub mod draughts;

use draughts::{Brazilian, Draughts, English, International, Pool, Russian};

/// Every built-in game, with its usual settings.
pub fn all() -> Vec<Arc<dyn Rules>> {
    vec![
        Draughts(Russian).into_rules(),
        Draughts(English).into_rules(),
        Draughts(International).into_rules(),
        Draughts(Brazilian).into_rules(),
        Draughts(Pool).into_rules(),
    ]
}

/// The built-in game of this name, in any letter case.
pub fn by_name(name: &str) -> Result<Arc<dyn Rules>> {
    all().into_iter().find(|rules| rules.name().eq_ignore_ascii_case(name.trim())).ok_or_else(
        || {
            let names: Vec<_> = all().iter().map(|rules| rules.name()).collect();
            Error::Input(format!(
                "unknown game {}; the games are: {}",
                quoted(name),
                names.join(", ")
            ))
        },
    )
}
