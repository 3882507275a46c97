//! Feeds the readers of files with sound texts that were damaged at random. They must not panic or
//! hang, and what they accept must be legal. `make fuzz` runs it for minutes.

use std::time::{Duration, Instant};

use plytree_engine::text::{Item, Reader};
use plytree_engine::{Rules, games};

/// A text for each parser, with its game.
const SEEDS: [(&str, &str); 11] = [
    (
        "chess",
        "[Event \"a\"]\n[FEN \"4k3/1P6/8/8/5p2/8/6P1/4K2R w K -\"]\n1. g4 {c} fxg3 e.p. (1... f3 ;x\n) 2. 0-0 Kd7 3. b8=N+ ± 1-0\n1. e4 -- *",
    ),
    (
        "international",
        "[FEN \"W:WK4:B13,20,32,37\"]\n1. 4x15* 37-41 /FEN \"B:W50:BK1\"/ 2... 1- 6 2-0\n32-28 *",
    ),
    ("english", "[Variant \"English\"]\n1. c3-d4 f6-e5 2. d4xf6 ½-½"),
    (
        "chess",
        "k7/8/2K5/8/8/8/8/7R w - - c0 \"a; b\"; bm Kb6 dm 2\nx,k7/8/2K5/8/8/8/8/7R w - - 0 1,c6b6",
    ),
    ("chess", "sep=;\nid;FEN;Moves\n\"a\n\"\"b\";k7/8/2K5/8/8/8/8/7R w;Kb6\n;;\n"),
    (
        "russian",
        "W:Wa1, c1:Bh8 12\n{\"position\": \"W:Wa1:Bh8\", \"a\": [1, null]}\n\"B:Wa1,c1:Bh8\",x",
    ),
    (
        "othello",
        "f5d6c3d3c4 33-31\n---------------------------OX------XO--------------------------- X; d3:+0;",
    ),
    ("othello", "[Result \"33-31\"]\n1. D3 C3 2. B3B2 3. E6 A3 4. A1 C1 5. E3 33-31"),
    (
        "othello",
        "(;GM[Othello]RE[+2.0]BO[8 -------- -------- -------- ---O*--- ---*O--- -------- -------- -------- *]B[d3//1]W[C5];)",
    ),
    (
        "go-5x5",
        "(;GM[1]SZ[5]C[a\\]]AB[aa:bb][ee]PL[W];W[cc](;B[];AE[aa]AW[da];W[dd])(;B[cd]))(;B[cc])",
    ),
    ("connect4", "4455 18\n1. 4 45 2. 3 *"),
];

const PIECES: [&str; 30] = [
    "\n", " ", "\"", "[", "]", "(", ")", "{", "}", ";", ",", ":", "-", "--", "=", "/", "*", ".",
    "\\", "#", "0", "1", "8", "x", "a", "Q", "é", "х", "♕", "\u{feff}",
];

fn damage(text: &str, dice: &mut fastrand::Rng) -> String {
    let mut letters = Vec::from_iter(text.chars());
    for _ in 0..dice.usize(1..6) {
        let start = dice.usize(..=letters.len());
        let end = letters.len().min(start + dice.usize(..4));
        let other = SEEDS[dice.usize(..SEEDS.len())].1;
        let new = match dice.u8(..8) {
            0 => Vec::new(),
            1 => letters[start..].iter().copied().take(dice.usize(..40)).collect(),
            2 => other.chars().skip(dice.usize(..other.len())).take(dice.usize(..20)).collect(),
            _ => PIECES[dice.usize(..PIECES.len())].chars().collect(),
        };
        letters.splice(start..end, new);
    }
    letters.into_iter().collect()
}

/// Whether `item` was accepted.
fn check(rules: &dyn Rules, item: Item) -> bool {
    if let Item::Game { replay: Ok(replay), .. } = &item {
        replay.plies.iter().fold(&replay.start, |key, ply| {
            assert_eq!(
                rules.play(ply.reset.as_ref().unwrap_or(key), &ply.text).unwrap().key,
                ply.key
            );
            &ply.key
        });
    }
    let Ok(key) = item.into_position(rules) else { return false };
    assert_eq!(rules.parse_position(&rules.position_text(&key)), Ok(key));
    true
}

/// Damages each seed again and again, for as long as `goes_on` says after so many rounds.
fn fuzz(goes_on: impl Fn(u64, Duration) -> bool + Sync) {
    let fuzz_seed = |number: usize| {
        let (game, seed) = SEEDS[number];
        let rules = games::by_name(game).unwrap();
        let mut dice = fastrand::Rng::with_seed(number as u64);
        let mut text = seed.to_owned();
        let mut accepted = 0;
        let began = Instant::now();
        for round in (0..).take_while(|&round| goes_on(round, began.elapsed())) {
            // Damage piles up for a few rounds.
            text = damage(if round % 4 == 0 { seed } else { &text }, &mut dice);
            let read = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                let items = Reader::from_text(&text, rules.clone()).into_iter().flatten();
                items
                    .take(text.len() + 2)
                    .flatten()
                    .map(|item| check(&*rules, item))
                    .collect::<Vec<_>>()
            }));
            let items = read.unwrap_or_else(|_| panic!("{game}: {text:?}"));
            assert!(items.len() <= text.len(), "{game} never ends: {text:?}");
            accepted += items.into_iter().filter(|&is_accepted| is_accepted).count();
        }
        assert!(accepted > 100, "{seed:?} is too brittle to test anything");
    };
    std::thread::scope(|scope| {
        for number in 0..SEEDS.len() {
            let fuzz_seed = &fuzz_seed;
            scope.spawn(move || fuzz_seed(number));
        }
    });
}

#[test]
fn damaged_files_are_refused_or_sound() {
    fuzz(|round, _| round < 3000);
}

#[test]
#[ignore = "takes minutes"]
fn deep_damaged_files_are_refused_or_sound() {
    let seconds = std::env::var("PLYTREE_FUZZ_SECONDS").map_or(120, |text| text.parse().unwrap());
    fuzz(|_, elapsed| elapsed.as_secs() < seconds);
}
