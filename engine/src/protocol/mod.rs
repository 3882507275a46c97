//! The protocols between boards and engines: UCI for chess, and Hub for draughts.
//!
//! A *board* is the program that runs a game, and an *engine* chooses moves for it. plytree can be
//! either, so a [`Protocol`] reads and writes the lines of both ends. [`Client`] is plytree as the
//! board, and [`EngineServer`](crate::play::EngineServer) is plytree as the engine.

mod client;
mod hub;
mod link;
mod message;
mod uci;

use std::sync::Arc;

pub(crate) use client::Client;
pub(crate) use link::Address;
pub(crate) use message::{Limits, Protocol, Request, read_line};

use crate::rules::capabilities::EngineProtocol;
use crate::rules::{Error, Result, Rules};

/// The protocol that a game declares.
pub(crate) fn for_game(rules: &Arc<dyn Rules>) -> Result<Box<dyn Protocol>> {
    match rules.capabilities().protocol {
        Some(EngineProtocol::Hub { variant }) => Ok(Box::new(hub::Hub::new(rules, variant))),
        Some(EngineProtocol::Uci) => Ok(Box::new(uci::Uci::new(rules))),
        None => Err(Error::Input(format!(
            "{} has no engine protocol; draughts has Hub, and chess UCI",
            rules.name()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games;
    use crate::rules::Record;

    #[test]
    fn scores_are_read_in_plytrees_own_units() {
        use crate::search::WIN;
        for (game, line, score) in [
            ("chess", "info depth 9 multipv 1 score cp -31 nodes 5 pv e2e4", Some(-31)),
            ("chess", "info depth 9 multipv 2 score cp 7", None),
            ("chess", "info score mate 2", Some(WIN - 3)),
            ("chess", "info score mate -2", Some(4 - WIN)),
            ("chess", "info string cp 5", None),
            ("russian", "info depth=9 score=-0.07 pv=\"22-18\"", Some(-7)),
            ("russian", "info score=99.95", Some(WIN - 5)),
            ("russian", "done move=22-18", None),
        ] {
            let protocol = for_game(&games::by_name(game).unwrap()).unwrap();
            assert_eq!(protocol.read_score(line), score, "{line}");
        }
    }

    #[test]
    fn damaged_lines_never_panic() {
        let lines = [
            "position fen 4k3/8/8/8/8/8/4P3/4K3 w - - 0 1 moves e2e4",
            "go wtime 1000 btime 1000 winc 5 movestogo 3 depth 2 nodes 9 movetime 1",
            "setoption name Hash value 16",
            "bestmove e2e4 ponder e7e5",
            "pos pos=Wbbbbbbbbbbbbeeeeeeeewwwwwwwwwwww moves=\"22-18 11-15 18x11x15\"",
            "level moves=9 time=291.5 inc=1 depth=3",
            "done move=22-18",
        ];
        let mut rng = fastrand::Rng::with_seed(1);
        let mut understood = 0;
        for rules in ["chess", "russian"].map(|name| games::by_name(name).unwrap()) {
            let protocol = for_game(&rules).unwrap();
            let record = Record::new(rules.clone(), rules.start());
            for line in lines.iter().cycle().take(7000) {
                let mut symbols = Vec::from_iter(line.chars());
                let place = rng.usize(..symbols.len());
                symbols.splice(
                    place..symbols.len().min(place + rng.usize(..3)),
                    rng.choice("09 -x=\"é.e".chars().collect::<Vec<_>>()),
                );
                let line = String::from_iter(symbols);
                understood +=
                    usize::from(matches!(protocol.read_request(&line), Ok(Request::Position(_))));
                if let Some(Ok(text)) = protocol.read_best(&record, &line) {
                    assert!(rules.play(&rules.start(), &text).is_ok());
                }
            }
        }
        assert!(understood > 0);
    }
}
