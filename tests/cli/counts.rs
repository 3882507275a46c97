//! Every game against its published counts, through perft and through stored trees.

use std::collections::BTreeMap;

use plytree_engine::games;
use plytree_pipeline::Tree;

use crate::sandbox::{Sandbox, levels};

/// Larger counts are left to `make deep`.
const QUICK: u64 = 1_000_000;

pub(crate) struct Row {
    pub(crate) game: &'static str,
    position: &'static str,
    depth: &'static str,
    pub(crate) figure: &'static str,
}

pub(crate) fn rows(measure: &str) -> Vec<Row> {
    let rows =
        include_str!("../data/counts.tsv").lines().map(|line| Vec::from_iter(line.split('\t')));
    let rows = rows.filter(|row| row.get(2) == Some(&measure));
    rows.map(|row| Row { game: row[0], position: row[1], depth: row[3], figure: row[4] }).collect()
}

fn counts(measure: &str, most: u64) -> Vec<(Row, u64)> {
    let counts = rows(measure).into_iter().map(|row| (row.figure.parse().unwrap(), row));
    let counts =
        Vec::from_iter(counts.filter(|&(count, _)| count <= most).map(|(count, row)| (row, count)));
    assert!(!counts.is_empty());
    counts
}

fn check_perft(most: u64) {
    let sandbox = Sandbox::new();
    for (Row { game, position, depth, .. }, count) in counts("perft", most) {
        let start =
            if position == "start" { String::new() } else { format!("--position '{position}'") };
        let command = format!("perft --game {game} --depth {depth} {start}");
        assert_eq!(sandbox.json(&command)["leaves"], count, "{command}");
    }
}

fn check_levels(most: u64) {
    let mut published = BTreeMap::<_, Vec<_>>::new();
    for (row, count) in counts("level", most) {
        let known = published.entry(row.game).or_default();
        // The last levels of a game are small again, but lie behind the large ones.
        known.extend((row.depth == known.len().to_string()).then_some(count));
    }
    for (game, counts) in published {
        let command =
            format!("generate --game {game} --depth {} --dedup level --out tree", counts.len() - 1);
        assert_eq!(levels(&Sandbox::new().json(&command), "nodes"), counts, "{game}");
    }
}

fn check_totals(most: u64) {
    for (Row { game, .. }, count) in counts("total", most) {
        assert_eq!(
            Sandbox::new().json(&format!("generate --game {game} --depth all --out tree"))["nodes"],
            count,
            "{game}"
        );
    }
}

fn check_boards(most: u64) {
    for (Row { game, .. }, count) in counts("boards", most) {
        let sandbox = Sandbox::new();
        let rules = games::by_name(game).unwrap();
        sandbox.text(&format!("generate --game {game} --depth all --out tree"));
        let mut is_seen = vec![false; 3usize.pow(rules.diagram(&rules.start()).cells.len() as u32)];
        let number = |key: &[u64]| {
            let board = rules.to_squares(key).unwrap().board;
            board.squares().fold(0, |number, at| {
                3 * number + board.get(at).map_or(2, |stone| stone.side() as usize)
            })
        };
        let tree = Tree::open(&sandbox.path("tree")).unwrap();
        tree.scan(0..u64::MAX, |node| is_seen[number(node.key)] = true).unwrap();
        assert_eq!(is_seen.iter().filter(|&&is_seen| is_seen).count() as u64, count, "{game}");
    }
}

#[test]
fn perft_equals_the_published_counts() {
    check_perft(20 * QUICK);
}

#[test]
fn stored_trees_have_the_published_counts() {
    check_levels(QUICK);
    check_totals(4 * QUICK);
    check_boards(QUICK);
}

#[test]
#[ignore = "deep"]
fn deep_counts_equal_the_published_ones() {
    [check_perft, check_levels, check_totals, check_boards]
        .iter()
        .for_each(|check| check(u64::MAX));
}
