//! Chess and other games in PGN.

use crate::read;

#[test]
fn a_chess_game_reads_the_same_however_it_is_written() {
    let fen = "[FEN \"4k3/1P6/8/8/5p2/8/6P1/4K2R w K -\"]\n";
    for moves in [
        "1. g4 fxg3 2. O-O Kd7 3. b8=N+ 1-0",
        "1.g4 fxg3e.p. 2.0-0 Kd7 3.b8N+ 1 - 0",
        "1 g4 fxg3 e.p. 2 o-o ♚d7 3 b8(N) 1–0",
        "1. g4 +/- fxg3 ± 2. 0-0!? N Kd7 =/∞ 3. b8=♘ +- 1-0",
        "1. g4 ; a comment ) 1-0\n1... fxg3 (1... f3 ; {\n) 2. O-O $1 {a { b} Kd7 3. b7b8n 1-0",
    ] {
        let games = read("chess", &format!("{fen}{moves}"));
        assert!(
            games.len() == 1 && games[0].starts_with("g2g4 f4g3 e1g1 e8d7 b7b8n = 1"),
            "{games:?}"
        );
    }
}

#[test]
fn a_null_move_is_named_unless_it_is_a_pass() {
    for null in ["--", "Z0", "0000", "@@@@"] {
        for text in [format!("1. e4 {null} 2. e5"), format!("1. e4 e5 2.{null} Nc6")] {
            assert!(read("chess", &text)[0].contains("is a null move"), "{text}");
        }
    }
    assert_eq!(read("go", "1. e5 -- 2. d4"), ["e5 pass d4"]);
    assert_eq!(read("chess", "[FEN \"4k3/8/8/8/8/8/8/4K2R b\"] 1. -- Kd7"), ["e8d7"]);
}

#[test]
fn a_variant_must_be_the_games_own() {
    for (game, variant, is_own) in [
        ("chess", "Standard", true),
        ("chess", "From Position", true),
        ("chess", "Chess960", false),
        ("chess", "Three-check", false),
        ("english", "American/English", true),
        ("international", "Frisian", false),
        ("brazilian", "Russian", false),
    ] {
        let refusal = format!("line 1: Variant {variant:?} is another game, not {game}");
        assert_eq!(
            read(game, &format!("[Variant \"{variant}\"]")),
            [if is_own { "" } else { &refusal }]
        );
    }
}

#[test]
fn a_result_comes_from_the_tag_or_the_moves_or_the_rules() {
    assert_eq!(
        read(
            "chess",
            "[Result \"1-0\"] 1. e4 *\n[Result \"*\"] 1. e4 0-1\n1. f3 e5 2. g4 Qh4#\n1. e4 *"
        ),
        ["e2e4 = 1-0", "e2e4 = 0-1", "f2f3 e7e5 g2g4 d8h4 = 0-1", "e2e4"]
    );
    assert_eq!(read("othello", "1. F5 D6 30-34"), ["f5 d6 = 30-34"]);
}

#[test]
fn stars_alone_part_games() {
    assert_eq!(read("chess", "e4 e5 * d4 * c4"), ["e2e4 e7e5", "d2d4", "c2c4"]);
    assert_eq!(read("russian", "c3-d4 b6-a5 * a3-b4 *\ne3-f4"), ["c3-d4 b6-a5", "a3-b4", "e3-f4"]);
    assert_eq!(read("russian", "1. c3-d4 *\na3-b4 *"), ["c3-d4", "a3-b4"]);
    assert_eq!(read("russian", "c3-d4 b6-c5 d4:b6* a7:c5* *"), ["c3-d4 b6-c5 d4:b6 a7:c5"]);
}
