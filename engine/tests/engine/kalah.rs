//! Rules given as one callable for the whole position.

use plytree_engine::callables::{Board, Piece, Position, PositionGame, Turn};
use plytree_engine::expansion::Expansion;
use plytree_engine::{Error, Game, Outcome, Side};

use crate::Dice;

/// White's six pits and store, and then Black's.
type Pits = [u8; 14];

/// Sows from a pit of the side whose first pit is `home`. Returns whether it moves again.
fn sow(pits: &mut [u8], home: usize, pit: usize) -> bool {
    let store = home + 6;
    let mut at = home + pit;
    for _ in 0..std::mem::take(&mut pits[at]) {
        at = (at + if (at + 1) % 14 == (store + 7) % 14 { 2 } else { 1 }) % 14;
        pits[at] += 1;
    }
    if (home..store).contains(&at) && pits[at] == 1 && pits[12 - at] > 0 {
        pits[store] += std::mem::take(&mut pits[at]) + std::mem::take(&mut pits[12 - at]);
    }
    at == store
}

fn result(pits: &[u8], home: usize) -> Option<Outcome> {
    let own = |home: usize, count: usize| pits[home..home + count].iter().sum::<u8>();
    let outcomes = [Outcome::Loss, Outcome::Draw, Outcome::Win];
    (own(0, 6) == 0 || own(7, 6) == 0)
        .then(|| outcomes[(own(home, 7).cmp(&own(7 - home, 7)) as i8 + 1) as usize])
}

fn start(seeds: u8) -> Pits {
    std::array::from_fn(|pit| if pit % 7 == 6 { 0 } else { seeds })
}

/// Kalah, written for White alone.
fn kalah(seeds: u8) -> PositionGame {
    let first =
        Position::new(Board::new(0, 0).unwrap(), Side::White).with_extra(&start(seeds)).unwrap();
    let turns = |position: &Position| {
        assert_eq!(position.to_move, Side::White);
        Vec::from_iter((0..6).filter(|&pit| position.extra()[pit] > 0).map(|pit| {
            let mut next = position.clone();
            if !sow(next.extra_mut(), 0, pit) {
                next.to_move = Side::Black;
            }
            Turn { code: pit as u32, next }
        }))
    };
    PositionGame::new(first, turns)
        .one_sided()
        .with_outcome(|position: &Position| result(position.extra(), 0))
        .with_evaluation(|position: &Position| {
            i32::from(position.extra()[6]) - i32::from(position.extra()[13])
        })
        .with_move_text(|_, pit| char::from(b'A' + pit as u8).into())
}

/// Perft on a plain array, with each side playing its own pits.
fn plain_perft(pits: Pits, home: usize, depth: u32) -> u64 {
    if depth == 0 || result(&pits, home).is_some() {
        return u64::from(depth == 0);
    }
    let after = |pit| {
        let mut pits = pits;
        let home = if sow(&mut pits, home, pit) { home } else { 7 - home };
        plain_perft(pits, home, depth - 1)
    };
    (0..6).filter(|pit| pits[home + pit] > 0).map(after).sum()
}

#[test]
fn kalah_written_for_one_side_equals_kalah_for_both() {
    for (seeds, depth) in [(4, 7), (1, 12)] {
        let tree = Expansion::new(kalah(seeds)).tree(depth).unwrap();
        let rules = kalah(seeds).into_rules();
        for depth in 0..=depth {
            let expected = plain_perft(start(seeds), 0, depth);
            assert_eq!(tree.level(depth).len() as u64, expected);
            assert_eq!(rules.count_lines(&rules.start(), depth), Ok(expected));
        }
    }
}

#[test]
fn turns_outcomes_and_evaluations_are_the_right_sides() {
    let game = kalah(4);
    let mut dice = Dice::default();
    let mut kept_turns = 0;
    for _ in 0..200 {
        let mut position = game.start();
        let mut pits = start(4);
        let mut home = 0;
        loop {
            assert_eq!((position.extra(), position.to_move == Side::White), (&pits[..], home == 0));
            assert_eq!(game.outcome(&position), Ok(result(&pits, home)));
            assert_eq!(
                game.evaluate(&position),
                Ok(i32::from(pits[home + 6]) - i32::from(pits[13 - home]))
            );
            assert_eq!(game.parse_position(&game.position_text(&position)).as_ref(), Ok(&position));
            let pit = dice.below(6);
            match game.parse_move(&position, &"abcdef"[pit..=pit]) {
                Ok(turn) => position = game.play(&position, &turn),
                Err(_) if result(&pits, home).is_some() => break,
                Err(_) if pits[home + pit] == 0 => continue,
                Err(error) => panic!("{error}"),
            }
            if sow(&mut pits, home, pit) {
                kept_turns += 1;
            } else {
                home = 7 - home;
            }
        }
    }
    assert!(kept_turns > 200);
}

#[test]
fn a_one_sided_game_may_drop_a_piece_or_pass() {
    let game = PositionGame::new(
        Position::new("../..".parse().unwrap(), Side::White),
        |position: &Position| {
            let mut passed = position.clone();
            passed.to_move = Side::Black;
            let mut dropped = passed.clone();
            dropped.board.set(0, Some(Piece::new(Side::White, 2)));
            vec![Turn { code: 0, next: passed }, Turn { code: 1, next: dropped }]
        },
    );
    let rules = game.one_sided().into_rules();
    let after = |line: &str| {
        rules.position_text(
            &line.split(' ').fold(rules.start(), |key, mv| rules.play(&key, mv).unwrap().key),
        )
    };
    assert_eq!(
        [after("1"), after("0 1"), after("1 1"), after("1 0")],
        ["../C. b", ".c/.. w", ".c/C. w", "../C. w"]
    );
}

#[test]
fn text_can_be_the_games_own() {
    let parse = |text: &str| {
        let pits = text
            .split(',')
            .map(str::parse)
            .collect::<Result<Vec<u8>, _>>()
            .map_err(|cause| cause.to_string())?;
        kalah(4).start().with_extra(&pits).map_err(|cause| cause.to_string())
    };
    let game = kalah(4).with_position_text(|position| format!("{:?}", position.extra()), parse);
    let position = game.parse_position("1,0,0,0,0,0,0,2,0,0,0,0,0,0").unwrap();
    assert!(game.position_text(&position).starts_with("[1, 0"));
    assert!(game.parse_position("1,2").unwrap_err().to_string().contains("2 extra bytes"));
}

#[test]
fn a_move_of_another_shape_or_a_repeated_code_is_an_error() {
    let first = kalah(1).start();
    let turn = |extra: &[u8]| Turn { code: 3, next: first.clone().with_extra(extra).unwrap() };
    for (turns, cause) in
        [(vec![turn(&[1])], "1 extra bytes"), (vec![turn(&start(2)); 2], "given twice")]
    {
        let counted =
            PositionGame::new(first.clone(), move |_: &Position| turns.clone()).count_moves(&first);
        assert!(matches!(&counted, Err(Error::Rules(text)) if text.contains(cause)), "{counted:?}");
    }
}
