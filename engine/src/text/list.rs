//! Lists, with one entry to a line. Each line is read by itself, so a list may mix their kinds:
//!
//! - a position, perhaps with fields before or after it, as in EPD, `.obf` and tables with no header;
//! - an object of JSON with a `position`;
//! - a transcript, which is a whole game.

use serde_json::{Map, Value};

use super::item::{Item, Tags};
use super::player::{Player, is_null, run_together};
use super::replay::Fault;
use super::{GameResult, epd};
use crate::rules::{Error, FileFormat, Key, Notation, Result, Rules};

/// What parts the cells of a row.
pub(super) const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
/// A position is sought in so many cells, and may end at so many places in one.
const MAX_CELLS: usize = 8;
const MAX_CUTS: usize = 64;

/// A line without the space around it, unless it is blank, a comment, or a row of empty cells.
pub(super) fn content(line: &str) -> Option<&str> {
    // Files that are joined keep their byte-order marks, and old ones end in a control-Z.
    let line = line.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{1a}".contains(c));
    let is_empty = line.chars().all(|c| DELIMITERS.contains(&c) || c == '"' || c == ' ');
    // A column of numbers may be headed `#`.
    let is_comment =
        line.strip_prefix(['#', '%']).is_some_and(|rest| !rest.starts_with([',', ';']));
    (!is_empty && !is_comment).then_some(line)
}

/// Reads the lines of one game's lists.
pub(super) struct ListSyntax {
    notation: Notation,
    /// A position in its canonical text, which shows how much of one there must be.
    sample: String,
}

impl ListSyntax {
    pub(super) fn new(rules: &dyn Rules) -> ListSyntax {
        ListSyntax {
            notation: rules.capabilities().notation,
            sample: rules.position_text(&rules.start()),
        }
    }

    /// Reads the [`content`] of a line.
    pub(super) fn item(&self, rules: &dyn Rules, line: usize, text: &str) -> Item {
        if let Some(item) = self.transcript(rules, line, text) {
            return item;
        }
        let (key, tags) =
            if is_json(text) { from_json(rules, text) } else { self.row(rules, text) };
        Item::Position { line, tags, key }
    }

    /// Whether the [`content`] of a line is an entry of a list, or is meant as one.
    pub(super) fn fits(&self, rules: &dyn Rules, text: &str) -> bool {
        is_json(text)
            || self.notation.has(FileFormat::Epd) && epd::has_board(text)
            || self.transcript(rules, 0, text).is_some()
            || self.row(rules, text).0.is_ok()
    }

    /// The position in the first cell that has one.
    fn row(&self, rules: &dyn Rules, text: &str) -> (Result<Key>, Tags) {
        let starts = text.match_indices(DELIMITERS).take(MAX_CELLS);
        let mut later = starts.map(|(at, _)| text[at + 1..].trim_start());
        if self.notation.has(FileFormat::Epd) {
            let cell = later.find(|cell| epd::has_board(cell)).filter(|_| !epd::has_board(text));
            let (key, mut tags) = self.cell(rules, cell.unwrap_or(text));
            if let Some(cell) = cell
                && !tags.iter().any(|(name, _)| name == "moves")
            {
                tags.extend(epd::cell_of_moves(&text[..text.len() - cell.len()]));
            }
            return (key, tags);
        }
        let first = self.cell(rules, text);
        if first.0.is_ok() {
            return first;
        }
        // Where positions are numbers, a score would pass for one after a number that is none.
        let is_number = |cells: &str| {
            let first = cells.split(DELIMITERS).next().unwrap_or(cells).trim();
            !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_digit())
        };
        later
            .filter(|cell| self.has_every_part(cell) && !(is_number(text) && is_number(cell)))
            .map(|cell| self.cell(rules, cell))
            .find(|(key, _)| key.is_ok())
            .unwrap_or(first)
    }

    /// The position that `text` begins with, and what follows it under a name.
    pub(super) fn cell(&self, rules: &dyn Rules, text: &str) -> (Result<Key>, Tags) {
        // A spreadsheet puts quotes around a cell that has a comma.
        let unquoted = text.trim_start_matches(['"', '\'']);
        if self.notation.has(FileFormat::Epd) {
            let (fen, rest) = epd::split(unquoted);
            return (rules.parse_position(fen.trim_end_matches('\'')), epd::operations(rest));
        }
        let cell = unquoted.split('"').next().unwrap_or(unquoted).trim_end();
        let key = rules
            .parse_position(cell)
            .or_else(|error| self.before_fields(rules, cell).ok_or(error));
        (key, Tags::new())
    }

    /// The position at the start of `text`, if only fields follow it, such as a score or a name.
    ///
    /// Many games let the end of a position be left out, so what follows must not look like a slip in
    /// the position itself.
    fn before_fields(&self, rules: &dyn Rules, text: &str) -> Option<Key> {
        let parts_cells = |c: char| DELIMITERS.contains(&c) && !self.sample.contains(c);
        let cuts = text.match_indices(|c: char| c.is_whitespace() || parts_cells(c)).take(MAX_CUTS);
        Vec::from_iter(cuts).into_iter().rev().find_map(|(at, _)| {
            let (position, rest) = (text[..at].trim_end(), &text[at..]);
            let word = rest.split_whitespace().next().unwrap_or("");
            let is_number = word.chars().all(|c| c.is_ascii_digit() || "+-./½".contains(c));
            let has_all_words =
                position.split_whitespace().count() >= self.sample.split_whitespace().count();
            let is_field = rest.trim_start_matches(' ').starts_with(parts_cells)
                || is_number && word.contains(char::is_numeric)
                || word.starts_with(['#', '%', '{', '(', '*'])
                || has_all_words && word.len() > 1 && word.chars().all(char::is_alphabetic);
            let may_end_here =
                is_field && self.has_every_part(position) && !position.ends_with([',', ':']);
            let key = may_end_here.then(|| rules.parse_position(position).ok())??;
            (!self.lists_more_pieces(rules, position, rest)).then_some(key)
        })
    }

    /// Whether `rest` reads as more of the last list of pieces in `position`, with its commas mistyped.
    /// One number is far more likely a score, and a tab is never mistyped.
    fn lists_more_pieces(&self, rules: &dyn Rules, position: &str, rest: &str) -> bool {
        let items = Vec::from_iter(rest.split([' ', ';', ',']).filter(|item| !item.is_empty()));
        let is_one_number = matches!(items[..], [item] if item.parse::<u32>().is_ok());
        self.sample.contains(',')
            && !(items.is_empty() || is_one_number || rest.contains('\t'))
            && rules.parse_position(&format!("{position},{}", items.join(","))).is_ok()
    }

    /// In draughts a side's pieces may be left out, so a part of a position would pass for a whole one.
    fn has_every_part(&self, text: &str) -> bool {
        text.matches(':').count() >= self.sample.matches(':').count()
    }

    /// The game of a line whose first word is several moves. A score may follow them.
    fn transcript(&self, rules: &dyn Rules, line: usize, text: &str) -> Option<Item> {
        let length =
            self.notation.move_length.filter(|_| self.notation.has(FileFormat::Transcripts))?;
        let is_gap = |c: char| c.is_whitespace() || DELIMITERS.contains(&c) || c == '"';
        let mut words = Vec::from_iter(text.split(is_gap).filter(|word| !word.is_empty()));
        let are_moves = |word: &str| {
            word.starts_with(char::is_alphabetic) && run_together(word, length).is_some()
        };
        are_moves(words.first()?).then_some(())?;
        let starts_with_square =
            |word: &&&str| matches!(word.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', b'0'..=b'9', ..]);
        let is_pass = |word: &&&str| word.eq_ignore_ascii_case("pass") || is_null(word);
        let moves = words.iter().take_while(|word| starts_with_square(word) || is_pass(word));
        let fields = words.split_off(moves.count());
        let result = fields.first().filter(|field| field.contains('-'));
        let result = result.and_then(|text| GameResult::parse(text, rules));

        let mut player = Player::new(rules, rules.start());
        let replay = match player.play(&words) {
            Ok(()) => player.finish(result).map_err(|error| Fault::new(line, error)),
            Err(bad) => Err(Fault::at_ply(line, player.next_ply(), bad.cause)),
        };
        Some(Item::Game { line, tags: Tags::new(), replay })
    }
}

fn is_json(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|inside| inside.trim_start().starts_with('"'))
        && text.contains("\":")
}

fn from_json(rules: &dyn Rules, text: &str) -> (Result<Key>, Tags) {
    let fields: Map<String, Value> = match serde_json::from_str(text) {
        Ok(fields) => fields,
        Err(error) => return (Err(Error::Input(format!("bad JSON: {error}"))), Tags::new()),
    };
    let mut tags =
        Vec::from_iter(fields.iter().map(|(name, value)| (name.clone(), json_text(value))));
    let key = match tags
        .iter()
        .position(|(name, _)| name == "position" || name.eq_ignore_ascii_case("fen"))
    {
        Some(place) => rules.parse_position(&tags.remove(place).1),
        None => Err(Error::Input("bad JSON: it has no field \"position\"".into())),
    };
    (key, tags)
}

/// A value as a tag has it: with no quotes, and with spaces between the items of a list.
fn json_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(json_text)).join(" "),
        other => other.to_string(),
    }
}
