//! The exported edge table against the children that a `Tree` gives.

use std::collections::BTreeMap;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use plytree_engine::Game;

use super::maze::Maze;
use super::{grow, tiny};
use crate::export::{Selection, Table, TableReader};
use crate::{Depth, Job, Resources, Tree};

#[test]
fn moves_that_coincide_are_one_edge_at_every_key_width() {
    for key_words in plytree_engine::KEY_WIDTHS {
        let out = tempfile::tempdir().unwrap();
        let rules = Maze { rooms: 900, key_words, doors: 12 }.into_rules();
        grow(&Job::new(rules.clone(), Depth::All), out.path(), &tiny(2, 0));
        let tree = Tree::open_with(out.path(), rules, None).unwrap();
        let mut expected = BTreeMap::new();
        for node in (0..).map_while(|id| tree.node(id).unwrap()) {
            for edge in tree.children(&node).unwrap() {
                expected
                    .entry((node.id, edge.id.unwrap()))
                    .or_insert((edge.successor.text, 0))
                    .1 += 1;
            }
        }
        assert!(expected.values().any(|(_, moves)| *moves > 1));

        let mut found = Vec::new();
        for batch in
            TableReader::new(&tree, Table::Edges, &Selection::default(), &Resources::default())
                .unwrap()
        {
            let batch = batch.unwrap();
            let id = |name, row| batch[name].as_primitive::<Int64Type>().value(row) as u64;
            let texts = batch["move"].as_string::<i32>();
            let moves = batch["moves"].as_primitive::<Int32Type>();
            found.extend((0..batch.num_rows()).map(|row| {
                ((id("src", row), id("dst", row)), (texts.value(row).into(), moves.value(row)))
            }));
        }
        assert_eq!(found, Vec::from_iter(expected));
    }
}
