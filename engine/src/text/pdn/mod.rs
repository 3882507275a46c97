//! Draughts games in Portable Draughts Notation, as files really have them.
//!
//! ```
//! let rules = plytree_engine::games::by_name("russian")?;
//! let game = plytree_engine::pdn::read("1. cd4 ba5 {a comment} 2. bc3 *").next().unwrap();
//! assert_eq!(game.replay(&*rules).unwrap().plies.len(), 3);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

mod games;
mod replay;
mod tokens;
mod write;

pub use games::{Entry, read};
pub use replay::{Ply, Replay};
pub use write::write;

pub use crate::rules::MAX_PLIES;
use crate::rules::Rules;

/// The deepest that variations may nest.
pub const MAX_NESTING: usize = 64;
/// The most tags of a game.
pub const MAX_TAGS: usize = 256;

/// What is wrong with a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
#[non_exhaustive]
pub struct Fault {
    /// Where in the text, from 1.
    pub line: usize,
    /// What is wrong.
    pub cause: String,
}

/// Whether `text` holds games of `rules`, and not one position to a line. Either may have stray
/// lines of the other kind, so most of its first lines decide.
pub fn is_pdn(text: &str, rules: &dyn Rules) -> bool {
    const LINES_JUDGED: usize = 1000;
    // A FEN has a colon after one letter. So has a short capture, but then a square follows.
    let is_fen = |line: &str| {
        let mut signs = line.chars().filter(|c| !c.is_whitespace() && *c != '"').skip(1);
        signs.next() == Some(':')
            && (signs.next().is_some_and(|c| "Ww".contains(c)) || signs.any(|c| c == ':'))
    };
    let is_numbered = |line: &str| {
        let after = line.trim_start_matches(|c: char| c.is_ascii_digit());
        after.len() < line.len() && after.trim_start().starts_with('.')
    };
    let mut positions = 0;
    let mut games = 0;
    let mut has_digits = false;
    let lines = text.lines().map(str::trim);
    for line in
        lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '%'])).take(LINES_JUDGED)
    {
        if is_fen(line) || rules.parse_position(line).is_ok() {
            positions += 1;
        } else if tokens::is_tag_line(line) || line.starts_with('{') || is_numbered(line) {
            games += 1;
        } else {
            has_digits |= line.contains(|c: char| c.is_ascii_digit());
        }
    }
    games >= positions.max(1) || positions == 0 && has_digits
}
