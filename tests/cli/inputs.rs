//! Files as players really have them. `tests/data/inputs` has a small one of each kind.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, levels, stderr};

/// A sandbox with a file of that folder.
fn with(file: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/data/inputs");
    sandbox.write(file, std::fs::read(format!("{folder}/{file}")).unwrap());
    sandbox
}

/// The answers to a file from a shallow tree of `game`, and the exit status.
fn query(game: &str, file: &str) -> (Vec<Value>, i32) {
    let sandbox = with(file);
    sandbox.text(&format!("generate --game {game} --depth 1 --out t"));
    let output = sandbox.command(&format!("query t --file {file} --json")).output().unwrap();
    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    (answers.map(Result::unwrap).collect(), output.status.code().unwrap())
}

#[test]
fn each_game_is_read_whole() {
    for (game, file, plies) in [
        ("chess", "castle-zeros.pgn", 10),
        ("chess", "promotion.pgn", 10),
        ("chess", "semicolon-comment.pgn", 4),
        ("go", "sgf-silent.sgf", 4),
        ("othello", "othello-pass.pgn", 10),
        ("othello", "transcript.txt", 5),
        ("russian", "eval-marks.pdn", 5),
        ("english", "english-letters.pdn", 6),
        ("international", "short-capture.pdn", 2),
    ] {
        let (answers, status) = query(game, file);
        assert_eq!((answers.len(), &answers[0]["plies"], status), (1, &json!(plies), 0), "{file}");
    }
}

#[test]
fn what_cannot_be_played_is_named() {
    for (file, words) in
        [("null-move.pgn", "\"--\" is a null move"), ("variant-tag.pgn", "Variant \"Atomic\"")]
    {
        let (answers, status) = query("chess", file);
        assert!(status == 2 && answers[0]["error"].as_str().unwrap().contains(words), "{file}");
    }
    with("epd-dm-no-semicolon.epd").fails(
        "puzzle --file epd-dm-no-semicolon.epd",
        2,
        "no mate in 2",
    );
}

#[test]
fn positions_are_read_from_among_their_fields() {
    let (answers, status) = query("chess", "epd-list.epd");
    assert_eq!((answers.len(), &answers[0]["depth"], status), (2, &json!(1), 0));
    let (answers, status) = query("connect4", "scored-list.txt");
    assert_eq!((answers.len(), status), (2, 0));
    assert!(answers[1]["position"].as_str().unwrap().ends_with("...oo../...xx.. x"));
    for (game, file) in [("chess", "own-puzzles.epd"), ("english", "fen-tag.pdn")] {
        let tree =
            with(file).json(&format!("generate --game {game} --roots {file} --depth 0 --out t"));
        assert_eq!(tree["nodes"], 2);
    }
}

#[test]
fn puzzles_are_read_from_every_kind_of_file() {
    for (file, ending) in [
        ("csv-moves-ignored.csv", "w - - 0 1 ; mate in 2: Ra8+ Rd8 Rxd8#\n"),
        ("csv-fen-first.csv", "w - - 0 1 ; mate in 1: Rd8#\n"),
        ("bm-mate.epd", "; mate in 2: Kb6 Kb8 Rh8#\n"),
        ("epd-operand.epd", "; mate in 1: Rd8#\n"),
        ("puzzle-pgn.pgn", "; mate in 2: Kb6 Kb8 Rh8#\n"),
    ] {
        let text = with(file).text(&format!("puzzle --file {file}"));
        assert!(text.ends_with(ending) && text.lines().count() == 1, "{file}: {text}");
    }
    let sandbox = with("epd-several-bm.epd");
    sandbox.write("again.json", sandbox.text("puzzle --file epd-several-bm.epd --json"));
    for (file, mv) in
        [("epd-several-bm.epd", "Nexd5"), ("again.json", "Ncxd5"), ("again.json", "Nexd5")]
    {
        let output =
            sandbox.shell(&format!("echo {mv} | plytree puzzle -i --file {file}")).output();
        assert!(
            String::from_utf8(output.unwrap().stdout)
                .unwrap()
                .contains("Solved 1 of 1. Wrong tries: 0")
        );
    }
}

#[test]
fn the_moves_of_a_puzzle_are_found_in_any_cell() {
    let fen = "3r2k1/5ppp/8/8/8/8/R4PPP/6K1 b - - 0 20";
    let sandbox = Sandbox::new();
    for rows in [
        format!("zz001,d8d7 a2a8 d7d8 a8d8,{fen},700"),
        format!("zz001,Rd7 Ra8+ Rd8 Rxd8#,{fen}"),
        format!("a1,{fen},Rd7 Ra8+ Rd8 Rxd8#,700"),
        format!("FEN,Answer\n{fen},20... Rd7 21. Ra8+ Rd8 22. Rxd8#"),
    ] {
        sandbox.write("rows.csv", format!("{rows}\n"));
        let text = sandbox.text("puzzle --file rows.csv");
        assert!(text.ends_with("; mate in 2: Ra8+ Rd8 Rxd8#\n"), "{rows}: {text}");
    }
}

#[test]
fn every_move_that_a_file_gives_solves_its_puzzle() {
    let board = "3r2k1/5ppp/8/8/8/8/R4PPP/6K1 b - -";
    let sandbox = Sandbox::new();
    for (rest, alternatives) in [
        (" bm d8d7, d8d6;", json!(["d8d7", "d8d6"])),
        (" bm Rd7; c0 \"played; d8d6\";", json!(["d8d7"])),
        (" 0 1,d8d7", json!(["d8d7"])),
    ] {
        sandbox.write("one.epd", format!("{board}{rest}\n"));
        assert_eq!(sandbox.json("puzzle --file one.epd")["alternatives"], alternatives, "{rest}");
    }
}

#[test]
fn a_slip_is_not_read_as_something_else() {
    for (game, text, cause) in [
        ("connect4", "4455,1\n4444444,3\n", "4444444"),
        ("takeaway", "position,name\n7,\"Smith\n8,b\n9,c\n", "line 2: a quote is left open"),
        ("chess", "1. e4 {why}-- 2. e5 *\n", "null move"),
        ("chess", "1. e4 (1. d4)-- 2. e5 *\n", "null move"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("roots", text);
        sandbox.fails(&format!("generate --game {game} --roots roots --depth 0 --out t"), 2, cause);
    }
}

#[test]
fn a_game_that_spells_out_the_usual_start_is_an_opening() {
    let sandbox = Sandbox::new();
    let position =
        |flags: &str| sandbox.json(&format!("moves --game pool{flags}"))["position"].clone();
    let start = position("");
    let first = sandbox.json("moves --game pool")["moves"][0]["move"].clone();
    let first = first.as_str().unwrap();
    sandbox.write("roots", format!("[FEN {start}]\n1. {first} *\n"));
    sandbox.text("generate --game pool --roots roots --depth 0 --out t");
    assert_eq!(sandbox.json("query t --id 0")["position"], position(&format!(" --line {first}")));
}

#[test]
fn flags_take_a_transcript_and_a_board_of_hyphens() {
    let moves = |file: &str, flag: &str| {
        let script = format!("plytree moves --game othello --json {flag}\"$(cat {file})\"");
        let output = with(file).shell(&script).output().unwrap();
        serde_json::from_slice::<Value>(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", stderr(&output)))
    };
    let position = "......../......../..xo..../..xxx.../...oxx../...o..../......../........ o";
    assert_eq!(moves("transcript.txt", "--line ")["position"], position);
    assert_eq!(
        moves("dash-position.txt", "--position "),
        moves("dash-position.txt", "--position=")
    );
    Sandbox::new().fails("moves --game othello --position --json", 2, "that is a flag");
}

#[test]
fn more_roots_than_memory_holds_are_sorted_on_disk() {
    let sandbox = Sandbox::new();
    let heaps = (0..900_000u64).map(|step| format!("{}\n", step * 7919 % 600_000));
    sandbox.write("heaps.txt", String::from_iter(heaps));
    let tree = sandbox
        .json("generate --game takeaway --roots heaps.txt --depth 0 --memory 64MiB --out a/t");
    assert_eq!(levels(&tree, "nodes"), [600_000]);
    assert_eq!(sandbox.json("query a/t --id 599999")["position"], "599999 first");
    sandbox.digest("a/t");
}

#[test]
fn an_encoding_can_be_named() {
    let sandbox = Sandbox::new();
    sandbox.write("roots", Vec::from_iter("W:Wa1:Bh8".encode_utf16().flat_map(u16::to_le_bytes)));
    let job = "generate --game russian --roots roots --depth 0 --out t";
    sandbox.fails(&format!("{job} --encoding klingon"), 2, "is no encoding");
    sandbox.text(&format!("{job} --encoding utf-16le"));
    assert_eq!(sandbox.json("query t --file roots --encoding UTF-16LE")["id"], 0);
}
