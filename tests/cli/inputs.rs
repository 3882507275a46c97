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
