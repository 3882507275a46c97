//! The players of a match: people, random movers, searches and outside engines.

use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::settings::SearchSettings;
use crate::protocol::{self, Address, Client};
use crate::rules::{Error, Record, Result, Rules};
use crate::search::Algorithm;

/// Who is to play a side.
///
/// It is parsed from `human`, `alphabeta`, `mcts` or `random`. An outside engine is `hub:` or
/// `uci:`, and then a command, `tcp:HOST:PORT` or `serial:DEVICE[@BAUD]`.
#[derive(Clone, Debug)]
pub struct PlayerSpec {
    /// The text that it was parsed from.
    name: String,
    kind: Kind,
}

#[derive(Clone, Debug)]
enum Kind {
    Human,
    Random,
    Search(Algorithm),
    Engine { protocol: String, address: Address },
}

impl FromStr for PlayerSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<PlayerSpec> {
        let kind = match (&*text.trim().to_lowercase(), text.split_once(':')) {
            ("human" | "person", _) => Kind::Human,
            ("random", _) => Kind::Random,
            ("alphabeta", _) => Kind::Search(Algorithm::AlphaBeta),
            ("mcts", _) => Kind::Search(Algorithm::Mcts),
            (_, Some((protocol @ ("hub" | "uci"), address))) => Kind::Engine {
                protocol: protocol.into(),
                address: address.parse().map_err(Error::Input)?,
            },
            _ => {
                let kinds = "human, alphabeta, mcts, random, or hub: or uci: and then a command, \
                             tcp:HOST:PORT or serial:DEVICE";
                return Err(Error::Input(format!("a player is {kinds}")));
            }
        };
        Ok(PlayerSpec { name: text.into(), kind })
    }
}

impl PlayerSpec {
    /// Whether it is a person, who has to be asked for moves.
    pub fn is_human(&self) -> bool {
        matches!(self.kind, Kind::Human)
    }

    /// Whether several of it can be started at once. An address or a device has one engine behind it.
    #[doc(hidden)]
    pub fn can_be_many(&self) -> bool {
        !matches!(self.kind, Kind::Engine { address: Address::Tcp(_) | Address::Serial(..), .. })
    }
}

/// A player who is ready to move.
pub(super) struct Player {
    name: String,
    pub(super) strategy: Strategy,
}

pub(super) enum Strategy {
    Human,
    Random(Rng),
    Search(Algorithm),
    Engine(Client),
}

impl Player {
    /// Readies a player. An outside engine is started or connected to, and greeted.
    pub(super) fn start(
        PlayerSpec { name, kind }: PlayerSpec,
        rules: &Arc<dyn Rules>,
        seed: u64,
        engine_timeout: Duration,
    ) -> Result<Player> {
        let strategy = match kind {
            Kind::Human => Strategy::Human,
            Kind::Random => Strategy::Random(Rng::with_seed(seed)),
            Kind::Search(algorithm) => Strategy::Search(algorithm),
            Kind::Engine { protocol: asked_for, address } => {
                let protocol = protocol::for_game(rules)?;
                if protocol.name() != asked_for {
                    return Err(Error::Input(format!(
                        "engines of {} speak {}, not {asked_for}",
                        rules.name(),
                        protocol.name()
                    )));
                }
                let client = Client::connect(protocol, &address, engine_timeout);
                Strategy::Engine(client.map_err(|cause| engine_failed(&name, &cause))?)
            }
        };
        Ok(Player { name, strategy })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn is_human(&self) -> bool {
        matches!(self.strategy, Strategy::Human)
    }

    /// Its move in a game that is not over. A person gives none.
    pub(super) fn choose_move(
        &mut self,
        record: &Record,
        settings: &SearchSettings,
    ) -> Result<Option<String>> {
        match &mut self.strategy {
            Strategy::Human => Ok(None),
            Strategy::Random(rng) => {
                Ok(rng.choice(record.rules().moves(record.position())?).map(|mv| mv.text))
            }
            Strategy::Search(algorithm) => best_move(record, settings, *algorithm),
            Strategy::Engine(client) => {
                let search = settings.search(Algorithm::AlphaBeta, record);
                let chosen = client.choose_move(record, search.depth, search.time);
                chosen
                    .map(|(chosen, _)| Some(chosen))
                    .map_err(|cause| engine_failed(&self.name, &cause))
            }
        }
    }
}

/// The move that a search chooses, unless the game is over.
pub(super) fn best_move(
    record: &Record,
    settings: &SearchSettings,
    algorithm: Algorithm,
) -> Result<Option<String>> {
    let answer = record.rules().search(record.position(), &settings.search(algorithm, record))?;
    Ok(answer.line.into_iter().next())
}

pub(super) fn engine_failed(name: &str, cause: &str) -> Error {
    Error::Resource(format!("the engine {name:?} failed: {cause}"))
}
