//! Games and positions as people write them.
//!
//! A file is read in two steps. [`read_file`] turns its bytes into text, and a [`Format`] turns the
//! text into positions and games. Each format of games has a folder of its own here, as [`pdn`]
//! does, and a variant of [`Format`] that recognises it and calls its reader.
//!
//! ```
//! use plytree_engine::text::{Format, Item};
//!
//! let rules = plytree_engine::games::by_name("russian")?;
//! let text = "[White \"Anna\"]\n1. cd4 ba5 *";
//! let format = Format::detect(text, &*rules);
//! let Some(Item::Game { replay, .. }) = format.read(text, &*rules).next() else { panic!() };
//! assert_eq!(replay?.plies.len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod file;
mod format;
mod line;
mod list;
pub mod pdn;

pub use file::{MAX_FILE_BYTES, read_file};
pub use format::{Format, Item};
pub use line::{Line, LineError, line_in_san, play_line};
pub use list::{ListEntry, list_entries};
