//! Puzzles in files: FEN lines, EPD, Lichess's CSV, and plytree's own JSON Lines.

use plytree_engine::puzzle::{MAX_MATE, Patience, Puzzle, prove};
use plytree_engine::{Error, Result, Rules};

/// Whether a line names the columns of a table, or tells a spreadsheet how they are parted.
pub(crate) fn is_heading(line: &str) -> bool {
    !line.contains('/')
        && (cells(line).any(|cell| cell.eq_ignore_ascii_case("fen")) || line.starts_with("sep="))
        || cells(line).all(str::is_empty)
}

fn cells(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split([',', ';', '\t', '|']).map(|cell| cell.trim().trim_matches(['"', '\'']).trim())
}

pub(crate) fn parse(rules: &dyn Rules, line: &str) -> Result<Puzzle> {
    if line.starts_with('{') {
        let object: serde_json::Value = serde_json::from_str(line)
            .map_err(|error| Error::Input(format!("bad JSON: {error}")))?;
        return solve(rules, object["position"].as_str().unwrap_or_default());
    }
    let is_uci = |word: &str| {
        matches!(word.as_bytes(), [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8', ..])
    };
    let fen = cells(line).find(|cell| cell.matches('/').count() == 7);
    let moves = cells(line)
        .map(|cell| Vec::from_iter(cell.split_whitespace()))
        .find(|words| words.len() >= 2 && words.iter().all(|word| is_uci(word)));
    match fen.zip(moves) {
        // The position is the one before the opponent's move.
        Some((fen, moves)) => {
            Puzzle::new(rules.play(&rules.parse_position(fen)?, moves[0])?.key, &moves[1..])
        }
        None => solve(rules, line),
    }
}

/// A FEN, and perhaps EPD operations after it. Only `dm` is needed, for how far to look.
fn solve(rules: &dyn Rules, line: &str) -> Result<Puzzle> {
    let words = Vec::from_iter(line.split([';', ',', ' ', '\t']).filter(|word| !word.is_empty()));
    let head = line.split([';', ',']).next().unwrap_or_default().split_whitespace();
    let key = rules.parse_position(&Vec::from_iter(head.take(4)).join(" "))?;
    let moves = match words.iter().skip_while(|&&word| word != "dm").nth(1) {
        Some(moves) => moves
            .parse()
            .map_err(|_| Error::Input(format!("dm is a number of moves, not {moves:.20?}")))?,
        None => MAX_MATE,
    };
    let mut patience = Patience::default();
    patience.time = Some(std::time::Duration::from_secs(60));
    let proof = prove(&key, moves, patience)?;
    proof.mate.ok_or_else(|| match proof.none_within {
        all if all == moves => Error::Input(format!("there is no mate in {moves} or fewer")),
        some => Error::Input(format!(
            "there is no mate in {some} or fewer, and a minute is too short to look further"
        )),
    })
}
