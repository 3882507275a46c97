//! Both searches, against plain minimax and against random play.

use std::sync::Arc;

use plytree_engine::callables::{Board, Position, PositionGame, Turn};
use plytree_engine::games::chess::Chess;
use plytree_engine::games::draughts::{Draughts, English, Russian};
use plytree_engine::search::{Algorithm, Search, WIN};
use plytree_engine::{AnyGame, Game, Key, Outcome, Record, Rules, Side, Tension, games};

use crate::{Dice, after};

fn settings(algorithm: Algorithm, amount: u32) -> Search<'static> {
    let mut search = Search::default();
    (search.algorithm, search.threads) = (algorithm, Some(1));
    match algorithm {
        Algorithm::Mcts => search.iterations = Some(amount.into()),
        _ => search.depth = Some(amount),
    }
    search
}

/// The score of each move, with no pruning and no table. Captures are followed up to ply `last`.
fn move_scores<G: Game>(
    game: &G,
    position: &G::Position,
    ply: u32,
    limits: [u32; 2],
    all: bool,
) -> Vec<i32> {
    let mut scores = Vec::new();
    let score = |mv| {
        if all || game.urgency(position, &mv) > 0 {
            let child = game.play(position, &mv);
            let sign = if game.to_move(&child) == game.to_move(position) { 1 } else { -1 };
            scores.push(sign * minimax(game, &child, ply + 1, limits));
        }
    };
    game.moves(position, score).unwrap();
    scores
}

fn minimax<G: Game>(game: &G, position: &G::Position, ply: u32, [depth, last]: [u32; 2]) -> i32 {
    if let Some(outcome) = game.outcome(position).unwrap() {
        return (outcome as i32 - 1) * (WIN - ply as i32);
    }
    let best = |all| move_scores(game, position, ply, [depth, last], all).into_iter().max();
    match game.tension(position) {
        _ if ply < depth => best(true),
        Tension::Forced if ply < last => best(true),
        Tension::Optional if ply < last => best(false).max(game.evaluate(position).ok()),
        _ => game.evaluate(position).ok(),
    }
    .unwrap()
}

/// Some unfinished positions of a random game, its last ones among them.
fn positions(rules: &dyn Rules, dice: &mut Dice) -> Vec<Key> {
    let mut line = vec![rules.start()];
    while let moves @ [_, ..] = &rules.moves(&line[line.len() - 1]).unwrap()[..]
        && line.len() < 150
    {
        line.push(moves[dice.below(moves.len())].key.clone());
    }
    line.pop();
    [dice.below(line.len()), dice.below(line.len()), line.len().saturating_sub(4), line.len() - 1]
        .map(|at| line[at].clone())
        .into()
}

fn check_scores<G: Game>(game: &G, rules: &dyn Rules, capture_plies: u32, leaves: u64) {
    let mut dice = Dice::default();
    for key in [(); 2].into_iter().flat_map(|()| positions(rules, &mut dice)) {
        let depth = (1..8)
            .take_while(|&depth| rules.count_lines(&key, depth).unwrap() < leaves)
            .last()
            .unwrap_or(1);
        let scores = move_scores(
            game,
            &game.decode(&key[..game.key_words()]),
            0,
            [depth, depth + capture_plies],
            true,
        );
        for (threads, unpruned) in [(1, 0), (3, 0), (1, 1), (2, 2)] {
            let mut search = settings(Algorithm::AlphaBeta, depth);
            (search.threads, search.unpruned_plies, search.capture_plies) =
                (Some(threads), unpruned, capture_plies);
            let answer = rules.search(&key, &search).unwrap();
            let case = rules.position_text(&key);
            let best = answer.moves.iter().position(|mv| mv.text == answer.line[0]).unwrap();
            assert_eq!(
                [answer.score, Some(scores[best])],
                [scores.iter().copied().max(); 2],
                "{case}"
            );
            // A search that has found the shortest win ends at that depth, unless all scores are wanted.
            let has_ended_early = unpruned == 0 && answer.depth < Some(depth);
            for (mv, &score) in answer.moves.iter().zip(&scores).filter(|_| !has_ended_early) {
                assert!(
                    mv.score == Some(score) || mv.score.is_none() && unpruned == 0,
                    "{case}: {mv:?}"
                );
            }
            answer.line.iter().fold(key.clone(), |key, text| rules.play(&key, text).unwrap().key);
        }
    }
}

/// Take one to three from a heap. Whoever takes two goes again, and whoever cannot take has lost.
fn again() -> Arc<dyn Rules> {
    let start = Position::new(Board::new(0, 0).unwrap(), Side::White).with_extra(&[30]).unwrap();
    let turns = |position: &Position| {
        Vec::from_iter((1..=position.extra()[0].min(3)).map(|taken| {
            let mut next = position.clone();
            next.extra_mut()[0] -= taken;
            next.to_move = if taken == 2 { next.to_move } else { !next.to_move };
            Turn { code: taken.into(), next }
        }))
    };
    PositionGame::new(start, turns)
        .with_evaluation(|at: &Position| i32::from(at.extra()[0] % 7) - 3)
        .into_rules()
}

#[test]
fn alpha_beta_equals_minimax_in_every_game() {
    let names = games::LIST.iter().map(|listing| listing.name).chain(["go-3x3"]);
    for rules in names.map(|name| games::by_name(name).unwrap()).chain([again()]) {
        check_scores(&AnyGame(rules.clone()), &*rules, 0, 40_000);
    }
}

#[test]
fn alpha_beta_equals_minimax_through_captures() {
    check_scores(&Draughts(Russian), &*Draughts(Russian).into_rules(), 16, 100_000);
    check_scores(&Draughts(English), &*Draughts(English).into_rules(), 16, 100_000);
    check_scores(&Chess, &*Chess.into_rules(), 3, 20_000);
}

/// Tries every reply of the other side.
fn never_loses(rules: &dyn Rules, key: &Key, side: Side, search: &Search) -> bool {
    match rules.outcome(key).unwrap() {
        Some(outcome) => outcome == Outcome::Draw || rules.to_move(key) != side,
        None if rules.to_move(key) == side => never_loses(
            rules,
            &rules.play(key, &rules.search(key, search).unwrap().line[0]).unwrap().key,
            side,
            search,
        ),
        None => {
            rules.moves(key).unwrap().iter().all(|mv| never_loses(rules, &mv.key, side, search))
        }
    }
}

#[test]
fn neither_search_can_lose_tic_tac_toe() {
    let rules = games::by_name("tictactoe").unwrap();
    for search in [settings(Algorithm::AlphaBeta, 9), settings(Algorithm::Mcts, 5000)] {
        assert!(Side::BOTH.iter().all(|&side| never_loses(&*rules, &rules.start(), side, &search)));
    }
}

#[test]
fn both_searches_beat_random_play() {
    const GAMES: usize = 10;
    let mut dice = Dice::default();
    let small = [
        ("chess", 3, 3000),
        ("legions", 2, 3000),
        ("go-5x5-komi0.5", 3, 500),
        ("takeaway", 4, 3000),
        ("connect4", 5, 1000),
    ];
    let others = ["russian", "english", "international", "brazilian", "pool", "othello"]
        .map(|game| (game, 5, 300));
    for (game, depth, iterations) in small.into_iter().chain(others) {
        for search in [settings(Algorithm::AlphaBeta, depth), settings(Algorithm::Mcts, iterations)]
        {
            let rules = games::by_name(game).unwrap();
            let wins = (0..GAMES).filter(|round| {
                let side = Side::BOTH[round % 2];
                let mut record = Record::new(rules.clone(), rules.start());
                while record.ending().unwrap().is_none() {
                    let mut search = search;
                    let mut moves = rules.moves(record.position()).unwrap();
                    search.history = record.history();
                    let text = match rules.to_move(record.position()) == side {
                        true => rules.search(record.position(), &search).unwrap().line.remove(0),
                        false => moves.remove(dice.below(moves.len())).text,
                    };
                    record.play(&text).unwrap();
                }
                record.ending().unwrap().unwrap().winner == Some(side)
            });
            let wins = wins.count();
            assert!(10 * wins >= 9 * GAMES, "{game}, {:?}: {wins} of {GAMES}", search.algorithm);
        }
    }
}

#[test]
fn mcts_is_repeatable_and_keeps_its_limits() {
    let (rules, key) = after("connect4", "445566", "").unwrap();
    let mut search = settings(Algorithm::Mcts, 2001);
    let answer = rules.search(&key, &search).unwrap();
    assert_eq!(rules.search(&key, &search).unwrap(), answer);
    assert_eq!(
        (answer.value.unwrap().to_string(), answer.moves[2].result),
        ("win in 1".into(), Some(1.0))
    );
    search.seed = 1;
    assert_ne!(rules.search(&key, &search).unwrap().moves, answer.moves);
    (search.threads, search.memory, search.iterations) = (Some(3), 1 << 20, Some(100_000));
    assert_eq!(rules.search(&rules.start(), &search).unwrap().nodes, 100_000);
}

#[test]
fn mcts_follows_the_formula() {
    // From a heap of 2, taking one always wins, and taking both always loses.
    let (rules, key) = after("takeaway", "2", "").unwrap();
    for exploration in [0.5, std::f64::consts::SQRT_2, 4.0] {
        let mut search = settings(Algorithm::Mcts, 500);
        let mut visits = [1u64; 2];
        search.exploration = exploration;
        for total in 2..500 {
            let bonus = |visits: u64| exploration * (f64::from(total).ln() / visits as f64).sqrt();
            visits[usize::from(bonus(visits[1]) > 1.0 + bonus(visits[0]))] += 1;
        }
        assert!(rules.search(&key, &search).unwrap().moves.iter().map(|mv| mv.visits).eq(visits));
    }
}
