//! A game is the same game after a trip through `Rules` and `AnyGame`.

use std::collections::BTreeSet;

use plytree_engine::callables::{Board, Move, PieceGame, Square, Validity};
use plytree_engine::games::chess::Chess;
use plytree_engine::games::draughts::{Draughts, English, Russian};
use plytree_engine::{AnyGame, Game, Side, games};

use crate::Dice;

/// The names of the methods in the block of `source` that opens with `header`.
fn methods<'a>(source: &'a str, header: &str) -> BTreeSet<&'a str> {
    let block = source.lines().skip_while(|line| !line.starts_with(header));
    block
        .take_while(|&line| line != "}")
        .filter_map(|line| line.strip_prefix("    fn ")?.split(['(', '<']).next())
        .collect()
}

/// The compiler does not miss a provided method, so this reads the source.
#[test]
fn no_method_is_left_to_its_default() {
    let declared = methods(include_str!("../../src/rules/game.rs"), "pub trait Game");
    let forwarded = methods(include_str!("../../src/rules/any_game.rs"), "impl Game for AnyGame");
    assert!(declared.contains("name") && declared.contains("into_rules"));
    assert_eq!(forwarded, declared);
}

/// Everything that `game` says on the way through a seeded game, a line for each answer.
fn transcript<G: Game>(game: &G) -> Vec<String> {
    let mut lines = vec![format!(
        "{:?}",
        (game.name(), game.capabilities(), game.recurrence(), game.playout_plies(), game.columns())
    )];
    let mut dice = Dice::default();
    let mut positions = vec![game.start()];
    for ply in 0..400 {
        let position = positions[ply].clone();
        let mut measures = Vec::new();
        game.measure(&position, &mut measures);
        let answers = (
            game.position_text(&position),
            game.outcome(&position),
            game.count_moves(&position),
            game.evaluate(&position),
            game.tension(&position),
            game.audit(&position),
            game.draw(&positions),
            measures,
        );
        lines.push(format!("{answers:?}"));

        let mut moves = Vec::new();
        game.moves(&position, |mv| moves.push(mv)).unwrap();
        if moves.is_empty() {
            break;
        }
        for mv in &moves {
            let text = game.move_text(&position, mv);
            assert_eq!(game.parse_move(&position, &text).as_ref(), Ok(mv));
            let answers =
                (game.san(&position, mv), game.urgency(&position, mv), game.route(&position, mv));
            lines.push(format!("{text} {answers:?}"));
        }
        positions.push(game.play(&position, &moves[dice.below(moves.len())]));
    }
    lines
}

#[track_caller]
fn assert_survives(game: impl Game + 'static) {
    let direct = transcript(&game);
    let wrapped = transcript(&AnyGame(game.into_rules()));
    assert_eq!(wrapped.len(), direct.len());
    for (wrapped, direct) in wrapped.iter().zip(&direct) {
        assert_eq!(wrapped, direct);
    }
}

#[test]
fn it_answers_as_the_game_does() {
    assert_survives(Chess);
    assert_survives(Draughts(Russian));
    assert_survives(Draughts(English));
}

#[test]
fn it_passes_on_a_failed_audit() {
    let never_valid = |_: &Board, _: Square, _: Square| false;
    let step_right = |board: &Board, from: Square, _: Validity| {
        Vec::from_iter(board.offset(from, 1, 0).map(|to| Move::new(from, to)))
    };
    let game = PieceGame::new("A..".parse().unwrap(), Side::White, never_valid, step_right);
    assert!(game.audit(&game.start()).is_err());
    assert_survives(game);
}

#[test]
fn it_passes_on_a_draw_by_rule() {
    let game = AnyGame(Chess.into_rules());
    let bare_kings = game.parse_position("k7/8/8/8/8/8/8/K7 w").unwrap();
    assert_eq!(game.draw(&[bare_kings]).unwrap(), "neither side has the pieces to mate");
}

#[test]
fn built_in_games_keep_their_standing_and_their_sides() {
    for listing in games::LIST {
        let rules = games::by_name(listing.name).unwrap();
        let game = AnyGame(rules.clone());
        for side in Side::BOTH {
            assert_eq!(game.side_name(side), rules.side_name(side));
        }
        assert!(game.into_rules().is_built_in());
    }
}
