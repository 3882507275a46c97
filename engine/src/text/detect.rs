//! Tells a file's format from how it begins.

use super::list::{ListSyntax, content};
use super::pdn::is_tag_line;
use super::player::Player;
use super::sgf;
use super::table::Header;
use crate::rules::{FileFormat, Rules};

const LINES_JUDGED: usize = 1000;
pub(super) const MAX_TITLE_LINES: usize = 10;
/// No position is longer, so this much of a line tells what it is.
const BYTES_JUDGED: usize = 4096;

pub(super) enum Layout {
    /// Its entries start after so many bytes.
    List {
        start: usize,
    },
    Table {
        header: Header,
        start: usize,
    },
    /// PDN or PGN.
    Games,
    Sgf,
}

/// Any file may have stray lines of another kind, so most of its first lines decide.
pub(super) fn detect(text: &str, rules: &dyn Rules) -> Layout {
    let mut end = 0;
    let lines = text.split_inclusive('\n').filter_map(|line| {
        end += line.len();
        // The first line may tell a spreadsheet the delimiter.
        let line =
            content(line).filter(|line| !line.trim_start_matches('"').starts_with("sep="))?;
        Some((line, end))
    });
    let lines = Vec::from_iter(lines.take(LINES_JUDGED));
    let Some(&(first, start)) = lines.first() else { return Layout::List { start: 0 } };
    let starts = lines.iter().map(|(line, _)| &line[..line.floor_char_boundary(BYTES_JUDGED)]);
    // SGF may follow the head of a mail.
    if sgf::is_sgf(text) || starts.clone().take_while(|line| !is_tag_line(line)).any(sgf::is_sgf) {
        return Layout::Sgf;
    }
    match Header::parse(first).filter(|_| !first.starts_with(['[', '{'])) {
        Some(header) if header.has_one_column() => Layout::List { start },
        Some(header) => Layout::Table { header, start },
        None if has_games(starts, rules) => Layout::Games,
        None => table_under_a_title(&lines, rules).unwrap_or(Layout::List { start: 0 }),
    }
}

/// A spreadsheet may have a title above its header. Each of `lines` comes with where it ends.
fn table_under_a_title(lines: &[(&str, usize)], rules: &dyn Rules) -> Option<Layout> {
    let syntax = ListSyntax::new(rules);
    let is_title = |line: &str| line.len() <= BYTES_JUDGED && !syntax.fits(rules, line);
    let mut top = lines.iter().take(MAX_TITLE_LINES + 1).take_while(|(line, _)| is_title(line));
    top.find_map(|&(line, start)| {
        let header = Header::parse(line).filter(|header| !header.has_one_column())?;
        Some(Layout::Table { header, start })
    })
}

/// Whether `text` holds games of `rules`, and not one position to a line. Either may have stray
/// lines of the other kind, so most of its first lines decide.
pub fn is_pdn(text: &str, rules: &dyn Rules) -> bool {
    matches!(detect(text, rules), Layout::Games)
}

fn has_games<'a>(lines: impl Iterator<Item = &'a str>, rules: &dyn Rules) -> bool {
    let syntax = ListSyntax::new(rules);
    // A FEN has a colon after one letter. So has a short capture, but then a square follows.
    let is_draughts_fen = |line: &str| {
        let mut signs = line.chars().filter(|c| !c.is_whitespace() && *c != '"').skip(1);
        signs.next() == Some(':')
            && (signs.next().is_some_and(|c| "Ww".contains(c)) || signs.any(|c| c == ':'))
    };
    let is_numbered = |line: &str| {
        let after = line.trim_start_matches(|c: char| c.is_ascii_digit());
        after.len() < line.len() && after.trim_start().starts_with('.')
    };
    // Where moves are numbers, a few of them look like a position and its fields.
    let is_bare_moves = |line: &str| {
        let words = Vec::from_iter(line.split_whitespace());
        words.len() > 2
            && words.iter().all(|word| word.len() == 1)
            && rules.parse_position(line).is_err()
            && Player::new(rules, rules.start()).play(&words).is_ok()
    };
    let mut entries = 0;
    let mut games = 0;
    let mut has_digits = false;
    for line in lines {
        if is_tag_line(line) || is_bare_moves(line) {
            games += 1;
        } else if is_draughts_fen(line) || syntax.fits(rules, line) {
            entries += 1;
        } else if line.starts_with('{') || is_numbered(line) {
            games += 1;
        } else {
            has_digits |= line.contains(|c: char| c.is_ascii_digit());
        }
    }
    games >= entries.max(1) || entries == 0 && has_digits
}

/// What a file of `rules` may hold, in words.
pub(super) fn expected(rules: &dyn Rules) -> String {
    let name = |format: &FileFormat| match format {
        FileFormat::Pdn => "games in PDN",
        FileFormat::Pgn => "games in PGN",
        FileFormat::Epd => "EPD",
        FileFormat::Transcripts => "transcripts",
        FileFormat::Sgf(_) => "SGF",
    };
    let own = Vec::from_iter(rules.capabilities().notation.formats.iter().map(name)).join(", ");
    let game = rules.name();
    format!(
        "for {game} a file has {own}, positions one to a line, or CSV with a column named FEN or position"
    )
}
