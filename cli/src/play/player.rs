use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use plytree_engine::{Record, Rules};

use crate::failure::{Failure, Result};
use crate::protocol::{self, Address, Client};
use crate::thinker::{Method, Thinker};

/// Who plays a side, as a flag names them.
#[derive(Clone, Debug)]
pub(crate) struct Player {
    name: String,
    kind: Kind<(String, Address)>,
}

#[derive(Clone, Debug)]
enum Kind<Outside> {
    Human,
    Random,
    Search(Method),
    Outside(Outside),
}

impl FromStr for Player {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Player, String> {
        let kind = match (&*text.trim().to_lowercase(), text.split_once(':')) {
            ("human" | "person", _) => Kind::Human,
            ("random", _) => Kind::Random,
            ("alphabeta", _) => Kind::Search(Method::Alphabeta),
            ("mcts", _) => Kind::Search(Method::Mcts),
            (_, Some((protocol @ ("hub" | "uci"), address))) => Kind::Outside((protocol.into(), address.parse()?)),
            _ => return Err("a player is human, alphabeta, mcts, random, or hub: or uci: and then a command, tcp:HOST:PORT or serial:DEVICE".into()),
        };
        Ok(Player { name: text.into(), kind })
    }
}

impl Player {
    pub(crate) fn is_human(&self) -> bool {
        matches!(self.kind, Kind::Human)
    }

    /// Starts its engine, if it has one.
    pub(crate) fn sit_down(
        self,
        rules: &Arc<dyn Rules>,
        seed: u64,
        patience: Duration,
    ) -> Result<Seat> {
        let kind = match self.kind {
            Kind::Human => Kind::Human,
            Kind::Random => Kind::Random,
            Kind::Search(method) => Kind::Search(method),
            Kind::Outside((named, address)) => {
                let protocol = protocol::of(rules)?;
                if protocol.name() != named {
                    return Err(Failure::input(format!(
                        "engines of {} speak {}, not {named}",
                        rules.name(),
                        protocol.name()
                    )));
                }
                Kind::Outside(
                    Client::connect(protocol, &address, patience)
                        .map_err(|cause| blame(&self.name, cause))?,
                )
            }
        };
        Ok(Seat { name: self.name, kind, rng: fastrand::Rng::with_seed(seed) })
    }
}

/// A player who is ready to move.
pub(crate) struct Seat {
    name: String,
    kind: Kind<Client>,
    rng: fastrand::Rng,
}

impl Seat {
    pub(super) fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn is_human(&self) -> bool {
        matches!(self.kind, Kind::Human)
    }

    /// Its move in a game that is not over. A person has to be asked.
    pub(super) fn choose(&mut self, record: &Record, thinker: &Thinker) -> Result<Option<String>> {
        let (rules, key) = (record.rules(), record.position());
        Ok(match &mut self.kind {
            Kind::Human => None,
            Kind::Random => self.rng.choice(rules.moves(key)?).map(|mv| mv.text),
            Kind::Search(method) => {
                rules.search(key, &thinker.search(*method, record))?.line.into_iter().next()
            }
            Kind::Outside(client) => {
                let chosen = client.choose(record, &thinker.search(Method::Alphabeta, record));
                Some(chosen.map_err(|cause| blame(&self.name, cause))?)
            }
        })
    }
}

fn blame(name: &str, cause: String) -> Failure {
    Failure::failed(format!("the engine {name:?} failed: {cause}"))
}
