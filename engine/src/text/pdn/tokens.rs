//! The words of a text in PDN or PGN. Comments, variations and marks are passed over.

use super::MAX_NESTING;
use crate::rules::quoted;

const MAX_TAG_BYTES: usize = 4096;
/// A comment that holds more open braces than this is taken not to nest.
const MAX_BRACES: usize = 8;
const RESULTS: [&str; 8] = ["1-0", "0-1", "1/2-1/2", "½-½", "2-0", "0-2", "1-1", "1/2"];
/// The signs of analysis that Informant's books made common.
const ANALYSIS_MARKS: &str = "±∓∞⩲⩱□→↑⇆⨀○⟳∆⌓≤≥‼⁇⁉⁈";

/// The two differ in little: `0-0` is a result or castling, `--` is a dash or a null move, and a
/// semicolon is punctuation or begins a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Pdn,
    Pgn,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A tag's name and value.
    Tag(&'a str, String),
    /// A move number, as in `4.`
    Number(u32),
    /// The number of a move's second half, as in `4...`
    Reply(u32),
    Move(&'a str),
    /// `/FEN "..."/`
    Reset(&'a str),
    Result(&'a str),
    /// The end of a game, or in PDN the mark of a forced move.
    Star(Spacing),
    /// A tag that cannot be read, and why.
    BadTag(String),
    /// Anything else that cannot be read, and why.
    Bad(String),
}

impl<'a> Token<'a> {
    pub(super) fn as_move(&self) -> Option<&'a str> {
        if let Token::Move(text) = self { Some(text) } else { None }
    }
}

/// How a star stands in its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spacing {
    /// Hard against the word before it.
    Attached,
    /// Between spaces.
    Free,
    /// After a space, at the end.
    Last,
}

/// Each token, with its line.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    pub(super) rest: &'a str,
    pub(super) dialect: Dialect,
    line: usize,
    is_first: bool,
    /// Whether a null move needs no space before it: after a move number, a comment or a variation.
    may_pass: bool,
    last_number: u32,
}

/// Where the next line of tags starts.
pub(in crate::text) fn find_game(text: &str) -> Option<usize> {
    let mut starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1));
    starts.find(|&start| is_tag_line(&text[start..]))
}

/// Whether a line begins as `[Name "` does. No comment or variation runs past such a line, so one
/// that is never closed spoils only its own game.
pub(in crate::text) fn is_tag_line(line: &str) -> bool {
    let name = line.trim_start_matches([' ', '\t', '\u{feff}']).strip_prefix('[');
    let name = name.map(|name| name.trim_start_matches(is_blank));
    name.is_some_and(|name| {
        name.starts_with(char::is_alphabetic)
            && name
                .trim_start_matches(is_in_name)
                .trim_start_matches(is_blank)
                .starts_with(is_quote)
    })
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_quote(c: char) -> bool {
    matches!(c, '"' | '“' | '”')
}

fn is_separator(c: char) -> bool {
    // `õ` is the Cyrillic `х`, as Windows-1252 reads it.
    matches!(c, '-' | ':' | 'x' | 'X' | 'х' | 'Х' | 'õ' | 'Õ' | '×' | '‐'..='—' | '−')
}

/// Whether `c` only judges a move, or is punctuation.
fn is_mark(c: char) -> bool {
    matches!(c, '.' | ',' | '!' | '?' | '+' | '=' | '-' | '~')
        || !c.is_ascii()
            && (matches!(c, '…' | '–' | '—' | '\u{feff}') || ANALYSIS_MARKS.contains(c))
        || c == '\u{1a}'
}

fn is_figurine(c: char) -> bool {
    ('♔'..='♟').contains(&c)
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && c != '\n'
}

impl<'a> Tokens<'a> {
    /// `text` starts on `line`.
    pub(super) fn new(text: &'a str, line: usize, dialect: Dialect) -> Self {
        Tokens { rest: text, dialect, line, is_first: true, may_pass: false, last_number: 0 }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.len() - self.rest.trim_start_matches(wanted).len())
    }

    /// Passes over what gives no token.
    fn skip(&mut self, unwanted: impl Fn(char) -> bool) -> Option<Token<'a>> {
        self.take_while(unwanted);
        None
    }

    /// Each character and its offset, as far as the next line of tags.
    fn within_game(&self) -> impl Iterator<Item = (usize, char)> + use<'a> {
        let rest = self.rest;
        rest.char_indices().take_while(move |&(at, c)| c != '\n' || !is_tag_line(&rest[at + 1..]))
    }

    /// Passes over the rest of the game, which `cause` has spoiled.
    fn abandon_game(&mut self, cause: &str) -> Token<'a> {
        self.take(self.within_game().last().map_or(0, |(at, c)| at + c.len_utf8()));
        Token::Bad(cause.into())
    }

    /// Passes over a comment. By the standard it ends at the first `}`, but people nest braces, so
    /// if they balance it ends at the matching one.
    fn comment(&mut self) -> Result<(), Token<'a>> {
        let mut depth = 0;
        let mut end = None;
        for (at, brace) in self.within_game().filter(|(_, c)| matches!(c, '{' | '}')) {
            depth = if brace == '{' { depth + 1 } else { depth - 1 };
            if brace == '}' && (depth == 0 || end.is_none()) {
                end = Some(at + 1);
            }
            if depth == 0 || depth > MAX_BRACES && end.is_some() {
                break;
            }
        }
        let end = end.ok_or_else(|| self.abandon_game("a comment is never closed"))?;
        self.take(end);
        Ok(())
    }

    fn variation(&mut self) -> Result<(), Token<'a>> {
        let mut depth = 0;
        loop {
            let is_pgn = self.dialect == Dialect::Pgn;
            let matters = |c| matches!(c, '(' | ')' | '{' | '%') || is_pgn && c == ';';
            let Some((at, sign)) = self.within_game().find(|&(_, c)| matters(c)) else {
                return Err(self.abandon_game("a variation is never closed"));
            };
            self.take(at);
            match sign {
                '{' => self.comment()?,
                '%' | ';' => _ = self.take_while(|c| c != '\n'),
                _ => {
                    self.take(1);
                    depth = if sign == '(' { depth + 1 } else { depth - 1 };
                }
            }
            if depth == 0 {
                return Ok(());
            } else if depth > MAX_NESTING {
                return Err(
                    self.abandon_game(&format!("variations nest more than {MAX_NESTING} deep"))
                );
            }
        }
    }

    fn tag(&mut self) -> Token<'a> {
        self.take(1);
        self.take_while(is_blank);
        let name = self.take_while(is_in_name);
        self.take_while(is_blank);
        // A value may hold brackets and stray quotes, so it ends at a quote before a bracket.
        let rest = self.rest;
        let is_quoted = self.rest.starts_with(is_quote);
        let ends_value = |before: &str| {
            let unquoted = before.trim_end().strip_suffix(is_quote);
            !is_quoted || unquoted.is_some_and(|text| !text.is_empty())
        };
        let line = rest.char_indices().take_while(|&(at, c)| c != '\n' && at < MAX_TAG_BYTES);
        let end =
            line.filter(|&(at, c)| c == ']' && ends_value(&rest[..at])).map(|(at, _)| at).next();
        let Some(end) = end.filter(|_| !name.is_empty()) else {
            self.take_while(|c| c != '\n');
            return Token::BadTag(format!(
                "a tag is written as [Name \"value\"], on one line and in {MAX_TAG_BYTES} bytes"
            ));
        };
        let value = self.take(end + 1)[..end].trim();
        let value = value
            .strip_prefix(is_quote)
            .and_then(|value| value.strip_suffix(is_quote))
            .unwrap_or(value);
        Token::Tag(name, value.trim().replace("\\\"", "\"").replace("\\\\", "\\"))
    }

    fn reset(&mut self) -> Token<'a> {
        self.take(1);
        let inside = self.take_while(|c| c != '/' && c != '\n');
        match (inside.split(is_quote).nth(1), self.rest.starts_with('/')) {
            (Some(position), true) => {
                self.take(1);
                Token::Reset(position)
            }
            _ => Token::Bad("a new position is written as /FEN \"...\"/".into()),
        }
    }

    fn move_number(&mut self) -> Option<Token<'a>> {
        let count = self.rest.bytes().take_while(u8::is_ascii_digit).count();
        let (digits, after) = self.rest.split_at(count);
        if !after.trim_start_matches(is_blank).starts_with(['.', '…']) {
            return None;
        }
        // Four digits may be a move, as in `3228`.
        let is_due = |number: &u32| count < 4 || number.abs_diff(self.last_number) <= 1;
        let number = digits.parse().ok().filter(is_due)?;
        self.take(count);
        self.last_number = number;
        let dots = self.take_while(|c| is_blank(c) || c == '.' || c == '…');
        let is_reply = dots.contains('…') || dots.bytes().filter(|&byte| byte == b'.').count() > 1;
        Some(if is_reply { Token::Reply(number) } else { Token::Number(number) })
    }

    /// A result or a move, unless it is a note in letters.
    fn word(&mut self) -> Option<Token<'a>> {
        let start = self.rest;
        let plain = plain_word(start.as_bytes()).map(|length| self.take(length));
        let word = plain.unwrap_or_else(|| {
            loop {
                self.take_while(|c| {
                    c.is_alphanumeric() || is_separator(c) || c == '/' || is_figurine(c)
                });
                let word = &start[..start.len() - self.rest.len()];
                // Spaces may pad a separator, as in `1- 6` and `c3 - d4`.
                let after = self.rest.trim_start_matches(is_blank);
                let goes_on = match after.strip_prefix(is_separator) {
                    Some(next) => {
                        !word.contains(is_separator)
                            && next.trim_start_matches(is_blank).starts_with(char::is_alphanumeric)
                    }
                    None => {
                        word.ends_with(is_separator) && after.starts_with(char::is_alphanumeric)
                    }
                };
                if !goes_on {
                    self.take(chess_ending(word, self.rest));
                    break &start[..start.len() - self.rest.len()];
                }
                self.take_while(is_blank);
            }
        });
        if self.is_result(word) {
            Some(Token::Result(word))
        } else if self.dialect == Dialect::Pgn && matches!(word, "e.p." | "ep" | "N" | "TN") {
            None
        } else {
            Some(Token::Move(word))
        }
    }

    fn is_result(&self, word: &str) -> bool {
        let plain = || {
            word.chars().filter(|&c| !is_blank(c)).map(|c| if is_separator(c) { '-' } else { c })
        };
        let is = |result: &str| plain().eq(result.chars());
        word.starts_with(['0', '1', '2', '½'])
            && !word.as_bytes().get(1).is_some_and(u8::is_ascii_digit)
            && (RESULTS.into_iter().any(is) || self.dialect == Dialect::Pdn && is("0-0"))
    }

    /// Passes over spaces and marks, up to a null move if there is one, and returns them.
    fn gap(&mut self) -> &'a str {
        let rest = self.rest;
        // Nearly every gap is one of these.
        match rest.as_bytes() {
            [first, ..] if first.is_ascii_alphanumeric() => return "",
            [b' ' | b'\n', next, ..] if next.is_ascii_alphanumeric() => return self.take(1),
            _ => {}
        }
        let mut before = ' ';
        let ends_gap = |&(at, c): &(usize, char)| {
            let before = std::mem::replace(&mut before, c);
            match c {
                '-' => {
                    (before.is_whitespace() || before == '.') && at > 0 && self.is_at_null_move(at)
                }
                // As in `+/-`.
                '/' => !is_mark(before) || rest[at + 1..].starts_with(char::is_alphabetic),
                _ => !c.is_whitespace() && !is_mark(c),
            }
        };
        let end = rest.char_indices().find(ends_gap).map_or(rest.len(), |(at, _)| at);
        self.take(end)
    }

    fn is_at_null_move(&self, at: usize) -> bool {
        let after = self.rest[at..].strip_prefix("--");
        self.dialect == Dialect::Pgn
            && after.is_some_and(|after| !after.starts_with(['-', '+', '/']))
    }

    fn star(&mut self, gap: &str) -> Token<'a> {
        self.take_while(|c| c == '*');
        let is_last = self.rest.trim_start_matches(is_blank).starts_with('\n');
        Token::Star(match gap.ends_with(char::is_whitespace) {
            false => Spacing::Attached,
            true if is_last => Spacing::Last,
            true => Spacing::Free,
        })
    }
}

/// The length of the word that begins `text`, if it is like nearly all: ASCII, and followed by the end of
/// its line, or by one space and another word. Nothing can then belong to it.
#[inline]
fn plain_word(text: &[u8]) -> Option<usize> {
    let is_inner = |byte: &u8| byte.is_ascii_alphanumeric() && !matches!(byte, b'x' | b'X');
    let length = text
        .iter()
        .position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'-' | b':'))?;
    let is_over = match &text[length..] {
        [b' ', next, ..] => is_inner(next),
        rest => rest[0] == b'\n',
    };
    (is_over && text[..length].last().is_some_and(is_inner)).then_some(length)
}

/// The length of what begins `rest` and ends the chess move `word`: `=Q`, `(Q)`, or `.p.` after an `e`.
fn chess_ending(word: &str, rest: &str) -> usize {
    let is_piece = |letter: &u8| b"QRBNqrbn".contains(letter);
    match (word.as_bytes().last(), rest.as_bytes()) {
        (Some(b'1' | b'8'), [b'=', piece, after @ ..])
            if is_piece(piece) && !after.first().is_some_and(u8::is_ascii_alphanumeric) =>
        {
            2
        }
        (Some(b'1' | b'8'), [b'=', ..]) if rest[1..].starts_with(is_figurine) => 1 + '♕'.len_utf8(),
        (Some(b'1' | b'8'), [b'(', piece, b')', ..]) if is_piece(piece) => 3,
        (Some(b'e'), [b'.', b'p', b'.', ..]) => 3,
        _ => 0,
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = (usize, Token<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let may_pass = std::mem::take(&mut self.may_pass);
            let gap = if may_pass && self.is_at_null_move(0) { "" } else { self.gap() };
            let starts_line = std::mem::take(&mut self.is_first) || gap.contains('\n');
            let line = self.line;
            let first = self.rest.chars().next()?;
            self.may_pass = matches!(first, '{' | '(');
            let token = match first {
                '{' => self.comment().err(),
                '(' => self.variation().err(),
                '%' => self.skip(|c| c != '\n'),
                ';' if self.dialect == Dialect::Pgn => self.skip(|c| c != '\n'),
                // Elsewhere in a line they are punctuation, and moves may follow.
                '#' | ';' if starts_line => self.skip(|c| c != '\n'),
                '#' | ';' => self.skip(|c| c == first || c == '+'),
                '$' => self.skip(|c| c == '$' || c.is_ascii_digit()),
                '[' => Some(self.tag()),
                '/' => Some(self.reset()),
                '*' => Some(self.star(gap)),
                '-' | '@' => Some(Token::Move(self.take_while(|c| c == first))),
                _ if first.is_alphanumeric() || is_figurine(first) => {
                    let number = self.move_number();
                    self.may_pass = number.is_some();
                    number.or_else(|| self.word())
                }
                _ => Some(Token::Bad(format!(
                    "{} is out of place",
                    quoted(self.take(first.len_utf8()))
                ))),
            };
            if let Some(token) = token {
                return Some((line, token));
            }
        }
    }
}
