use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use plytree_engine::walk::{Cache, Walk};
use plytree_engine::{Key, Rules, games};

fn breadth_first(rules: &dyn Rules, root: &Key, depth: u32) -> HashSet<Key> {
    let mut seen = HashSet::from([root.clone()]);
    let mut frontier = vec![root.clone()];
    for _ in 0..depth {
        let children = frontier.iter().flat_map(|key| rules.moves(key).unwrap()).map(|mv| mv.key);
        frontier = children.filter(|key| seen.insert(key.clone())).collect();
    }
    seen
}

/// Kings reach most positions by a long way first, and by a short one later.
#[test]
fn each_cache_reaches_exactly_the_positions_of_the_breadth_first_tree() {
    for (game, position, depth) in [
        ("russian", "W:WKc1,a3:BKb8,h6", 6),
        ("english", "W:WK29,K30:BK4,3", 10),
        ("russian", "W:W21-32:B1-12", 7),
    ] {
        let rules = games::by_name(game).unwrap();
        let root = rules.parse_position(position).unwrap();
        let expected = breadth_first(&*rules, &root, depth);
        for cache in [Cache::None, Cache::Thread, Cache::Global] {
            for (threads, memory) in [(1, 1 << 24), (3, 1 << 24), (2, 1 << 14)] {
                let seen = Mutex::new(HashSet::new());
                let observer = |key: &[u64]| _ = seen.lock().unwrap().insert(key.to_vec());
                let mut walk = Walk::new(depth);
                (walk.cache, walk.threads, walk.memory) = (cache, threads, memory);
                walk.observer = Some(&observer);
                let tally = rules.walk(&root, &walk).unwrap();
                assert!(
                    *seen.lock().unwrap() == expected,
                    "{position}, {cache:?}, {threads} threads"
                );
                assert_eq!(tally.cache_hit > 0, cache != Cache::None);
                assert_eq!(tally.cycle > 0, position.contains('K'));
            }
        }
    }
}

#[test]
fn each_branch_ends_for_one_cause() {
    let rules = games::by_name("english").unwrap();
    let tally = |position, depth| {
        let mut walk = Walk::new(depth);
        walk.cache = Cache::None;
        let tally = rules.walk(&rules.parse_position(position).unwrap(), &walk).unwrap();
        [tally.visited, tally.terminal, tally.depth_limit, tally.cycle]
    };
    assert_eq!(tally("W:WK14:B18", 5), [2, 1, 0, 0]);
    // Each king has one step out of its corner, and then four, of which one leads back.
    assert_eq!(tally("W:WK29:BK4", 4), [1 + 1 + 1 + 4 + 16, 0, 15, 1]);
}

#[test]
fn a_walk_stops_when_its_time_is_up() {
    let rules = games::by_name("russian").unwrap();
    let mut walk = Walk::new(100);
    walk.time = Some(Duration::from_millis(20));
    assert!(rules.walk(&rules.start(), &walk).unwrap().stopped);
}
