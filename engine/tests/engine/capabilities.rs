//! What games declare, and that a name earns none of it.

use plytree_engine::callables::{Board, Position, PositionGame, Turn};
use plytree_engine::capabilities::{Endings, EngineProtocol};
use plytree_engine::games::draughts::Bitboards;
use plytree_engine::{Game, Side, games};

#[test]
fn every_listed_game_is_built_in() {
    for listing in games::LIST {
        assert!(games::by_name(listing.name).unwrap().is_built_in(), "{}", listing.name);
    }
}

#[test]
fn a_built_in_games_name_earns_nothing() {
    for name in ["chess", "russian", "legions"] {
        // Its keys have two words, as Russian draughts' do.
        let start = Position::new(Board::new(4, 4).unwrap(), Side::White);
        let game = PositionGame::new(start, |_: &Position| Vec::<Turn>::new());
        let rules = game.named(name).into_rules();
        let declared = rules.capabilities();
        assert!(!rules.is_built_in() && !declared.mate_proofs);
        assert_eq!((declared.pdn, declared.protocol, declared.picks), (None, None, None));
        assert!(Endings::new(&*rules, 2).is_err());
        assert!(Bitboards::from_key(&*rules, &rules.start()).is_err());
    }
}

#[test]
fn games_declare_their_protocols_and_game_types() {
    let hub = |variant| Some(EngineProtocol::Hub { variant });
    for (name, protocol, game_type) in [
        ("russian", hub("russian"), Some(25)),
        ("english", hub("english"), Some(21)),
        ("international", hub("normal"), Some(20)),
        ("brazilian", hub("brazilian"), Some(26)),
        ("pool", hub("pool"), Some(23)),
        ("chess", Some(EngineProtocol::Uci), None),
        ("othello", None, None),
    ] {
        let declared = games::by_name(name).unwrap().capabilities();
        assert_eq!(declared.protocol, protocol, "{name}");
        assert_eq!(declared.pdn.map(|pdn| pdn.game_type), game_type, "{name}");
    }
}

#[test]
fn endings_stop_at_the_first_error() {
    let endings = Endings::new(&*games::by_name("russian").unwrap(), 2).unwrap();
    let mut visits = 0;
    let result = endings.each(|_| {
        visits += 1;
        if visits == 3 { Err("enough") } else { Ok(()) }
    });
    assert_eq!((result, visits), (Err("enough"), 3));
}
