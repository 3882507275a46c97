//! Go in SGF, and Othello in GGF.

use plytree_engine::text::{Item, Reader};
use plytree_engine::{Side, games};

use crate::read;

#[test]
fn the_main_line_takes_the_first_branch() {
    let text = "(;GM[1]SZ[9]RE[W+0.5]C[a \\] ;B[aa\\]]\n;B[ia](;W[];B[ai](;W[tt])(;W[bb]))(;W[cc]))\n\n(;B[ee];B[dd])";
    assert_eq!(read("go", text), ["j9 pass a1 pass = W+0.5", "e5 pass d6"]);
}

#[test]
fn stones_are_set_up_and_tags_take_their_usual_names() {
    let rules = games::by_name("go-3x3").unwrap();
    let mut reader =
        Reader::from_text("(;SZ[3]PB[One]RE[B+R]AB[aa:ab][cc];W[bb];AE[aa];B[ca])", rules.clone())
            .unwrap();
    let game = reader.next().unwrap().unwrap();
    assert_eq!(game.tag("Black"), Some("One"));
    let Item::Game { replay: Ok(replay), .. } = game else { panic!("{game:?}") };
    assert_eq!(rules.position_text(&replay.start), "x../x../..x o - 0");
    assert_eq!(rules.position_text(&replay.plies[1].key), "..x/xo./..x o - 0");
    assert_eq!(replay.result.unwrap().winner, Some(Side::Black));
}

#[test]
fn a_fault_spoils_only_its_own_game() {
    for (bad, cause) in [
        ("(;GM[1]SZ[19];B[pd])", "SZ is \"19\", another board than go"),
        ("(;GM[3];B[ee])", "GM is \"3\", another game"),
        ("(;GM[1];B[ee]\n;W[ee])", "line 2: ply 2: bad move"),
        ("(;GM[1];B[zz])", "no point of a 9x9 board"),
        ("(;GM[1];B[ee]", "never closed"),
    ] {
        let games = read("go", &format!("{bad}\n(;GM[1];B[aa])"));
        assert!(games.len() == 2 && games[0].contains(cause) && games[1] == "a9", "{games:?}");
    }
}

#[test]
fn othello_reads_from_ggf() {
    let board = format!("{0} ---O*--- ---*O--- {0}", ["--------"; 3].join(" "));
    let text = format!("(;GM[Othello]PC[x]TY[8]RE[-12.000]BO[8 {board} *]B[d3//0.01]W[C5/1.5/];)");
    assert_eq!(read("othello", &text), ["d3 c5 = -12.000"]);
}
