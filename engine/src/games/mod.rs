//! The built-in games, and beside them [`callables`], for games whose rules are closures.
//!
//! Each implements [`Game`], and [`LIST`] gives it the name by which [`by_name`] opens it.

use std::sync::Arc;

use crate::rules::{Error, Game, Result, Rules, quoted};

pub mod callables;
pub mod chess;
mod connect4;
mod dihedral;
pub mod draughts;
mod go;
mod grid;
mod legions;
mod othello;
mod primers;
mod takeaway;
mod tictactoe;

use draughts::{Brazilian, Draughts, English, International, Pool, Russian};

/// A built-in game, or a family of them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// What [`by_name`] takes. Any settings follow it, after a hyphen.
    pub name: &'static str,
    /// What it is, in a line.
    pub summary: &'static str,
    /// How it is played, in a few sentences.
    pub rules: &'static str,
    /// If each side picks two types of piece before play: those, each with what it does. The four names,
    /// with spaces between them, are a position.
    #[doc(hidden)]
    pub picks: &'static [(&'static str, &'static str)],
    open: Open,
}

/// Opens a game with the settings that follow its name. The error is the cause alone.
type Open = fn(Option<&str>) -> Result<Arc<dyn Rules>, String>;

const fn game(
    name: &'static str,
    open: Open,
    rules: &'static str,
    summary: &'static str,
) -> Listing {
    Listing { name, summary, rules, picks: &[], open }
}

/// Every built-in game.
#[rustfmt::skip]
pub const LIST: &[Listing] = &[
    game("russian", |it| fixed(Draughts(Russian), it), primers::RUSSIAN, "Russian draughts"),
    game("english", |it| fixed(Draughts(English), it), primers::ENGLISH, "English draughts, or checkers"),
    game("international", |it| fixed(Draughts(International), it), primers::INTERNATIONAL, "International draughts, 10x10"),
    game("brazilian", |it| fixed(Draughts(Brazilian), it), primers::BRAZILIAN, "Brazilian draughts"),
    game("pool", |it| fixed(Draughts(Pool), it), primers::POOL, "Pool checkers"),
    game("chess", |it| fixed(chess::Chess, it), primers::CHESS, "Chess"),
    game("othello", othello::open, primers::OTHELLO, "Othello, 8x8, or othello-4x4 or othello-6x6"),
    game("tictactoe", |it| fixed(tictactoe::TicTacToe, it), primers::TICTACTOE, "Tic-tac-toe"),
    game("connect4", connect4::open, primers::CONNECT4, "Connect Four, 7x6, or from connect4-4x4 to connect4-8x7"),
    game("go", go::open, primers::GO, "Go, 9x9, or from go-2x2 up, and with komi as go-9x9-komi7.5"),
    game("takeaway", |it| fixed(takeaway::TakeAway, it), primers::TAKEAWAY, "Take-away: take one to three, and the last loses"),
    Listing { picks: legions::POWERS, ..game("legions", |it| fixed(legions::Legions, it), primers::LEGIONS, "Legions, the card game") },
];

/// Opens a game that has no settings.
fn fixed(game: impl Game + 'static, settings: Option<&str>) -> Result<Arc<dyn Rules>, String> {
    settings.map_or_else(|| Ok(game.into_rules()), |_| Err("it has no sizes or settings".into()))
}

/// The built-in game of this name, in any letter case, such as `chess` or `connect4-5x4`.
pub fn by_name(name: &str) -> Result<Arc<dyn Rules>> {
    let lower = name.trim().to_lowercase();
    let (family, settings) =
        lower.split_once('-').map_or((&*lower, None), |(family, rest)| (family, Some(rest)));
    let Some(listing) = LIST.iter().find(|listing| listing.name == family) else {
        let names = Vec::from_iter(LIST.iter().map(|listing| listing.name)).join(", ");
        return Err(Error::Input(format!("unknown game {}; the games are: {names}", quoted(name))));
    };
    (listing.open)(settings)
        .map_err(|cause| Error::Input(format!("bad game {}: {cause}", quoted(name))))
}

/// The legal move whose text is `text`, in any letter case. If there is none, `cause` is asked why.
fn move_by_text<G: Game>(
    game: &G,
    position: &G::Position,
    text: &str,
    cause: impl FnOnce(&str) -> String,
) -> Result<G::Move> {
    let wanted = text.trim().to_lowercase();
    let mut legal = Vec::new();
    game.moves(position, |mv| legal.push(mv))?;
    if legal.is_empty() {
        return Err(Error::bad_move(text, "the game is over"));
    }
    let mut written = String::new();
    let found = legal.into_iter().find(|mv| {
        written.clear();
        game.write_move(position, mv, &mut written);
        written == wanted
    });
    found.ok_or_else(|| Error::bad_move(text, cause(&wanted)))
}

/// The number of each bit that is set, from the lowest.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
