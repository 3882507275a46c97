//! The ground floor: what a game is, and the words in which the rest of plytree speaks of one.
//!
//! A game implements [`Game`] in its own types. [`Game::into_rules`] erases them and gives
//! [`Rules`], where a position is a [`Key`] and a move is text. [`AnyGame`] leads back again.
//! Every other folder stands on this one, and only `into_rules` reaches out of it.

mod any_game;
mod board_layout;
pub mod capabilities;
mod columns;
mod diagram;
mod dynamic;
mod error;
mod game;
mod key;
mod notation;
mod outcome;
pub(crate) mod packing;
pub(crate) mod plain;
mod record;
mod route;
pub(crate) mod rows;
pub(crate) mod search;
mod side;
mod value;
pub(crate) mod walk;

pub use any_game::{AnyGame, AnyMove};
pub use board_layout::BoardLayout;
pub(crate) use capabilities::Capabilities;
pub use columns::Columns;
pub use diagram::{Card, Cell, Diagram};
pub(crate) use dynamic::Sealed;
pub use dynamic::{Children, LegalMove, Rules, Steps, Successor};
pub(crate) use error::quoted;
pub use error::{Error, Result};
pub(crate) use game::Internal;
pub use game::{Game, Recurrence, Tension};
pub use key::{KEY_WIDTHS, Key, MAX_KEY_WORDS};
pub(crate) use notation::{FileFormat, Notation};
pub use outcome::Outcome;
pub use record::{Ending, MAX_PLIES, Record};
pub use route::Route;
pub use side::Side;
pub use value::Value;
