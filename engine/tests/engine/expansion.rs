use std::sync::Mutex;

use plytree_engine::expansion::{Expansion, Flow, MAX_DEPTH};
use plytree_engine::games::draughts::{Draughts, Russian};
use plytree_engine::{Error, Game};

const GAME: Draughts<Russian> = Draughts(Russian);

#[test]
fn a_tree_is_the_same_for_any_threads() {
    for merges in [false, true] {
        let [one, three] = [1, 3].map(|threads| {
            let tree =
                Expansion::new(GAME).threads(threads).merge_transpositions(merges).tree(7).unwrap();
            let nodes = (0..).map_while(|id| tree.node(id));
            Vec::from_iter(
                nodes.map(|node| (node.position(), node.parent().map(|parent| parent.id()))),
            )
        });
        assert!(one == three && one.len() == if merges { 44_545 } else { 237_442 });
    }
}

#[test]
fn merged_moves_lead_back_up_the_tree_and_it_ends() {
    let root = GAME.parse_position("W:WKa1:BKb8").unwrap();
    let tree = Expansion::new(GAME)
        .from_position(root)
        .merge_transpositions(true)
        .tree(MAX_DEPTH)
        .unwrap();
    assert!(
        tree.depth() < 20 && tree.level(3).any(|node| node.children().any(|child| child.id() == 0))
    );
    for node in (0..).map_while(|id| tree.node(id)) {
        let played = node.moves().unwrap().into_iter().map(|mv| GAME.play(&node.position(), &mv));
        assert!(played.eq(node.children().map(|child| child.position())));
        assert_eq!(node.line().unwrap().len() as u32, node.depth());
    }
}

#[test]
fn a_tree_past_its_limit_is_an_error() {
    for (merges, depth) in [(false, 8), (true, 9)] {
        let expansion = Expansion::new(GAME).merge_transpositions(merges).memory(10 << 20);
        assert_eq!(
            expansion.clone().tree(100).unwrap_err(),
            Error::OutOfMemory { depth, limit: 10 << 20 }
        );
        assert!(expansion.tree(depth - 1).is_ok());
    }
    assert!(matches!(Expansion::new(GAME).tree(MAX_DEPTH + 1), Err(Error::Input(_))));
    assert!(matches!(Expansion::new(GAME).threads(0).tree(1), Err(Error::Input(_))));
}

#[test]
fn a_stream_visits_every_sequence_with_its_line() {
    for threads in [1, 3] {
        let coverage = Expansion::new(GAME).threads(threads).stream(6, |node| {
            assert_eq!(
                node.line().iter().fold(GAME.start(), |at, mv| GAME.play(&at, mv)),
                *node.position()
            );
            Flow::Continue
        });
        let coverage = coverage.unwrap();
        assert_eq!(
            (&coverage.visited[..], coverage.stopped),
            (&[1, 7, 49, 302, 1469, 7482, 37986][..], false)
        );
    }
}

#[test]
fn a_stream_skips_and_stops() {
    let depths = Mutex::new(Vec::new());
    let coverage = Expansion::new(GAME).threads(1).stream(9, |node| {
        let mut depths = depths.lock().unwrap();
        depths.push(node.depth());
        match (depths.len(), node.depth()) {
            (11, _) => Flow::Stop,
            (_, 2) => Flow::Skip,
            _ => Flow::Continue,
        }
    });
    assert!(coverage.unwrap().stopped);
    assert_eq!(*depths.lock().unwrap(), [0, 1, 2, 2, 2, 2, 2, 2, 2, 1, 2]);
    assert!(Expansion::new(GAME).merge_transpositions(true).stream(1, |_| Flow::Continue).is_err());
}
