//! How keys become bytes.
//!
//! Among keys that are close in order, few bits vary. A [`Mask`] gathers those into single words,
//! which are cheap to sort, to subtract and to store.

mod bits;
mod mask;
pub(crate) mod page;
pub(crate) mod parents;
pub mod varint;

pub use mask::{Mask, Template};

/// The widest key, in words.
pub const MAX_KEY_WORDS: usize = 12;

/// The bytes are not what an encoder wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;
