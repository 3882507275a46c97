//! `annotate --from` with CSV, and `annotate --games`.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const START: &str = "W:Wa1,c1,e1,g1,b2,d2,f2,h2,a3,c3,e3,g3:Bb6,d6,f6,h6,a7,c7,e7,g7,b8,d8,f8,h8";

fn russian(depth: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.text(&format!("generate --game russian --depth {depth} --out t"));
    sandbox
}

fn columns(sandbox: &Sandbox, node: &str) -> Value {
    sandbox.json(&format!("query t {node}"))["columns"].take()
}

#[test]
fn rows_update_their_nodes_and_no_others() {
    let sandbox = russian(2);
    sandbox.write(
        "a.csv",
        "ID,Score,Liked,Name,depth\n1,5,TRUE,x,1\n2,-7,,y,1\n999,1,false,z,9\n1,6,,x,1\n",
    );
    let report = sandbox.json("annotate t --from a.csv");
    assert_eq!(
        report["columns"],
        json!([{"name": "score", "type": "integer"}, {"name": "liked", "type": "boolean"}])
    );
    assert_eq!([&report["rows"], &report["nodes"], &report["missing"]], [4, 2, 1]);
    assert_eq!(report["first_missing"], json!(["line 4"]));
    assert_eq!(report["left_out"], json!(["depth", "name"]));
    assert_eq!(columns(&sandbox, "--id 1"), json!({"score": 6, "liked": true}));

    sandbox.write("b.csv", format!("position,score\n\"{START}\",0.5\nW:Wa1:Bb8,1\n"));
    assert_eq!(sandbox.json("annotate t --from b.csv")["missing"], 1);
    let root = sandbox.json("query t");
    assert_eq!(root["columns"], json!({"score": 0.5, "liked": null}));
    let second = root["moves"].as_array().unwrap().iter().find(|mv| mv["id"] == 2).unwrap();
    assert_eq!(second["columns"], json!({"score": -7.0, "liked": null}));

    sandbox.text("annotate t --drop Score");
    assert_eq!(columns(&sandbox, "--id 1"), json!({"liked": true}));
    sandbox.fails("annotate t --drop score", 2, "its columns are: liked");
}

#[test]
fn a_spreadsheets_file_reads_as_a_clean_one() {
    let sandbox = russian(1);
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [
        "\u{feff}id,score\r\n3,1234.5\r\n,\r\n".into(),
        "sep=;\nMy scores;\n\nid;score;\n3;1.234,5;\n".into(),
        "\"id\",\"score\"\r\"3.0\",\"1,234.5\"".into(),
        "id;other;score\n3;7,5;1.234,5\n".into(),
        ",id , score\n0, 3 , 1234.5\n".into(),
        utf16("\u{feff}id\tscore\r\n3\t1\u{a0}234,5\r\n"),
    ] {
        sandbox.write("a.csv", bytes);
        assert_eq!(sandbox.json("annotate t --from a.csv")["rows"], 1);
        assert_eq!(columns(&sandbox, "--id 3")["score"], 1234.5);
        sandbox.text("annotate t --drop score");
    }
}

#[test]
fn the_other_cells_tell_a_decimal_sign_from_one_that_parts_thousands() {
    let sandbox = russian(5);
    for (text, score) in [
        ("id\tscore\n1,000\t1,234\n2\t1,234,567\n", 1234.0),
        ("id;score\n1.000;1.234\n2;2,5\n", 1234.0),
        ("id;score\n1.000;1,234\n", 1.234),
        ("id,score\n1000,\"1,234\"\n2,\"0,5\"\n", 1.234),
    ] {
        sandbox.write("a.csv", text);
        sandbox.text("annotate t --from a.csv");
        assert_eq!(columns(&sandbox, "--id 1000")["score"].as_f64(), Some(score), "{text}");
    }
}

#[test]
fn a_bad_row_is_named_and_changes_nothing() {
    let sandbox = russian(1);
    sandbox.write("a.csv", "id,score\n1,9007199254740993\n");
    sandbox.text("annotate t --from a.csv");
    let before = sandbox.files("t");
    for (text, words) in [
        ("id,score\n1,9\n2,good\n", "line 3: score is \"good\""),
        ("id,other\n1,good\n2,4\n", "line 2: other is \"good\""),
        ("id,other\n1,good\n", "line 2: other is \"good\""),
        ("id,score\n1,true\n", "line 2: score is true here"),
        ("id,score\n1,9\n-2,1\n", "line 3: -2 is no id"),
        ("id,score\n1,9\n,1\n", "line 3: it has no id"),
        ("id,score\n1,9,9\n", "line 2: the row has 3 cells"),
        ("id,score\n1,99999999999999999999\n", "line 2: score: 99999999999999999999 does not fit"),
        ("position,score\nW:Wz9,1\n", "line 2: bad position"),
        ("id,score\n2,0.5\n", "has the integer 9007199254740993, which no float can hold"),
        ("id,a\n1,9007199254740993\n2,0.5\n", "line 2: a is 9007199254740993"),
        ("id,value\n1,2\n", "keeps these names for its own: value"),
        ("id,a,A\n1,2,3\n", "two columns named"),
        ("node,score\n1,2\n", "a column named id or position"),
        ("PAR1 and no more", "cannot read a.csv"),
    ] {
        sandbox.write("a.csv", text);
        sandbox.fails("annotate t --from a.csv", 2, words);
        assert!(sandbox.files("t") == before, "{text}");
    }
}

#[test]
fn a_position_is_every_node_of_it_unless_the_id_is_one_of_those() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --position W:WKa1:BKb8 --depth 4 --dedup level --out t");
    let again = "--line 'a1-b2 b8-a7 b2-a1 a7-b8'";
    sandbox.write("a.csv", "id,position,mark\n5,W:WKa1:BKb8,1\n");
    assert_eq!(sandbox.json("annotate t --from a.csv")["nodes"], 2);
    sandbox.write("a.csv", "id,position,mark\n0,W:WKa1:BKb8,2\n");
    sandbox.text("annotate t --from a.csv");
    assert_eq!(
        [columns(&sandbox, ""), columns(&sandbox, again)],
        [json!({"mark": 2}), json!({"mark": 1})]
    );
}

#[test]
fn a_game_counts_once_in_a_position_for_the_side_that_started() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game chess --depth 2 --out t");
    sandbox.write("a.pgn", "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 1-0\n\n1. Nf3 d5 1/2-1/2\n");
    sandbox.write("b.pgn", "1. e4 e5 0-1\n\n1. Nf3 *\n\n1. e5 *\n");
    sandbox.fails("annotate t --games a.pgn b.pgn", 2, "b.pgn, line 5: ply 1");
    assert_eq!(sandbox.json("stats t")["columns"], json!([]));
    for _ in 0..2 {
        let report = sandbox.json("annotate t --games a.pgn b.pgn --skip-bad");
        assert_eq!([&report["games"], &report["plies"], &report["skipped"]], [4, 10, 1]);
        let counts = |games, wins, draws, losses| json!({"games": games, "first_wins": wins, "draws": draws, "second_wins": losses});
        assert_eq!(columns(&sandbox, ""), counts(4, 1, 1, 1));
        assert_eq!(columns(&sandbox, "--line Nf3"), counts(3, 1, 1, 0));
        assert!(columns(&sandbox, "--line d4")["games"].is_null());
    }

    // In English draughts Black starts.
    sandbox.text("generate --game english --depth 1 --out e");
    sandbox.write("e.pdn", "1. 11-15 1-0\n");
    sandbox.text("annotate e --games e.pdn");
    assert_eq!(sandbox.json("query e")["columns"]["first_wins"], 1);
}
