//! What must hold for every game: the built-in ones, and those made of callables.

use std::collections::HashMap;
use std::sync::Arc;

use plytree_engine::callables::{Board, PieceGame, Position, PositionGame, Turn};
use plytree_engine::{Error, Game, Key, Rules, Side, check, games};
use proptest::prelude::*;
use proptest::sample::Index;

use super::reference::{assert_stored, search};
use super::{grow, judge, russian, seeded, sized, tiny};
use crate::{Dedup, Depth, Job};

pub(super) fn every_game() -> Vec<Arc<dyn Rules>> {
    let sizes = [
        "connect4-4x4",
        "connect4-8x7",
        "othello-4x4",
        "othello-6x6",
        "connect4-5x6",
        "go-2x2",
        "go-4x3-komi0.5",
        "go-7x7",
    ];
    let names = games::LIST.iter().map(|listing| listing.name).chain(sizes);
    let mut all = Vec::from_iter(names.map(|name| games::by_name(name).unwrap()));
    all.push(
        PieceGame::new(russian::initial_board(), Side::White, russian::is_valid, russian::moves_of)
            .into_rules(),
    );

    // Three counters that wrap round. Adding to the last keeps the turn.
    let start = Position::new(Board::new(0, 0).unwrap(), Side::White).with_extra(&[0; 3]).unwrap();
    let counters = PositionGame::new(start, |position: &Position| {
        Vec::from_iter((0..3).map(|counter| {
            let mut next = position.clone();
            next.extra_mut()[counter] = position.extra()[counter].wrapping_add(1) % 9;
            next.to_move = if counter == 2 { next.to_move } else { !next.to_move };
            Turn { code: counter as u32, next }
        }))
    });
    all.push(counters.into_rules());
    all
}

/// The positions of a game in which `choices` pick the moves.
pub(super) fn line(rules: &dyn Rules, choices: &[Index]) -> Vec<Key> {
    let mut line = vec![rules.start()];
    for choice in choices {
        let moves = rules.moves(&line[line.len() - 1]).unwrap();
        line.extend((!moves.is_empty()).then(|| choice.get(&moves).key.clone()));
    }
    line
}

#[test]
fn keys_and_texts_round_trip_and_moves_are_playable() {
    for rules in every_game() {
        let findings = check(&*rules, 1200, 1).unwrap();
        assert_eq!(findings.problems, [""; 0], "{}", rules.name());
        assert!(findings.positions > 20);
    }
}

/// `text` with a symbol added, dropped or replaced at each of some places.
fn damage(text: &str, edits: &[(Index, u8, char)]) -> String {
    let mut symbols = Vec::from_iter(text.chars());
    for &(place, kind, symbol) in edits {
        let place = place.index(symbols.len() + 1);
        let end = symbols.len().min(place + usize::from(kind > 0));
        symbols.splice(place..end, (kind < 2).then_some(symbol));
    }
    symbols.into_iter().collect()
}

fn edits() -> impl Strategy<Value = Vec<(Index, u8, char)>> {
    let likely =
        prop::sample::select(Vec::from_iter("0123456789abeghkpqrwxoABKNOPQRW./,:*- ".chars()));
    prop::collection::vec(
        (any::<Index>(), 0..3u8, prop_oneof![9 => likely, 1 => any::<char>()]),
        1..4,
    )
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn stored_trees_equal_a_plain_search(choices: [Index; 60], root: Index) {
        for rules in every_game() {
            let line = line(&*rules, &choices);
            let job = Job { roots: root.get(&line[..line.len() - 1]).clone().into(), ..Job::new(rules, Depth::All) };
            let jobs = [Dedup::Global, Dedup::Level].map(|dedup| sized(Job { dedup, ..job.clone() }, 400));
            for job in &jobs {
                let out = tempfile::tempdir().unwrap();
                let memory_plan = tiny(2, 1 << 20);
                grow(job, out.path(), &memory_plan);
                assert_stored(job, out.path());
                prop_assert_eq!(judge(job, out.path(), &memory_plan).problems, [""; 0]);
            }

            // A position repeats only at the levels where the game says that it can.
            let mut first_depths = HashMap::new();
            for (depth, level) in (0..).zip(search(&jobs[1])) {
                for key in level.nodes.into_keys() {
                    let first = *first_depths.entry(key).or_insert(depth);
                    prop_assert!(first == depth || job.rules.recurrence().allows(depth - first));
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn damaged_text_is_refused_or_sound(choices: [Index; 40], at: Index, damages in prop::collection::vec(edits(), 60)) {
        for rules in every_game() {
            let key = at.get(&line(&*rules, &choices)).clone();
            let moves = rules.moves(&key)?;
            for edits in &damages {
                match rules.parse_position(&damage(&rules.position_text(&key), edits)) {
                    Ok(read) => {
                        prop_assert_eq!(&rules.parse_position(&rules.position_text(&read))?, &read);
                        for child in rules.moves(&read)?.iter().step_by(7) {
                            prop_assert_eq!(&rules.parse_position(&rules.position_text(&child.key))?, &child.key);
                        }
                        let diagram = rules.diagram(&read);
prop_assert!(diagram.to_string().ends_with(&diagram.caption));
                    }
                    Err(error) => prop_assert!(matches!(error, Error::Input(_))),
                }
                let text = moves.get(at.index(moves.len().max(1))).map_or("", |mv| &mv.text);
                for text in [text.into()].into_iter().chain(rules.san(&key, text).unwrap_or_default()) {
                    match rules.play(&key, &damage(&text, edits)) {
                        Ok(played) => prop_assert!(moves.contains(&played)),
                        Err(error) => prop_assert!(matches!(error, Error::Input(_))),
                    }
                }
                if let Ok(other) = games::by_name(&damage(&rules.name(), edits)) {
                    prop_assert_eq!(games::by_name(&other.name())?.name(), other.name());
                }
            }
        }
    }
}
