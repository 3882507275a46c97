use serde_json::{Value, json};

use crate::sandbox::{Sandbox, stderr};

fn with_tree() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 3 --out t");
    sandbox
}

/// The answers to `bytes` on standard input, and the exit status.
fn ask(sandbox: &Sandbox, bytes: impl AsRef<[u8]>) -> (Vec<Value>, i32) {
    sandbox.write("input", bytes);
    let output = sandbox.shell("plytree query t --file - --json < input").output().unwrap();
    let answers = String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    (answers, output.status.code().unwrap_or_else(|| panic!("{}", stderr(&output))))
}

#[test]
fn every_ply_of_a_game_is_looked_up_in_any_encoding() {
    let sandbox = with_tree();
    let id = |line| sandbox.json(&format!("query t --line '{line}'"))["id"].clone();
    let ids = [id("c3-d4"), id("c3-d4 b6-a5"), id("c3-d4 b6-a5 b2-c3"), json!(null)];
    let expected = json!({
        "game": 1, "input_line": 1, "tags": {"White": "Иванов", "Black": "Н"}, "plies": 4,
        "result": null, "winner": null, "start_id": 0, "ids": ids, "sampled": false,
    });
    let text =
        "[White \"Иванов\"]\n[Black \"Н\"]\n\n1.сd4 ba5 {ход Kingsrowа} 2.bс3 (2.ab4) ab6 *\n";
    for bytes in [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        encoding_rs::WINDOWS_1251.encode(text).0.into_owned(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ] {
        assert_eq!(ask(&sandbox, bytes), (vec![expected.clone()], 0));
    }
    let summary =
        format!("game 1 (Иванов - Н): 4 plies, in the tree from ply 0 to 3 (node {})\n", ids[2]);
    assert_eq!(sandbox.text("query t --file input"), summary);
    assert_eq!(ask(&sandbox, b"[White \"M\xfcller\"]").0[0]["tags"]["White"], "Müller");
}

#[test]
fn a_bad_game_is_reported_and_the_others_are_answered() {
    let sandbox = with_tree();
    let (answers, status) = ask(&sandbox, "1. c3-d4 *\n1. c3-c5 *\n1. a3-b4 b6-a5 *");
    assert_eq!((status, &answers[0]["plies"], &answers[2]["plies"]), (2, &json!(1), &json!(2)));
    assert!(answers[1]["error"].as_str().unwrap().starts_with("game 2, line 2: ply 1: bad move"));
    sandbox.fails(
        "query t --file input",
        2,
        "input: 1 of 3 games are bad; the first is game 2, line 2",
    );
}

#[test]
fn a_list_is_answered_line_by_line() {
    let sandbox = with_tree();
    let (mut answers, status) =
        ask(&sandbox, "\u{feff}w:w21-32:b1-12\r\n\r\n# note\nW:Wa2\n \"W:Wа1,c1:Вh8\" ");
    assert_eq!((answers.len(), status), (3, 2));
    assert_eq!(answers[0].as_object_mut().unwrap().remove("input_line"), Some(json!(1)));
    assert_eq!(answers[0], sandbox.json("query t --id 0"));
    assert!(answers[1]["error"].as_str().unwrap().starts_with("line 4: bad position"));
    assert_eq!(
        (&answers[2]["position"], &answers[2]["found"]),
        (&json!("W:Wa1,c1:Bh8"), &json!(false))
    );
}

#[test]
fn a_line_with_no_end_is_refused() {
    let sandbox = with_tree();
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len(1 << 30).unwrap();
    sandbox.fails("query t --file huge", 2, "line 1: a game or a line has at most 4 MiB");
    sandbox.fails("query t --file absent", 2, "cannot read absent");
}

#[test]
fn a_games_result_names_its_winner() {
    let sandbox = with_tree();
    let (answers, _) = ask(&sandbox, "1. c3-d4 2-0\n1. c3-d4 1/2-1/2\n[Result \"0-1\"] 1. c3-d4 *");
    let results =
        Vec::from_iter(answers.iter().map(|game| json!([game["result"], game["winner"]])));
    assert_eq!(json!(results), json!([["2-0", "first"], ["1/2-1/2", null], ["0-1", "second"]]));
}
