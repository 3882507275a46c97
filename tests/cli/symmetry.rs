//! Folded trees, against the published series and as a user meets them.

use std::collections::BTreeMap;

use plytree_engine::{Outcome, Side};
use plytree_pipeline::Tree;
use serde_json::{Value, json};

use crate::paths::{counted, series};
use crate::sandbox::{Sandbox, levels};

fn published(game: &str, measure: &str) -> Vec<u64> {
    series(game, measure).into_iter().map(|(_, figure)| figure as u64).collect()
}

fn by_ply(stats: &Value, field: &str) -> Vec<u64> {
    levels(&json!({"levels": stats["values"]}), field)
}

#[test]
fn tic_tac_toe_has_765_classes() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game tictactoe --depth all --symmetry --out t");
    sandbox.text("solve t");
    let stats = sandbox.json("stats t --values");
    assert_eq!(json!([stats["nodes"], stats["symmetry"]]), json!([765, true]));
    assert_eq!(levels(&stats, "nodes"), published("tictactoe", "positions_sym"));
    assert_eq!(by_ply(&stats, "finished"), published("tictactoe", "terminal_sym"));
    assert_eq!(by_ply(&stats, "images").iter().sum::<u64>(), 5478);
    assert_eq!(counted(&sandbox.json("count t"), "finished").iter().sum::<u128>(), 255_168);
    assert_eq!(sandbox.json("query t --line 'a1 b1 c1'")["columns"]["paths"], "2");
    sandbox.digest("t");
    sandbox.fails("generate --game tictactoe --depth all --out t", 2, "it is folded by symmetry");
}

fn check_connect_four(depth: usize) {
    let stats = Sandbox::new()
        .json(&format!("generate --game connect4 --depth {depth} --symmetry --out t"));
    assert_eq!(levels(&stats, "nodes"), published("connect4", "positions_sym")[..=depth]);
}

#[test]
fn connect_four_has_its_classes() {
    check_connect_four(11);
}

#[test]
#[ignore = "deep"]
fn deep_connect_four_has_its_classes() {
    check_connect_four(16);
}

#[test]
fn king_and_rook_have_their_18_classes() {
    let sandbox = Sandbox::new();
    let stats = sandbox.json("generate --game chess --material krk --depth all --symmetry --out t");
    assert_eq!(stats["material"], "KRvK");
    sandbox.text("solve t");
    let tree = Tree::open(&sandbox.path("t")).unwrap();
    let mut classes = BTreeMap::<_, u64>::new();
    tree.scan(tree.level(0).unwrap(), |node| {
        if tree.rules().to_move(node.key) == Side::Black {
            let value = tree.value(node.id).unwrap().unwrap();
            assert_ne!(value.outcome, Outcome::Win);
            *classes.entry(value.distance).or_default() += 1;
        }
    })
    .unwrap();
    let expected =
        ["draws_sym", "losses_sym_by_mate_depth"].map(|measure| published("chess-KRK", measure));
    assert_eq!(Vec::from_iter(classes.into_values()), expected.concat());

    let black_wins = sandbox.json("query t --position '7K/8/6k1/8/8/8/8/r7 b'");
    assert_eq!(json!([black_wins["distance"], black_wins["best"]]), json!([1, ["a1a8"]]));
}

#[test]
fn english_tables_have_the_published_placements() {
    let choose = |items: u64, taken: u64| {
        (0..taken).fold(1, |ways, step| ways * (items - step) / (step + 1))
    };
    // A table leaves out the boards of one colour, whose men have 28 squares.
    let of_one_colour = |pieces: u64| {
        (0..=pieces).map(move |men| 2 * choose(28, men) * choose(32 - men, pieces - men))
    };
    let placements: u64 = published("english", "placements_of_n_pieces")[..4].iter().sum();
    let one_turn = placements - (1..=4).flat_map(of_one_colour).sum::<u64>();
    for (flag, turns) in [("--symmetry", 1), ("", 2)] {
        let stats = Sandbox::new()
            .json(&format!("generate --game english --pieces 4 --depth 0 {flag} --out t"));
        assert_eq!(stats["nodes"], turns * one_turn);
    }
}

#[test]
fn a_line_starts_at_the_root_or_says_that_it_does_not() {
    let sandbox = Sandbox::new();
    for root in ["1", "7"] {
        let other = if root == "1" { "7" } else { "1" };
        sandbox.text(&format!(
            "generate --game connect4 --position {root} --depth 2 --symmetry --out {root}"
        ));
        let own = sandbox.json(&format!("query {root} --line '3 3'"));
        assert_eq!(json!([own["line"], own["line_from"]]), json!([["3", "3"], null]));
        let image = format!("query {root} --position {other}55");
        let start = &sandbox.json(&format!("query {root} --position {other}"))["position"];
        assert_eq!(
            json!([sandbox.json(&image)["line"], sandbox.json(&image)["line_from"]]),
            json!([["5", "5"], start])
        );
        assert!(sandbox.text(&image).contains("starts from an image of the root"));
    }
    sandbox.fails(
        "generate --game connect4 --position 7 --depth 3 --symmetry --out 1",
        2,
        "another position",
    );

    // No pawn runs sideways, so no line leads to this board turned on its side.
    sandbox.text(
        "generate --game chess --position '8/P7/8/8/8/2k5/8/7K w' --depth 1 --symmetry --out pawn",
    );
    let turned = sandbox.json("query pawn --position 'K7/8/8/8/8/2k5/8/7Q b'");
    assert_eq!(json!([turned["line"], turned["line_to"].is_string()]), json!([["a7a8q"], true]));
}

#[test]
fn columns_answer_in_the_colours_that_were_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("games.pdn", "1. c3-d4 b6-a5 2-0\n1. c3-d4 f6-g5 2-0\n1. c3-b4 f6-e5 0-2\n");
    sandbox.write("marks.csv", "position,mark\n\"B:Wa1,c1,e1,g1,b2,d2,f2,h2,a3,d4,e3,g3:Bb6,d6,f6,h6,a7,c7,e7,g7,b8,d8,f8,h8\",7\n");
    let [plain, folded] = ["", "--symmetry"].map(|flag| {
        sandbox
            .text(&format!("generate --game russian --depth 3 --dedup level {flag} --out t{flag}"));
        for job in [
            "annotate TREE --games games.pdn",
            "annotate TREE --from marks.csv",
            "count TREE",
            "annotate TREE --score alphabeta --depth 2",
            "minimax TREE",
        ] {
            sandbox.text(&job.replace("TREE", &format!("t{flag}")));
        }
        let answer = sandbox.json(&format!("query t{flag} --line c3-d4"));
        let moves =
            answer["moves"].as_array().unwrap().iter().map(|mv| json!([mv["move"], mv["columns"]]));
        json!([answer["columns"], answer["line"], answer["best"], Vec::from_iter(moves)])
    });
    assert_eq!(json!([folded[0]["first_wins"], folded[0]["mark"]]), json!([2, 7]));
    assert_eq!(folded, plain);

    let position = &sandbox.json("query t --line c3-d4")["position"];
    sandbox.write("wins.csv", format!("position,first_wins,second_wins\n{position},7,1\n"));
    sandbox.text("annotate t--symmetry --from wins.csv");
    let columns = &sandbox.json("query t--symmetry --line c3-d4")["columns"];
    assert_eq!(json!([columns["first_wins"], columns["second_wins"]]), json!([7, 1]));
}

#[test]
fn a_table_of_material_gets_no_wild_estimate() {
    Sandbox::new().fails(
        "generate --game chess --material KPvK --depth all --dry-run",
        2,
        "takes no dry run",
    );
}

#[test]
fn a_folded_table_is_repaired_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("job.toml", "game = 'chess'\nmaterial = 'KvKP'\nsymmetry = true\ndepth = 1\n");
    sandbox.text("generate job.toml --out t");
    let solved = sandbox.json("solve t");
    let digest = sandbox.digest("t");
    let tables = sandbox
        .files("t/plytree.db")
        .into_iter()
        .filter(|(path, _)| path.extension() == Some("sst".as_ref()));
    let mut tables = Vec::from_iter(tables);
    tables.sort_by_key(|(_, bytes)| std::cmp::Reverse(bytes.len()));
    tables[..3].iter().for_each(|(path, _)| std::fs::remove_file(path).unwrap());
    sandbox.text("repair t");
    assert_eq!((sandbox.digest("t"), sandbox.json("solve t")), (digest, solved));
}
