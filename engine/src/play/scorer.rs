//! Scoring positions, by alpha-beta or by an outside engine.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::player::{Player, PlayerSpec, Strategy, engine_failed};
use super::settings::SearchSettings;
use crate::rules::{Error, Record, Result, Rules};
use crate::search::{Algorithm, Search, WIN};

/// An engine that has given no score after so many moves of its own never will.
const MAX_SILENT_PLIES: usize = 40;

/// A player who says what positions are worth.
pub struct Scorer {
    rules: Arc<dyn Rules>,
    player: Player,
}

impl Scorer {
    /// Readies `player`, which is alpha-beta or an outside engine.
    pub fn start(
        player: PlayerSpec,
        rules: &Arc<dyn Rules>,
        engine_timeout: Duration,
    ) -> Result<Scorer> {
        let player = Player::start(player, rules, 0, engine_timeout)?;
        if !matches!(player.strategy, Strategy::Search(Algorithm::AlphaBeta) | Strategy::Engine(_))
        {
            return Err(Error::Input(format!(
                "{} gives no scores; alphabeta does, and so do engines, as uci: or hub:",
                player.name()
            )));
        }
        Ok(Scorer { rules: Arc::clone(rules), player })
    }

    /// The score of a position for the side to move. It means nothing once `cancel` is set.
    pub fn score(
        &mut self,
        key: &[u64],
        settings: &SearchSettings,
        cancel: Option<&AtomicBool>,
    ) -> Result<i32> {
        let Scorer { rules, player } = self;
        let mut record = Record::new(Arc::clone(rules), key.into());
        // Engines make a forced move without a word. The score is then that of the next position.
        while record.moves().len() < MAX_SILENT_PLIES {
            let search = Search { cancel, ..settings.search(Algorithm::AlphaBeta, &record) };
            let (chosen, score) = match &mut player.strategy {
                Strategy::Engine(client) if rules.outcome(record.position())?.is_none() => client
                    .choose_move(&record, search.depth, search.time)
                    .map_err(|cause| engine_failed(player.name(), &cause))?,
                _ => (
                    String::new(),
                    Some(rules.search(record.position(), &search)?.score.unwrap_or(0)),
                ),
            };
            let Some(score) = score else {
                record.play(&chosen)?;
                continue;
            };
            let plies =
                if score.unsigned_abs() > WIN as u32 / 2 { record.moves().len() as i32 } else { 0 };
            let sign = if rules.to_move(record.position()) == rules.to_move(key) { 1 } else { -1 };
            return Ok((score - score.signum() * plies).saturating_mul(sign));
        }
        Err(engine_failed(player.name(), "it gives no scores"))
    }
}
