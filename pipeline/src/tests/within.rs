//! Partial trees, against a plain search among the same positions.

use std::collections::{BTreeMap, BTreeSet};

use plytree_engine::{Key, Record, games, pdn};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{grow, judge, tiny};
use crate::{Cell, Control, Dedup, Depth, GameFiles, Job, Resources, Tree, annotate};

/// Games that choose among a few moves, so that they often meet.
fn seeded_games(game: &str) -> Vec<Record> {
    let rules = games::by_name(game).unwrap();
    let play = |seed: u64| {
        let mut record = Record::new(rules.clone(), rules.start());
        for ply in 0..60u64 {
            let moves = rules.moves(record.position()).unwrap();
            let choice =
                xxh3_64_with_seed(&ply.to_le_bytes(), seed) as usize % moves.len().clamp(1, 3);
            moves.get(choice).map(|mv| record.play(&mv.text).unwrap());
        }
        record
    };
    (0..150).map(play).collect()
}

#[test]
fn a_partial_tree_is_the_tree_of_its_files_positions() {
    for (game, dedup) in [
        ("russian", Dedup::Global),
        ("chess", Dedup::Global),
        ("othello", Dedup::Global),
        ("russian", Dedup::Level),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (out, file) = (&folder.path().join("tree"), folder.path().join("games"));
        let records = seeded_games(game);
        let text = String::from_iter(
            records.iter().map(|record| pdn::write(record, ["a", "b"]).unwrap() + "\n"),
        );
        // Several copies make a file that threads share in batches.
        let copies = 1 + (600 << 10) / text.len();
        std::fs::write(&file, text.repeat(copies)).unwrap();
        let rules = records[0].rules();
        let files = GameFiles::new([file]);
        let job =
            Job { within: Some(files.clone()), dedup, ..Job::new(rules.clone(), Depth::Plies(70)) };
        let memory_plan = &tiny(2, 1 << 20);
        assert!(grow(&job, out, memory_plan).partial);
        assert_eq!(judge(&job, out, memory_plan).problems, [""; 0]);
        annotate::games(out, rules, &files, &Resources::default(), Control::default()).unwrap();

        let mut games_at = BTreeMap::<&Key, i64>::new();
        for positions in records.iter().map(|record| BTreeSet::from_iter(record.positions())) {
            positions
                .into_iter()
                .for_each(|key| *games_at.entry(key).or_default() += copies as i64);
        }
        let mut expected = vec![(rules.start(), None)];
        let mut parents = 0..1;
        for _ in 0..70 {
            let earlier = BTreeSet::from_iter(
                expected.iter().map(|(key, _)| key).filter(|_| dedup == Dedup::Global),
            );
            let mut level = BTreeMap::new();
            for parent in parents {
                let children =
                    rules.moves(&expected[parent].0).unwrap().into_iter().map(|mv| mv.key);
                for child in
                    children.filter(|key| games_at.contains_key(key) && !earlier.contains(key))
                {
                    level.entry(child).or_insert(Some(parent as u64));
                }
            }
            parents = expected.len()..expected.len() + level.len();
            expected.extend(level);
        }

        let tree = Tree::open(out).unwrap();
        let mut stored = Vec::new();
        tree.scan(0..u64::MAX, |node| stored.push((node.key.to_vec(), node.parent))).unwrap();
        assert_eq!(stored, expected, "{game}");
        for (id, (key, _)) in (0..).zip(&stored) {
            assert_eq!(tree.cell("games", id).unwrap(), Some(Cell::Integer(games_at[key])));
        }
    }
}
