//! Lines of moves, lists and files, as people write them.

use std::io::Write;

use plytree_engine::games;
use plytree_engine::text::{Item, Line, MAX_ITEM_BYTES, ReadOptions, Reader, read_file};

use crate::read;

#[test]
fn move_numbers_are_no_plies() {
    let rules = games::by_name("russian").unwrap();
    let play = |text| Line::play(&*rules, rules.start(), text);
    assert_eq!(play("1.c3-d4 1... f6-e5").unwrap(), play("c3-d4 f6-e5").unwrap());
    assert_eq!(play("1. c3-d4 f6-e5 2.").unwrap().plies, 2);
    assert_eq!(play("1. c3-d4 c3-d4").unwrap_err().ply, 2);
}

#[test]
fn moves_of_one_length_may_run_together() {
    for (game, apart, together) in [
        ("othello", "d3 c3 b3 b2 e6 a3 a1 c1 pass e3", "D3C3B3B2E6A3A1C1E3"),
        ("othello", "d3 c3 b3 b2 e6 a3 a1 c1 e3", "d3c3b3b2e6a3a1c1pae3"),
        ("connect4", "4 4 5 3", "4453"),
        ("go", "e5 d4 pass", "e5d4 pass"),
    ] {
        let rules = games::by_name(game).unwrap();
        let play = |text| Line::play(&*rules, rules.start(), text).unwrap();
        assert_eq!(play(together), play(apart));
    }
    let transcripts = read("othello", "f5d6c3 40-24\nF5F6 e6\nf5f5");
    assert!(read("othello", "f5d6 c3d3x c4")[0].contains("bad move"));
    assert_eq!(transcripts[..2], ["f5 d6 c3 = 40-24", "f5 f6 e6"]);
    assert!(transcripts[2].starts_with("line 3: ply 2: bad move"));
}

#[test]
fn a_bad_position_spoils_no_other() {
    let list =
        read("russian", "# a comment\n\n \"W:Wa1,c1:Bb8\" \n% another\nW:Wa2:Bb8\nW:Wc3:Bb8");
    assert!(list[1].starts_with("line 5: bad position"));
    assert_eq!([&list[0], &list[2]], ["W:Wa1,c1:Bb8", "W:Wc3:Bb8"]);
}

#[test]
fn fields_beside_a_position_are_passed_over() {
    let obf = format!("{0}OX------XO{0}", "-".repeat(27));
    let fen = "4k3/8/8/8/8/8/8/4K2R w K -";
    for (game, position, fields) in [
        (
            "russian",
            "W:Wa1,c1:Bh8",
            &[" 12", "\t-0.5", " ; a study", " white wins", " {x}", "|1-0"][..],
        ),
        ("connect4", "4455", &[" 18", " -3", ",7"]),
        ("othello", &format!("{obf} X"), &[";", "; d3:+0; c4:+0;", " % one"]),
        ("takeaway", "9 second", &[" 3", " lost"]),
        (
            "chess",
            fen,
            &[" bm Rh8+; id \"a\";", " 3 40", " 0 1 ; note", ",12,x", " 0 1 1-0", "\t+35"],
        ),
    ] {
        let expected = read(game, position);
        assert!(!expected[0].contains("bad"));
        for line in fields.iter().map(|field| format!("{position}{field}")) {
            assert_eq!(read(game, &line), expected, "{line}");
        }
        assert_eq!(read(game, &format!("first,\"{position}\",x")), expected);
    }
}

#[test]
fn a_slip_in_a_position_is_not_taken_for_a_field() {
    for (game, line) in [
        ("russian", "W:Wa1;Bh8"),
        ("russian", "W:Wa1 c1:Bh8"),
        ("russian", "W:Wa1:Bh8, h9"),
        ("international", "W:W31,32 33:B1"),
        ("international", "W:W31:B1,2 3 4"),
        ("russian", "W:Wa1:Bh8;d8,f8"),
        ("chess", "4k3/8/8/8/8/8/8/4K2R w none -"),
        ("international", "W:W31:B1, 99"),
        ("chess", "4k3/8/8/8/8/8/8/4K2R w Kx -"),
        ("chess", "4k3/8/8/8/8/8/8/4K2R w K e9"),
    ] {
        assert!(read(game, line)[0].contains("bad position"), "{line}");
    }
}

#[test]
fn a_table_is_read_by_its_header() {
    for text in [
        "name,Position\n\"two\nlines, and \"\"quotes\"\"\",\"W:Wa1,c1:Bh8\"\n\n,,\nb,W:Wa2:Bh8\n",
        "\u{feff}sep=;\r\n FEN ;score\r\nW:Wa1,c1:Bh8;0,5\r\nFEN;score\r\n# note\r\nW:Wa2:Bh8",
        "fen\nW:Wa1,c1:Bh8\n\n\n\nW:Wa2:Bh8",
    ] {
        let rows = read("russian", text);
        assert_eq!((rows.len(), &*rows[0]), (2, "W:Wa1,c1:Bh8"), "{text}");
        assert!(rows[1].starts_with("line 6: bad position"), "{rows:?}");
    }
    assert_eq!(
        read("russian", "id,fen\n1,W:Wa1,c1:Bh8"),
        ["line 2: the row has 3 cells, and the header 2"]
    );
}

#[test]
fn a_table_is_told_from_tags_and_comments() {
    assert_eq!(read("russian", "Endings,\nof 2026,\nid,fen\n1,W:Wa1:Bh8"), ["W:Wa1:Bh8"]);
    assert_eq!(read("russian", "id,fen\n1,W:Wa1:Bh8\nB:Wa1:Bh8"), ["W:Wa1:Bh8", "B:Wa1:Bh8"]);
    assert!(read("connect4", "id,position\n12")[0].contains("the row has 1 cells"));
    assert_eq!(read("russian", "#,FEN\n#1,W:Wa1:Bh8\n# a note"), ["W:Wa1:Bh8"]);
    assert_eq!(read("chess", "[Event \"Team, Board, 3\"]\n1. e4"), ["e2e4"]);
    assert_eq!(read("go", "Subject: a game\n\n(;B[ee])"), ["e5"]);
}

#[test]
fn content_with_no_item_says_what_was_expected() {
    for (game, text, words) in [
        ("russian", "(;GM[1];B[ee])", "is SGF, but for russian a file has games in PDN"),
        (
            "chess",
            "{only a comment}",
            "holds no position and no game: for chess a file has games in PGN, EPD",
        ),
        ("chess", "id,FEN\n", "holds no position and no game"),
    ] {
        let items = read(game, text);
        assert!(items.len() == 1 && items[0].contains(words), "{items:?}");
    }
    assert_eq!(read("chess", " \n# nothing yet\n"), [""; 0]);
}

#[test]
fn the_limit_is_on_one_game_or_line() {
    let long = "x".repeat(3 * MAX_ITEM_BYTES);
    let list = read("russian", &format!("W:Wa1:Bh8\n{long}\nW:Wa2:Bh8"));
    assert_eq!(list[1], "line 2: a line has at most 4 MiB");
    assert!(list.len() == 3 && list[2].starts_with("line 3"));
    let games = read("russian", &format!("[A \"\"]\n1. c3-d4 {{{long}}} *\n[B \"\"]\n1. c3-c5"));
    assert!(
        games.len() == 2 && games[0].contains("at most 4 MiB") && games[1].starts_with("line 4")
    );
    let closed = format!("1. e4 {{{}}} *\n1. d4 *", &long[..MAX_ITEM_BYTES]);
    assert_eq!(read("chess", &closed), ["line 1: a game has at most 4 MiB", "d2d4"]);
    assert!(read("russian", &format!("id,fen\n\"{long}"))[0].contains("is a quote left open?"));
}

fn items_of(bytes: &[u8], encoding: Option<&str>) -> Vec<plytree_engine::Result<Item>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut options = ReadOptions::default();
    options.encoding = encoding.map(|label| label.parse().unwrap());
    let items = Vec::from_iter(
        Reader::open(file.path(), games::by_name("russian").unwrap(), &options).unwrap(),
    );
    assert_eq!(Some(options.progress.done()), options.progress.total());
    items
}

#[test]
fn a_long_file_reads_the_same_compressed_and_with_any_line_ends() {
    // The first letter that is not ASCII comes late, and games lie across every boundary.
    let game = format!("[Event \"x\"]\n1. c3-d4 {{{}}}\nb6-a5 *\n", "a comment ".repeat(100));
    let text = game.repeat(9000) + "[White \"Иванов\"]\n1. сd4";
    let expected = items_of(text.as_bytes(), None);
    let last = expected[9000].as_ref().unwrap();
    assert_eq!((expected.len(), last.line(), last.tag("white")), (9001, 27_001, Some("Иванов")));

    let windows = encoding_rs::WINDOWS_1251.encode(&text.replace('\n', "\r\n")).0.into_owned();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&windows).unwrap();
    let gzip = gzip.finish().unwrap();
    for bytes in [&windows, &gzip, &zstd::encode_all(text.as_bytes(), 1).unwrap()] {
        assert!(items_of(bytes, None) == expected);
    }
    let cut_short = items_of(&gzip[..gzip.len() / 2], None);
    let (error, whole) = cut_short.split_last().unwrap();
    assert!(error.is_err() && whole.len() > 4000 && *whole == expected[..whole.len()]);
}

#[test]
fn a_few_cyrillic_letters_read_in_any_encoding() {
    for text in ["1. с3–d4 ь6 - с5 2. d4хb6 а7хс5", "1. е3-f4 *", "1.ав4 ва5", "W:Wа1,с1,е1:Вh8"]
    {
        let expected = items_of(text.as_bytes(), None);
        assert!(
            expected[0]
                .clone()
                .unwrap()
                .into_position(&*games::by_name("russian").unwrap())
                .is_ok()
        );
        assert_eq!(items_of(&encoding_rs::WINDOWS_1251.encode(text).0, None), expected, "{text}");
    }
    let named = items_of(b"[White \"\xe0\"]", Some("koi8-r"));
    assert_eq!(named[0].as_ref().unwrap().tag("White"), Some("Ю"));
}

#[test]
fn a_small_file_is_decoded_and_held_to_its_limit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"\xe8\xe3\xf0\xe0\r\nb\r").unwrap();
    let read = |max_bytes| read_file(file.path(), max_bytes, &ReadOptions::default());
    assert_eq!(read(11).unwrap(), "игра\nb\n");
    assert!(read(10).unwrap_err().to_string().contains("larger than"));
}
