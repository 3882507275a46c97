//! Groups the tokens of a text into games, by telling where one ends and the next begins.

use super::tokens::{Dialect, Spacing, Token, Tokens};
use super::{Fault, MAX_PLIES, MAX_TAGS};
use crate::rules::{FileFormat, Rules};

/// One game of a PDN text, not yet checked against any rules.
#[derive(Clone, Debug, Default)]
pub struct Entry<'a> {
    pub(super) line: usize,
    /// Each tag's line, name and value.
    pub(super) tags: Vec<(usize, &'a str, String)>,
    /// Moves and resets, with their lines.
    pub(super) steps: Vec<(usize, Token<'a>)>,
    pub(super) fault: Option<Fault>,
    /// Whether it ends in a result or a star.
    pub(super) is_closed: bool,
    pub(super) result: Option<&'a str>,
}

impl Entry<'_> {
    /// The line that it starts on, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Its tags' names and values, in order.
    pub fn tags(&self) -> impl Iterator<Item = (&str, &str)> {
        self.tags.iter().map(|(_, name, value)| (*name, &**value))
    }

    /// The line and value of a tag, in any letter case, unless it is empty.
    pub(super) fn tag(&self, wanted: &str) -> Option<(usize, &str)> {
        let (line, _, value) =
            self.tags.iter().find(|(_, name, _)| name.eq_ignore_ascii_case(wanted))?;
        Some((*line, &**value)).filter(|_| !value.is_empty())
    }

    /// Whether a tag on `line` belongs to the next game, though this one has only tags so far.
    fn is_next_games_tag(&self, line: usize, name: &str) -> bool {
        // A composed problem has a FEN and no moves, so a blank line ends it. That does not hold in a
        // file that has blank lines between all its tags.
        let follows_gap = match self.tags[..] {
            [.., (before, ..), (last, ..)] => line - last > (last - before).max(1),
            [(last, ..)] => line - last > 1,
            [] => false,
        };
        follows_gap && self.tag("FEN").is_some()
            || self.tags.iter().any(|(_, other, _)| other.eq_ignore_ascii_case(name))
    }

    fn fail(&mut self, line: usize, cause: String) {
        self.fault.get_or_insert(Fault { line, cause });
    }
}

/// The games of a PDN text whose lines end in `\n` or `\r\n`. A fault spoils only its own game.
pub fn read(text: &str) -> impl Iterator<Item = Entry<'_>> {
    let mut tokens = Tokens::new(text, 1, Dialect::Pdn);
    std::iter::from_fn(move || next_game(&mut tokens))
}

/// The first game of a `text` that starts on `line`, in the dialect of `rules`, and where it ends.
pub(in crate::text) fn first_game<'a>(
    text: &'a str,
    line: usize,
    rules: &dyn Rules,
) -> (Option<Entry<'a>>, usize) {
    let is_pgn = rules.capabilities().notation.has(FileFormat::Pgn);
    let mut tokens = Tokens::new(text, line, if is_pgn { Dialect::Pgn } else { Dialect::Pdn });
    let game = next_game(&mut tokens);
    let end = if game.is_some() { text.len() - tokens.rest.len() } else { text.len() };
    (game, end)
}

/// Takes the next token if it is `wanted`.
fn next_if<'a>(
    tokens: &mut Tokens<'a>,
    wanted: impl FnOnce(&(usize, Token)) -> bool,
) -> Option<(usize, Token<'a>)> {
    let mut ahead = *tokens;
    ahead.next().filter(wanted).inspect(|_| *tokens = ahead)
}

fn peek<'a>(mut tokens: Tokens<'a>) -> Option<(usize, Token<'a>)> {
    tokens.next()
}

fn next_game<'a>(tokens: &mut Tokens<'a>) -> Option<Entry<'a>> {
    let mut game = Entry { line: peek(*tokens)?.0, ..Entry::default() };
    // The latest move number. There is none until the tags are over.
    let mut last_number = None;
    // Games need not end in a result, so a new one also shows by its tags or its numbers.
    let is_new = |game: &Entry, last_number: Option<u32>, (line, token): &(usize, Token)| {
        let has_begun = last_number.is_some() || !game.steps.is_empty();
        match token {
            Token::Tag(name, _) => has_begun || game.is_next_games_tag(*line, name),
            Token::BadTag(_) => has_begun,
            Token::Number(1) => last_number > Some(0) && !game.steps.is_empty(),
            Token::Reply(1) => last_number > Some(1),
            _ => false,
        }
    };
    while let Some((line, token)) = next_if(tokens, |next| !is_new(&game, last_number, next)) {
        match token {
            Token::Tag(..) if game.tags.len() == MAX_TAGS => {
                game.fail(line, format!("a game has at most {MAX_TAGS} tags"))
            }
            Token::Tag(name, value) => game.tags.push((line, name, value)),
            Token::Number(number) | Token::Reply(number) => last_number = Some(number),
            Token::Move(_) | Token::Reset(_) if game.steps.len() == MAX_PLIES => {
                game.fail(line, format!("a game has at most {MAX_PLIES} plies"))
            }
            Token::Move(_) => game.steps.push((line, token)),
            Token::Reset(_) => {
                game.steps.push((line, token));
                last_number = Some(0);
            }
            Token::BadTag(cause) => game.fail(line, cause),
            Token::Bad(cause) => {
                game.fail(line, cause);
                last_number.get_or_insert(0);
            }
            Token::Star(spacing) if marks_forced_move(spacing, *tokens, last_number) => {}
            Token::Star(_) | Token::Result(_) => {
                // A forced last move has its star, and then the result.
                let is_end = |(at, next): &(usize, Token)| match next {
                    Token::Result(_) => true,
                    Token::Star(_) => *at == line || matches!(token, Token::Result(_)),
                    _ => false,
                };
                let second = next_if(tokens, is_end).map(|(_, token)| token);
                game.result = [Some(token), second].into_iter().find_map(|token| match token {
                    Some(Token::Result(text)) => Some(text),
                    _ => None,
                });
                game.is_closed = true;
                break;
            }
        }
    }
    Some(game)
}

/// Whether a star before the `rest` marks a forced move, since the game goes on.
fn marks_forced_move(spacing: Spacing, rest: Tokens, last_number: Option<u32>) -> bool {
    let may_end = spacing == Spacing::Last || spacing == Spacing::Free && last_number.is_none();
    rest.dialect == Dialect::Pdn
        && match peek(rest) {
            Some((_, Token::Move(_))) => !may_end,
            Some((_, Token::Number(number))) => number > 1 && last_number.is_some() && !may_end,
            Some((_, Token::Reply(number))) => last_number == Some(number) && !may_end,
            Some((_, Token::Star(_))) => spacing == Spacing::Attached,
            _ => false,
        }
}
