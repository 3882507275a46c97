//! A chess position with more after it: EPD's operations, a remark, or a cell of moves.
//!
//! ```text
//! k7/8/2K5/8/8/8/8/7R w - - bm Kb6; dm 2; id "a; b";
//! k7/8/2K5/8/8/8/8/7R w - - 0 1 ; mate in 2: Kb6 Kb8 Rh8#
//! k7/8/2K5/8/8/8/8/7R w - - 0 1,c6b6 a8b8 h1h8
//! ```

use super::item::Tags;

/// These begin an operation even where the semicolon before them is missing. No move looks like one.
const OPCODES: [&str; 13] =
    ["acd", "acn", "acs", "am", "bm", "c0", "c9", "ce", "dm", "fmvn", "hmvc", "id", "pv"];

/// Whether `text` begins with the eight ranks of a FEN.
pub(super) fn has_board(text: &str) -> bool {
    let board = text.split(|c: char| c.is_whitespace() || ",;|".contains(c)).next();
    board.is_some_and(|board| board.matches('/').count() == 7)
}

/// The FEN that a line begins with, and the rest. Any fields after the side to move may be missing.
pub(super) fn split(line: &str) -> (&str, &str) {
    let cell = &line[..line.find([',', ';', '|', '"']).unwrap_or(line.len())];
    let is_field = |&(place, word): &(usize, &str)| match place {
        0 | 1 => true,
        2 | 3 => !OPCODES.contains(&word),
        4 | 5 => word.bytes().all(|byte| byte.is_ascii_digit()),
        _ => false,
    };
    let fields = cell.split_whitespace().enumerate().take_while(is_field);
    let end =
        fields.fold(0, |end, (_, word)| end + cell[end..].find(word).unwrap_or(0) + word.len());
    line.split_at(end)
}

/// The operations of what follows a FEN. A cell of moves is named `moves`, and those of a remark
/// `solution`.
pub(super) fn operations(rest: &str) -> Tags {
    let words = words(rest);
    // Among operations, a comma or a quoted semicolon parts no cells.
    let has_cells = !words.first().is_some_and(|word| OPCODES.contains(word));
    if has_cells && let Some(moves) = cell_of_moves(rest) {
        return vec![moves];
    }
    let operations =
        words.chunk_by(|&before, word| before != ";" && *word != ";" && !OPCODES.contains(word));
    let operation = |words: &[&str]| match words {
        [] | [";"] => None,
        ["mate" | "best", remark @ ..] if remark.iter().any(|word| word.ends_with(':')) => {
            let moves = remark.iter().copied().skip_while(|word| !word.ends_with(':')).skip(1);
            Some(("solution".into(), Vec::from_iter(moves).join(" ")))
        }
        [name, operands @ ..] => {
            let operands = operands.iter().map(|word| word.trim_matches('"'));
            Some((name.to_string(), Vec::from_iter(operands).join(" ")))
        }
    };
    operations.filter_map(operation).collect()
}

/// The first cell of `row` that is a line of moves, under the name `moves`.
pub(super) fn cell_of_moves(row: &str) -> Option<(String, String)> {
    let mut cells =
        row.split([',', ';', '\t', '|']).map(|cell| cell.trim().trim_matches(['"', '\'']));
    cells.find(|cell| is_move_line(cell)).map(|moves| ("moves".into(), moves.into()))
}

/// The words, of which each semicolon is one. A string that follows a word is one too, in its quotes.
fn words(mut text: &str) -> Vec<&str> {
    let is_gap = |c: char| c.is_whitespace() || ",|".contains(c);
    let mut words = Vec::new();
    loop {
        text = text.trim_start_matches(is_gap);
        // Before any word, quotes are a spreadsheet's.
        if words.is_empty() {
            text = text.trim_start_matches(|c| is_gap(c) || c == '"');
        }
        let length = match text.chars().next() {
            None => return words,
            Some(';') if words.is_empty() || words.last() == Some(&";") => {
                text = &text[1..];
                continue;
            }
            Some(';') => 1,
            Some('"') => text[1..].find('"').map_or(text.len(), |end| end + 2),
            Some(_) => text.find(|c| is_gap(c) || c == ';' || c == '"').unwrap_or(text.len()),
        };
        words.push(&text[..length]);
        text = &text[length..];
    }
}

/// Whether `text` has the form of moves in UCI's text, or of several in standard algebraic notation.
/// One of those alone, such as `a1`, may be a row's name.
pub(crate) fn is_move_line(text: &str) -> bool {
    let is_san = |word: &str| {
        word.contains(|c: char| c.is_ascii_lowercase() || c == 'O')
            && word.contains(|c: char| c.is_ascii_digit() || c == 'O')
            && word.chars().all(|c| "KQRBNabcdefgh12345678xO-=+#!?".contains(c))
    };
    let is_number =
        |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) && word.ends_with('.');
    let moves = Vec::from_iter(text.split_whitespace().filter(|word| !is_number(word)));
    is_uci_line(text) || moves.len() > 1 && moves.into_iter().all(is_san)
}

/// Whether `text` is one move or more, all in UCI's text.
pub(crate) fn is_uci_line(text: &str) -> bool {
    let is_move = |word: &str| matches!(word.as_bytes(), [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8', rest @ ..] if rest.len() <= 1);
    !text.is_empty() && text.split_whitespace().all(is_move)
}
