//! One game between two players.

use std::time::Duration;

use super::player::{Player, PlayerSpec, best_move};
use super::settings::SearchSettings;
use crate::rules::{Record, Result, Side};
use crate::search::Algorithm;

/// A game in progress, with its players. Dropping it ends the engines that it started.
pub struct Match<'a> {
    record: Record,
    /// White's and Black's.
    players: [Player; 2],
    settings: SearchSettings<'a>,
}

impl<'a> Match<'a> {
    /// Goes on with the game in `record`. The `first` player has the side that moves first from
    /// the record's first position.
    ///
    /// Outside engines are started here. One that is silent for `engine_timeout` beyond the time
    /// that it was given has failed.
    pub fn start(
        record: Record,
        [first, second]: [PlayerSpec; 2],
        settings: SearchSettings<'a>,
        engine_timeout: Duration,
    ) -> Result<Match<'a>> {
        let rules = record.rules();
        let engine_timeout = engine_timeout.max(Duration::from_millis(1));
        let mut players = [
            Player::start(first, rules, settings.seed, engine_timeout)?,
            Player::start(second, rules, !settings.seed, engine_timeout)?,
        ];
        if rules.to_move(&record.positions()[0]) == Side::Black {
            players.reverse();
        }
        Ok(Match { record, players, settings })
    }

    /// The game so far.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// The names of White's player and of Black's.
    pub fn names(&self) -> [&str; 2] {
        self.players.each_ref().map(Player::name)
    }

    /// Whose turn it is.
    pub fn to_move(&self) -> Side {
        self.record.rules().to_move(self.record.position())
    }

    /// Has the player to move choose a move, which is not played yet. A person gives none here, and
    /// has to be asked. The game must not be over.
    pub fn choose_move(&mut self) -> Result<Option<String>> {
        let side = self.to_move();
        self.players[side as usize].choose_move(&self.record, &self.settings)
    }

    /// The move that alpha-beta would play, for a person who wants help.
    pub fn suggest_move(&self) -> Result<Option<String>> {
        best_move(&self.record, &self.settings, Algorithm::AlphaBeta)
    }

    /// Reads a move, checks it and plays it.
    pub fn play(&mut self, text: &str) -> Result<()> {
        self.record.play(text).map(drop)
    }

    /// Takes back the last move by a person, and the replies to it, which a computer would only
    /// play again. Returns those moves, the latest first, or none if no person has moved.
    pub fn take_back(&mut self) -> Vec<String> {
        let rules = self.record.rules();
        let is_human_turn = |key: &[u64]| self.players[rules.to_move(key) as usize].is_human();
        let history = self.record.history();
        let last_human_turn = history.iter().rposition(|key| is_human_turn(key));
        let plies = last_human_turn.map_or(0, |turn| history.len() - turn);
        (0..plies).filter_map(|_| self.record.undo()).collect()
    }
}
