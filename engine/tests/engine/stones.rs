//! What the small games add to the conformance suite.

use plytree_engine::Outcome::{self, Draw, Loss, Win};
use plytree_engine::games;

use crate::{after, assert_refused, text_after};

const KO: &str = ".xo./xo.o/.xo./.... x";

fn outcome(game: &str, position: &str, line: &str) -> Option<Outcome> {
    let (rules, key) = after(game, position, line).unwrap();
    rules.outcome(&key).unwrap()
}

#[test]
fn a_ko_lasts_for_one_move() {
    assert_eq!(text_after("go-4x4", KO, "c3"), ".xo./x.xo/.xo./.... o b3 0");
    assert_eq!(text_after("go-4x4", KO, "c3 pass"), ".xo./x.xo/.xo./.... x - 1");
    assert_eq!(text_after("go-4x4", KO, "c3 a1 d1 b3"), ".xo./xo.o/.xo./o..x x c3 0");
    // Taking two back is no ko.
    assert_eq!(text_after("go-4x3", "o.xo/xoo./x... x", "b3"), ".xxo/xoo./x... o - 0");
}

#[test]
fn go_is_scored_by_area_and_komi() {
    let board = ".xo./.xo./.xo. x";
    for (game, result) in [("go-4x3", Draw), ("go-4x3-komi0.5", Loss), ("go-4x3-komi-1", Win)] {
        assert_eq!(outcome(game, board, "pass pass"), Some(result));
    }
    assert_eq!(outcome("go-3x3-komi8.5", "", "b2 pass pass"), Some(Loss));
    assert_eq!(outcome("go-3x3-komi9.5", "", "b2 pass pass"), Some(Win));
    assert_eq!(outcome("go-3x3", "", "pass b2 pass"), None);
}

#[test]
fn just_the_reachable_tic_tac_toe_and_legal_go_boards_are_read() {
    for (game, turn, count) in [("tictactoe", "", 5478), ("go-3x3", " x", 12675)] {
        let rules = games::by_name(game).unwrap();
        let board = |number: u32| {
            String::from_iter(
                (0..9).map(|at| ['.', 'x', 'o'][(number / 3u32.pow(at) % 3) as usize]),
            )
        };
        let is_read = |&number: &u32| rules.parse_position(&(board(number) + turn)).is_ok();
        assert_eq!((0..3u32.pow(9)).filter(is_read).count(), count);
    }
}

#[test]
fn othello_has_the_usual_names_and_forced_passes() {
    let (rules, key) = after("othello", "", "").unwrap();
    assert_eq!(
        Vec::from_iter(rules.moves(&key).unwrap().into_iter().map(|mv| mv.text)),
        ["c4", "d3", "e6", "f5"]
    );
    let one_line = format!("{0}OX------XO{0} X;", "-".repeat(27));
    assert_eq!(rules.parse_position(&one_line), Ok(key));
    assert_eq!(outcome("othello", "", "e6 f4 e3 f6 g5 d6 e7 f5 c5"), Some(Loss));
    let stuck = format!("xo....../{0}{0}...xx.../...xx.../{0}{0}........ o", "......../");
    assert_eq!(outcome("othello", &stuck, "pass"), None);
    assert_eq!(outcome("othello", &stuck, "pass c1"), Some(Loss));
}

#[test]
fn games_end_as_their_rules_say() {
    assert_eq!(outcome("connect4", "1212121", ""), Some(Loss));
    assert_eq!(outcome("tictactoe", "xox/xoo/ox.", "c1"), Some(Draw));
    assert_eq!(outcome("takeaway", "5", "3 2"), Some(Win));
}

#[test]
fn errors_name_the_cause() {
    assert_refused(
        "tictactoe",
        &[
            ("xx./.../...", "", "cannot have 2 and 0"),
            ("x../.../... x", "", "the turn is o's"),
            ("xxx/ooo/...", "", "after three stood"),
            ("x../...", "", "3 rows of 3"),
            ("..z/.../...", "", "\"z\" on c3"),
            ("", "b2 b2", "b2 is taken"),
            ("", "d1", "a1 to c3"),
        ],
    );
    assert_refused(
        "connect4-4x4",
        &[
            ("..../..../x.../.o..", "", "column 1 has nothing under it"),
            ("..../..../x.../o...", "", "no disc on top"),
            ("..../o.../ooo./xxxx", "", "after four stood"),
            ("11111", "", "column 1 is full"),
            ("", "5", "from 1 to 4"),
            ("1212121", "3", "the game is over"),
        ],
    );
    assert_refused(
        "go-4x4",
        &[
            (KO, "c3 b3", "ko"),
            (KO, "d4", "suicide"),
            ("ox../x.../..../.... x", "", "group at a4 has no liberty"),
            ("..../..../..../.... x b2", "", "no ko at b2"),
            ("..../..../..../.... x - 3", "", "second pass"),
            ("..../..../..../....", "", "side to move"),
        ],
    );
    assert_refused(
        "othello",
        &[
            (&(".".repeat(64) + " x"), "", "centre"),
            ("", "a1", "turns no disc"),
            ("", "pass", "no other move"),
        ],
    );
    assert_refused(
        "takeaway",
        &[("-1", "", "0 to 1000000"), ("5 third", "", "first or second"), ("2", "3", "at most 2")],
    );
}
