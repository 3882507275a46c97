//! Mates, against a prover with no shortcuts.

use plytree_engine::puzzle::{self, Patience, Puzzle, Quiz, Request, Verdict, generate, prove};
use plytree_engine::text::Reader;
use plytree_engine::{Error, Outcome, Rules};

use crate::{Dice, after};

fn mate(position: &str, moves: u32) -> Option<Puzzle> {
    prove(&after("chess", position, "").unwrap().1, moves, Patience::default()).unwrap().mate
}

/// The moves that mate within `moves`.
fn keys(rules: &dyn Rules, key: &[u64], moves: u32) -> Vec<String> {
    let is_lost = |key: &[u64]| match rules.outcome(key).unwrap() {
        Some(outcome) => outcome == Outcome::Loss,
        None => {
            moves > 1
                && rules
                    .moves(key)
                    .unwrap()
                    .iter()
                    .all(|reply| !keys(rules, &reply.key, moves - 1).is_empty())
        }
    };
    rules.moves(key).unwrap().into_iter().filter(|mv| is_lost(&mv.key)).map(|mv| mv.text).collect()
}

fn puzzles(mate: u32, count: u64, threads: usize) -> Vec<Puzzle> {
    let mut request = Request::new(mate, 5);
    let mut puzzles = Vec::new();
    request.count = count;
    request.threads = Some(threads);
    generate(&request, |puzzle| {
        puzzles.push(puzzle);
        Ok::<_, Error>(())
    })
    .unwrap();
    puzzles
}

#[test]
fn odd_moves_mate_too() {
    for (position, moves, key) in [
        ("6nb/5Ppk/7p/8/8/8/8/K7 w", 1, "f7f8n"),
        // A queen would stalemate.
        ("8/5P1k/5K2/8/8/8/8/8 w", 2, "f7f8r"),
        // Only from g1 does the king guard g2.
        ("8/8/8/8/4p1p1/2N1pkp1/8/4K2R w K", 1, "e1g1"),
        // Taking the pawn opens the rank.
        ("8/5K2/7p/R2pP2k/6pp/8/8/8 w - d6", 1, "e5d6"),
    ] {
        let found = mate(position, 3).unwrap();
        assert_eq!((found.mate_in, &*found.solution[0]), (Some(moves), key));
    }
    assert_eq!(mate("7k/8/5K2/8/8/8/8/6N1 w", 4), None);
}

#[test]
fn proofs_equal_a_plain_search() {
    let (rules, mut key) = after("chess", "", "").unwrap();
    let mut dice = Dice::default();
    let mut mates = 0;
    for _ in 0..1500 {
        let expected = (1..=2).find(|&moves| !keys(&*rules, &key, moves).is_empty());
        let found = prove(&key, 2, Patience::default()).unwrap().mate;
        assert_eq!(found.and_then(|mate| mate.mate_in), expected, "{}", rules.position_text(&key));
        mates += usize::from(expected.is_some());
        let moves = rules.moves(&key).unwrap();
        key = if moves.is_empty() || dice.below(120) == 0 {
            rules.start()
        } else {
            moves[dice.below(moves.len())].key.clone()
        };
    }
    assert!(mates > 20);
}

#[test]
fn puzzles_have_one_key_and_are_the_same_on_any_threads() {
    let (rules, _) = after("chess", "", "").unwrap();
    for (moves, count) in [(1, 20), (2, 20), (3, 2)] {
        let made = puzzles(moves, count, 1);
        assert!(made.len() as u64 == count && made == puzzles(moves, count, 3));
        for Puzzle { key, mate_in, solution, .. } in made {
            assert_eq!(
                (mate_in, keys(&*rules, &key, moves)),
                (Some(moves), solution[..1].to_vec())
            );
            assert!(moves == 1 || keys(&*rules, &key, moves - 1).is_empty());
        }
    }
}

#[test]
fn a_quiz_takes_any_move_that_mates_as_soon() {
    let puzzle = mate("k7/8/2K5/8/8/8/8/7R w", 5).unwrap();
    for (first, reply, last) in [("Kb6", "a8b8", "Rh8"), ("c6c7", "a8a7", "Ra1#")] {
        let mut quiz = Quiz::new(&puzzle);
        assert!(quiz.play("Rh9", Patience::default()).is_err());
        assert_eq!(
            [
                quiz.play("Rh8+", Patience::default()),
                quiz.play(first, Patience::default()),
                quiz.play("Rh2", Patience::default())
            ],
            [Verdict::Wrong, Verdict::Right(reply.into()), Verdict::Wrong].map(Ok)
        );
        assert_eq!(quiz.play(last, Patience::default()), Ok(Verdict::Solved));
    }
}

#[test]
fn a_puzzle_reads_back_from_the_lines_that_it_writes() {
    let read = |text: &str| {
        let file = Reader::from_text(text, puzzle::rules()).unwrap();
        puzzle::read(file).next().unwrap().unwrap().puzzle.unwrap()
    };
    let mate = read("6k1/5ppp/8/8/8/8/8/R3K3 w - -");
    assert_eq!(mate.solution, ["a1a8"]);
    let either = read("4k3/8/8/3q4/8/2N1N3/8/4K3 w - - bm Ncxd5 Nexd5; pv 1. Ncxd5 Kd7");
    assert_eq!(
        (&either.solution[..], &either.alternatives[..]),
        (&["c3d5".into()][..], &["e3d5".into()][..])
    );
    let fork = "r3k3/8/7p/3N4/8/8/8/4K3 w - - 0 1";
    for text in
        [format!("FEN,Answer\n{fork},d5c7 e8d7 c7a8"), format!("{fork},1500,d5c7 e8d7 c7a8")]
    {
        assert_eq!(read(&text).solution, ["d5c7", "e8d7", "c7a8"]);
    }
    assert_eq!(read("k7/8/2K5/8/8/8/8/7R w - - bm Kb6; dm 2; pv Kb6;").mate_in, Some(2));
    for puzzle in [mate, either] {
        for line in [puzzle.to_fen_line().unwrap(), puzzle.to_epd().unwrap()] {
            assert_eq!(read(&line), puzzle, "{line}");
        }
    }
}
