use plytree_engine::{games, pdn};
use proptest::prelude::*;

use crate::seeded;

fn is_pdn(text: &str) -> bool {
    pdn::is_pdn(text, &*games::by_name("russian").unwrap())
}

/// Each game's moves, or its fault.
fn read(game: &str, text: &str) -> Vec<String> {
    let rules = games::by_name(game).unwrap();
    let moves = |replay: pdn::Replay| {
        Vec::from_iter(replay.plies.into_iter().map(|ply| ply.text)).join(" ")
    };
    pdn::read(text)
        .map(|record| record.replay(&*rules).map_or_else(|fault| fault.to_string(), moves))
        .collect()
}

#[test]
fn a_russian_game_reads_the_same_however_it_is_written() {
    for text in [
        "1. c3-d4 b6-c5 2. d4:b6 a7:c5 1-0",
        "[Event \"x\"]\r\n[GameType \"25,B,8,8,N1,0\"]\r\n\r\n1.c3-d4 b6-c5\r\n2.\r\nd4xb6 a7xc5 *\r\n",
        "# from a book\n1. c3-d4* 1... b6-c5; 2. d4:b6 a7:c5#\n; the end",
        "1. c3-d4 b6-c5 {compare\nW:Wa1:Bh8\n} 2. d4:b6 a7:c5",
        "[Event \"x\"]\n\n[FEN \"W:W21-32:B1-12\"]\n\n[Round \"1\"]\n\n1. c3-d4 b6-c5\n\n2. d4:b6 a7:c5",
        "1.cd4 bc5 2.d:b6 a:c5",
        "01. C3D4! B6C5?! 2. d4:b6* (?) $1 2... a7:c5* 1/2-1/2",
        "1. с3–d4 ь6 - с5 2. d4хb6 * а7хс5 ½-½ {the end}",
        "% note (\n1. c3-d4 {[%clk 1:55:21]\n)} (1. a3-b4 (1. e3-f4 {)}) b6-a5) 1. ... b6-c5 2. d4:b6 a7:c5 3. 0-2",
        "1. c3-d4 {a {b} c} b6-c5 {a { b} 2. d4:b6 {c} . a7:c5 3. - - 2-0",
        "1. 22-18 09-14 2. 18x 9 5x14 1-9",
        "[FEN \"W:W21-32:B1-12.\"][Setup \"1\"] 1. c3-d4 b6-c5 2. d4:b6 a7:c5 0-0",
        "[ White  \"a \"b\" [c]\" ]\n[FEN \"\"]\n[Round 3]\n1. c3-d4 b6-c5 2. d4:b6 a7:c5",
    ] {
        assert!(is_pdn(text), "{text}");
        assert_eq!(read("russian", text), ["c3-d4 b6-c5 d4:b6 a7:c5"], "{text}");
    }
}

#[test]
fn numbered_moves_are_told_from_results() {
    assert_eq!(
        read("international", "1. 3228 19-23 2. 28x19 14x23 1-1"),
        ["32-28 19-23 28x19 14x23"]
    );
    assert_eq!(
        read("international", "[FEN \"B:W50:BK1\"] 1. 1-18 50-45 2. 18- 1 1-1"),
        ["1-18 50-45 18-1"]
    );
    assert_eq!(read("international", "[FEN \"W:WK2:B7,8,17,18\"] 1. 2x2"), ["2x11x22x13x2"]);
    assert_eq!(read("english", "1. 11-15 22-18 2. 15x22 1-0"), ["11-15 22-18 15x22"]);
}

#[test]
fn an_open_turn_is_settled_by_the_first_move() {
    assert_eq!(read("pool", "1. 11-15 22-18 * 1. c3-d4 *"), ["f6-e5 c3-d4", "c3-d4"]);
    assert_eq!(read("russian", "[FEN \"?:W29:B4\"] 1. h8-g7"), ["h8-g7"]);
}

#[test]
fn games_are_parted_by_results_tags_or_numbers() {
    let text = "1. c3-d4 * 1. a3-b4 b6-a5 2. b4-c5\n1. e3-f4\n[FEN \"W:Wa1\"]\n\n[FEN \"W:Wc1\"]\n1. c1-b2 /FEN \"B:W:Bh8\"/ 1... h8-g7";
    assert_eq!(read("russian", text), ["c3-d4", "a3-b4 b6-a5 b4-c5", "e3-f4", "", "c1-b2 h8-g7"]);
    assert_eq!(
        read("russian", "1. c3-d4 b6-a5\n1. a3-b4\n1. e3-f4"),
        ["c3-d4 b6-a5", "a3-b4", "e3-f4"]
    );
    assert_eq!(read("russian", "[FEN \"W:Wa1\"]\n\n[Event \"x\"]\n1. c3-d4"), ["", "c3-d4"]);
    let game = pdn::read("[White \" O\\\"Neil \"] [Bianco \"\"]").next().unwrap();
    assert_eq!(Vec::from_iter(game.tags()), [("White", "O\"Neil"), ("Bianco", "")]);
}

#[test]
fn a_fault_is_named_and_spoils_only_its_own_game() {
    let too_long = format!("[FEN \"W:WKa1:BKb8\"] {}", "a1-b2 b8-a7 b2-a1 a7-b8 ".repeat(2501));
    for (bad, cause) in [
        ("1. c3-d4\nc3-d4 2. a3-b4 1-0", "line 3: ply 2: bad move \"c3-d4\""),
        ("1. 22-18 4-6 1-0", "ply 2"),
        ("[GameType \"29\"] 1. c3-d4", "GameType 29 is another game"),
        ("1. 22-18 9-15", "ply 2"),
        ("1. c3-d4 { never", "line 2: a comment is never closed"),
        ("1. c3-d4 (1. a3-b4", "a variation is never closed"),
        ("1. c3-d4 )", "\")\" is out of place"),
        ("[FEN \"W:Wa2\"]", "a2 is a light square"),
        ("[GameType \"20\"] 1. 32-28", "GameType 20 is international"),
        ("[White \"open", "a tag is written as"),
        (&"(".repeat(100_000), "nest more than 64"),
        (&too_long, "at most 10000 plies"),
    ] {
        let games =
            read("russian", &format!("[Event \"1\"]\n{bad}\n[Event \"2\"]\n1. a3-b4 {{}} *"));
        assert!(games.len() == 2 && games[0].contains(cause) && games[1] == "a3-b4", "{games:?}");
    }
}

#[test]
fn a_list_of_positions_is_not_taken_for_games() {
    for text in [
        "W:Wa1:Bh8\nnonsense 1",
        "# 2 of them\n\"b:wa1,c1:bh8\"",
        "B:Bh8:Wa1",
        "nonsense",
        "",
        "[Event \"x\"]\nW:Wa1\nW:Wc1",
    ] {
        assert!(!is_pdn(text), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_text_is_read_to_its_end(text in r#"([\[\]{}()"/*%$.х× \n-]|[0-9]{1,2}|FEN|c3|d4|x|é){0,30}"#) {
        let games = read("russian", &format!("{text}\n*\n[Event \"last\"]\n1. a3-b4"));
        prop_assert_eq!(games.last().unwrap(), "a3-b4");
    }
}
