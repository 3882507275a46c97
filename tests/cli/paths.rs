//! `count`, against the published series.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// The published figures of a series, by depth.
pub(crate) fn series(game: &str, measure: &str) -> Vec<(usize, u128)> {
    let rows =
        include_str!("../data/series.tsv").lines().map(|line| Vec::from_iter(line.split('\t')));
    let rows = rows.filter(|row| row.starts_with(&[game, measure]));
    rows.map(|row| (row[2].parse().unwrap_or(usize::MAX), row[3].parse().unwrap())).collect()
}

pub(crate) fn counted(counts: &Value, field: &str) -> Vec<u128> {
    let figure = |level: &Value| level[field].to_string().trim_matches('"').parse().unwrap();
    counts["levels"].as_array().unwrap().iter().map(figure).collect()
}

/// Compares `field` with a series, which must reach as deep.
fn assert_series(counts: &Value, field: &str, game: &str, measure: &str) {
    let counted = counted(counts, field);
    let published = Vec::from_iter(
        series(game, measure).into_iter().take(counted.len()).map(|(_, figure)| figure),
    );
    assert_eq!(counted, published, "{game} {measure}");
}

fn count(game: &str, depth: u32, flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.text(&format!("generate --game {game} --depth {depth} --dedup level --out t"));
    sandbox.json(&format!("count t {flags}"))
}

fn check_series(checkers: u32, othello: u32, chess: u32) {
    assert_series(
        &count("english", checkers, "--capture-routes"),
        "paths",
        "english",
        "paths_each_capture_route",
    );
    assert_series(&count("othello", othello, ""), "paths", "othello", "paths");
    let chess = count("chess", chess, "");
    assert_series(&chess, "paths", "chess", "paths");
    assert_series(&chess, "one_path", "chess", "positions_with_one_path");
    // No game of chess ends in stalemate before ply 19.
    assert_series(&chess, "finished", "chess", "paths_ending_in_mate");
}

#[test]
fn the_published_series_come_out() {
    check_series(12, 9, 5);
}

#[test]
#[ignore = "takes ten minutes"]
fn deep_series_come_out() {
    check_series(17, 12, 7);
}

#[test]
fn tic_tac_toe_has_its_games() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game tictactoe --depth all --out t");
    let finished = counted(&sandbox.json("count t"), "finished");
    assert_eq!(finished.iter().sum::<u128>(), series("tictactoe", "complete_games")[0].1);
    // Only a full board is drawn.
    for (ply, won) in
        series("tictactoe", "games_won_at_ply").into_iter().filter(|&(ply, _)| ply < 9)
    {
        assert_eq!(finished[ply], won);
    }
    assert_eq!(sandbox.json("stats t")["columns"], json!([{"name": "paths", "type": "count"}]));
    assert_eq!(sandbox.json("query t --line 'a1 b1 c1'")["columns"]["paths"], "2");
}

#[test]
fn two_routes_of_a_capture_count_twice_only_on_request() {
    let sandbox = Sandbox::new();
    let start = "--game russian --position W:Wc1:Bb2,d2,b4,d4";
    sandbox.text(&format!("generate {start} --depth 1 --dedup level --out t"));
    for (flag, leaves) in [("", 1), ("--capture-routes", 2)] {
        assert_eq!(counted(&sandbox.json(&format!("count t {flag}")), "paths"), [1, leaves]);
        for divide in ["", "--divide"] {
            assert_eq!(
                sandbox.json(&format!("perft {start} --depth 1 {flag} {divide}"))["leaves"],
                leaves as u64
            );
        }
        sandbox.text("verify t");
    }
}

#[test]
fn counts_pass_64_bits_and_stop_at_128() {
    // The ways to take 1, 2 or 3 at a time from a heap that outlasts them.
    let sandbox = Sandbox::new();
    let job = "generate --game takeaway --position 1000 --dedup level --out t --depth";
    sandbox.text(&format!("{job} 80"));
    assert_eq!(
        counted(&sandbox.json("count t"), "paths"),
        Vec::from_iter((0..=80).map(|ply| 3u128.pow(ply)))
    );
    sandbox.text(&format!("{job} 81"));
    sandbox.fails("count t", 2, "the paths of 81 plies do not fit in 128 bits");
}

#[test]
fn a_game_with_repetition_needs_level_dedup() {
    let sandbox = Sandbox::new();
    sandbox.text("generate --game russian --depth 2 --out t");
    sandbox.fails("count t", 2, "generate the tree with --dedup level");
}
