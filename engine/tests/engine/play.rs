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

/// What the engine of `game` answers to `requests`.
fn replies(game: &str, algorithm: Algorithm, requests: &str) -> String {
    let server = EngineServer::new(games::by_name(game).unwrap()).unwrap();
    let mut settings = SearchSettings::default();
    settings.memory = Some(1 << 20);
    let mut replies = Vec::new();
    server.serve(algorithm, &settings, &mut requests.as_bytes(), &mut replies).unwrap();
    String::from_utf8(replies).unwrap()
}

#[test]
fn uci_takes_all_that_boards_send() {
    let ask = |requests| replies("chess", Algorithm::AlphaBeta, requests);
    assert!(ask("uci\n").contains("option name Ponder type check default false\n"));
    assert_eq!(ask("joho isready\nsetoption name Ponder value true\n"), "readyok\n");
    let after_null = ask("position fen 6k1/5ppp/8/8/8/8/8/R3K3 b moves 0000\ngo depth 2\n");
    assert!(after_null.ends_with("bestmove a1a8\n"), "{after_null}");

    // Neither of these mates, and one loses the rook.
    let narrowed =
        "position fen 6k1/1p3ppp/8/8/8/8/8/R3K3 w\ngo searchmoves a1a6 a1a2 nodes 3000\n";
    for algorithm in [Algorithm::AlphaBeta, Algorithm::Mcts] {
        let text = replies("chess", algorithm, narrowed);
        assert!(text.contains("bestmove a1a2") || text.contains("bestmove a1a6"), "{text}");
    }
    assert!(ask(narrowed).contains("bestmove a1a2"));
}

#[test]
fn hub_allows_spaces_around_its_equals_signs() {
    let ask = |requests: &str| replies("russian", Algorithm::AlphaBeta, requests);
    let tight = "pos start moves=\"22-18 11-15\"\nlevel depth=1\ngo think\n";
    for requests in [tight.into(), tight.replace('=', " = ")] {
        assert!(ask(&requests).contains("done move=18x11x15"), "{requests}");
    }
}
