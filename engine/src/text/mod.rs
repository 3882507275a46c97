//! Games and positions as people write them.
//!
//! A [`Reader`] takes a file of any size, tells its format from its content, and gives its games and
//! positions one at a time. Each game declares its formats in its capabilities.
//!
//! ```
//! use plytree_engine::text::{Item, Reader};
//!
//! let rules = plytree_engine::games::by_name("russian")?;
//! let mut reader = Reader::from_text("[White \"Anna\"]\n1. cd4 ba5 0-2", rules)?;
//! let Some(Item::Game { replay, .. }) = reader.next().transpose()? else { panic!() };
//! let replay = replay?;
//! assert_eq!(replay.plies.len(), 2);
//! assert_eq!(replay.result.unwrap().text, "0-2");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// From the bottom up: `decode` turns bytes into text, and `window` holds a part of that. `player`
// plays moves as they are written. Each format has a module, and `reader` picks one by `detect`.
mod decode;
mod detect;
mod epd;
mod item;
mod line;
mod list;
pub mod pdn;
mod player;
mod reader;
mod replay;
mod result;
mod sgf;
mod sheet;
mod table;
mod window;

pub use decode::{Encoding, Progress, ReadOptions};
pub(crate) use epd::{is_move_line, is_uci_line};
pub use item::Item;
pub use line::{Line, LineError, play_line};
pub(crate) use player::play_text;
pub use reader::Reader;
pub use result::GameResult;
#[doc(hidden)]
pub use {decode::read_file, line::line_in_san, sheet::Sheet, window::MAX_ITEM_BYTES};
