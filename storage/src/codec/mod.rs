//! How keys become bytes.
//!
//! Among keys that are close in order, few bits vary. A [`Mask`] gathers those into single words,
//! which are cheap to sort, to subtract and to store.

mod bits;
pub(crate) mod fences;
pub mod key;
pub(crate) mod limbs;
mod mask;
pub(crate) mod numbers;
pub(crate) mod parents;
pub mod varint;

pub use mask::{Mask, Template};

/// The widest key, in words.
pub const MAX_KEY_WORDS: usize = 12;

/// How the pages of a level are coded. Each level names its own, so one tree can mix them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Coding {
    /// Keys as [`limbs`], and parents as [ranks](parents).
    Limbs,
}

impl Coding {
    /// The nodes in a page. Only the last page of a range has fewer.
    pub(crate) fn page_nodes(self) -> usize {
        match self {
            Coding::Limbs => limbs::PAGE_NODES,
        }
    }
}

/// The bytes are not what an encoder wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;
