//! A game is the same game after a trip through `Rules` and `AnyGame`.

use plytree_engine::{AnyGame, Game, games};

#[test]
fn what_a_game_declares_survives() {
    for listing in games::LIST {
        let direct = games::by_name(listing.name).unwrap();
        let wrapped = AnyGame(direct.clone()).into_rules();
        assert!(wrapped.is_built_in());
        assert_eq!(format!("{:?}", wrapped.capabilities()), format!("{:?}", direct.capabilities()));
    }
}
