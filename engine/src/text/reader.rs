//! The one reader of files of games and positions.

use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::decode::{Decoder, ReadOptions, cannot_read};
use super::detect::{self, Layout};
use super::item::Item;
use super::list::{ListSyntax, content};
use super::pdn::{self, Fault};
use super::sgf;
use super::table::Table;
use super::window::{MAX_ITEM_BYTES, Window, too_long};
use crate::rules::{Error, FileFormat, Result, Rules};

/// What a thread takes at a time of a reader that it shares.
const BATCH_BYTES: usize = 128 << 10;
const BATCH_ITEMS: usize = 256;

/// The games and positions of a file, each checked against the rules as it is read.
///
/// A bad game or line is an [`Item`] too. An error ends the file: it cannot be read on, or has
/// content but no item. Memory does not grow with the file.
pub struct Reader<'a> {
    rules: Arc<dyn Rules>,
    syntax: ListSyntax,
    /// What messages call the file.
    name: String,
    /// There is none once it has ended.
    source: Option<Source<'a>>,
    /// Whether it has content, and has given no item yet.
    owes_an_item: bool,
}

enum Source<'a> {
    List(Window<'a>),
    Table(Box<Table<'a>>),
    Games(Window<'a>),
    /// With the game's number there.
    Sgf(Window<'a>, u8),
}

impl<'a> Reader<'a> {
    /// Opens a file, or standard input if `path` is `-`. It may be compressed with gzip or zstd.
    pub fn open(path: &Path, rules: Arc<dyn Rules>, options: &ReadOptions) -> Result<Reader<'a>> {
        let name = path.display().to_string();
        let decoder = Decoder::open(path, options).map_err(|cause| cannot_read(&name, cause))?;
        Reader::new(name, decoder, rules)
    }

    /// Reads a text that is in memory.
    pub fn from_text(text: &'a str, rules: Arc<dyn Rules>) -> Result<Reader<'a>> {
        Reader::new("the text".into(), Decoder::of_text(text), rules)
    }

    fn new(name: String, decoder: Decoder<'a>, rules: Arc<dyn Rules>) -> Result<Reader<'a>> {
        let mut window = Window::new(decoder);
        let owes_an_item = window.ahead().lines().any(|line| content(line).is_some());
        let layout = detect::detect(window.ahead(), &*rules);
        if let Layout::List { start } | Layout::Table { start, .. } = layout {
            window.consume(start).map_err(|cause| cannot_read(&name, cause))?;
        }
        let sgf_number =
            rules.capabilities().notation.formats.iter().find_map(|format| match format {
                FileFormat::Sgf(number) => Some(*number),
                _ => None,
            });
        let source = match (layout, sgf_number) {
            (Layout::List { .. }, _) => Source::List(window),
            (Layout::Table { header, .. }, _) => {
                Source::Table(Box::new(Table::new(header, window)))
            }
            (Layout::Games, _) => Source::Games(window),
            (Layout::Sgf, Some(number)) => Source::Sgf(window, number),
            (Layout::Sgf, None) => {
                return Err(Error::Input(format!(
                    "{name} is SGF, but {}",
                    detect::expected(&*rules)
                )));
            }
        };
        Ok(Reader {
            syntax: ListSyntax::new(&*rules),
            rules,
            name,
            source: Some(source),
            owes_an_item,
        })
    }

    /// What a file of its game may hold, in words. It suits a message about a file with no good item.
    #[doc(hidden)]
    pub fn expected(&self) -> String {
        detect::expected(&*self.rules)
    }

    /// Gives `visit` the next few items of a reader that threads share, and returns whether there were
    /// any. Games are played through, which is most of the work, while other threads read on. They
    /// may lack their tags, and the texts of their moves.
    #[doc(hidden)]
    pub fn read_some<E: From<Error>>(
        shared: &Mutex<Reader>,
        mut visit: impl FnMut(Item) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut reader = shared.lock().unwrap_or_else(PoisonError::into_inner);
        let rules = Arc::clone(&reader.rules);
        let mut text = String::new();
        let games = reader.take_games(&mut text)?;
        let most_items = if games.is_empty() { BATCH_ITEMS } else { 0 };
        let items = reader.by_ref().take(most_items).collect::<Result<Vec<_>>>()?;
        drop(reader);
        let has_any = !games.is_empty() || !items.is_empty();
        let bare = |game: pdn::Entry| Item::Game {
            line: game.line(),
            tags: Vec::new(),
            replay: game.play(&*rules, false),
        };
        games.into_iter().map(bare).chain(items).try_for_each(&mut visit)?;
        Ok(has_any)
    }

    /// Copies what comes next in a file of PDN or PGN to `text`, and takes the games that end in the
    /// first half of that, so that none is cut short. Anything else is left for [`Reader::next`].
    fn take_games<'t>(&mut self, text: &'t mut String) -> Result<Vec<pdn::Entry<'t>>> {
        let mut games = Vec::new();
        let Some(Source::Games(window)) = &mut self.source else { return Ok(games) };
        let ahead = window.ahead();
        text.push_str(&ahead[..ahead.floor_char_boundary(2 * BATCH_BYTES)]);
        let mut rest = &text[..];
        while let (Some(game), length) = pdn::first_game(rest, window.line(), &*self.rules)
            && rest.len() - length >= BATCH_BYTES
        {
            window.consume(length).map_err(|cause| cannot_read(&self.name, cause))?;
            rest = &rest[length..];
            games.push(game);
            self.owes_an_item = false;
        }
        Ok(games)
    }

    fn read_item(&mut self) -> io::Result<Option<Item>> {
        let rules = &*self.rules;
        match &mut self.source {
            None => Ok(None),
            Some(Source::List(window)) => next_line(window, rules, &self.syntax),
            Some(Source::Table(table)) => table.next(rules, &self.syntax),
            Some(Source::Games(window)) => next_game(window, pdn::find_game, |text, line| {
                let (game, length) = pdn::first_game(text, line, rules);
                (game.map(|game| game.into_item(rules)), length)
            }),
            Some(Source::Sgf(window, number)) => {
                next_game(window, sgf::find_game, |text, line| match sgf::find_game(text) {
                    Some(0) => {
                        let (game, length) = sgf::game(text, line, rules, *number);
                        (Some(game), length)
                    }
                    start => (None, start.unwrap_or(text.len())),
                })
            }
        }
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Result<Item>> {
        let owed_an_item = std::mem::take(&mut self.owes_an_item);
        let failure = match self.read_item() {
            Ok(Some(item)) => return Some(Ok(item)),
            Ok(None) => owed_an_item.then(|| {
                Error::Input(format!(
                    "{} holds no position and no game: {}",
                    self.name,
                    self.expected()
                ))
            }),
            Err(cause) => Some(cannot_read(&self.name, cause)),
        };
        self.source = None;
        failure.map(Err)
    }
}

fn next_line(
    window: &mut Window,
    rules: &dyn Rules,
    syntax: &ListSyntax,
) -> io::Result<Option<Item>> {
    let find_end = |text: &str| text.find('\n').map(|end| end + 1);
    loop {
        let line = window.line();
        let ahead = window.ahead();
        let length = find_end(ahead).unwrap_or(ahead.len());
        if length > MAX_ITEM_BYTES {
            window.skip(find_end)?;
            let key = Err(Error::Input(too_long("line")));
            return Ok(Some(Item::Position { line, tags: Vec::new(), key }));
        }
        let item = content(&ahead[..length]).map(|text| syntax.item(rules, line, text));
        window.consume(length)?;
        if item.is_some() || length == 0 {
            return Ok(item);
        }
    }
}

/// `read` gives the game that a text on some line begins with, if any, and how much it has used.
/// After one that is too long, `find_game` says where the next starts.
fn next_game(
    window: &mut Window,
    find_game: fn(&str) -> Option<usize>,
    read: impl Fn(&str, usize) -> (Option<Item>, usize),
) -> io::Result<Option<Item>> {
    loop {
        let line = window.line();
        let ahead = window.ahead();
        let (game, length) = read(ahead, line);
        let has_ended = !ahead[length..].trim_start().is_empty();
        window.consume(length)?;
        match game {
            Some(Item::Game { line, tags, .. }) if length > MAX_ITEM_BYTES => {
                if !has_ended {
                    window.skip(find_game)?;
                }
                return Ok(Some(Item::Game {
                    line,
                    tags,
                    replay: Err(Fault::new(line, too_long("game"))),
                }));
            }
            None if length > 0 => {}
            game => return Ok(game),
        }
    }
}
