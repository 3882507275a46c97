//! Matches and the engine protocols, with no terminal.

use std::time::Duration;

use plytree_engine::play::{EngineServer, Match, SearchSettings};
use plytree_engine::search::Algorithm;
use plytree_engine::{Record, games};

#[test]
fn taking_back_returns_to_a_persons_turn() {
    let rules = games::by_name("russian").unwrap();
    let record = Record::new(rules.clone(), rules.start());
    let players = ["random", "human"].map(|name| name.parse().unwrap());
    let mut game = Match::start(record, players, SearchSettings::default(), Duration::MAX).unwrap();

    game.play("c3-d4").unwrap();
    assert_eq!(game.choose_move().unwrap(), None);
    assert!(game.take_back().is_empty());

    game.play("f6-e5").unwrap();
    let reply = game.choose_move().unwrap().unwrap();
    game.play(&reply).unwrap();
    assert_eq!(game.take_back(), [&reply, "f6-e5"]);
    assert_eq!(game.record().moves(), ["c3-d4"]);
}

#[test]
fn the_engine_answers_a_board_over_any_streams() {
    let server = EngineServer::new(games::by_name("chess").unwrap()).unwrap();
    let requests = "position fen 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1\ngo depth 2\n";
    let mut settings = SearchSettings::default();
    settings.memory = Some(1 << 20);
    let mut replies = Vec::new();
    server.serve(Algorithm::AlphaBeta, &settings, &mut requests.as_bytes(), &mut replies).unwrap();
    assert_eq!(String::from_utf8(replies).unwrap().lines().last(), Some("bestmove a1a8"));
}
