//! How keys become bytes.
//!
//! Among keys that are close in order, few bits vary. A [`Mask`] gathers those into single words,
//! which are cheap to sort, to subtract and to store.

mod bits;
pub(crate) mod fences;
pub(crate) mod frames;
pub mod key;
pub(crate) mod limbs;
mod mask;
pub(crate) mod moves;
pub(crate) mod numbers;
pub(crate) mod parents;
pub(crate) mod rows;
pub mod varint;

pub use mask::{Mask, Template};
pub use moves::Move;
pub use rows::RowShape;

/// The widest key, in words.
pub const MAX_KEY_WORDS: usize = 12;

/// How the pages of a level are coded. Each level names its own, so one tree can mix them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Coding {
    /// Keys as [`limbs`], and parents as [ranks](parents).
    Limbs,
    /// Keys as [`rows`], and parents as [`moves`].
    Rows(RowShape),
}

impl Coding {
    /// The nodes in a page. Only the last page of a range has fewer.
    #[inline]
    pub(crate) fn page_nodes(self) -> usize {
        match self {
            Coding::Limbs => limbs::PAGE_NODES,
            Coding::Rows(_) => rows::PAGE_NODES,
        }
    }
}

/// The bytes are not what an encoder wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

/// Gives `write` what `read` makes of each of `items`, and reads `N` before it writes any.
///
/// It is for loops in which what was read decides where the next write goes. Virtual machines often
/// forbid a load to pass a store whose address is not yet known, and each item would then wait for
/// the one before.
#[inline(always)]
pub fn in_groups<const N: usize, T: Copy, U>(
    items: &[T],
    read: impl Fn(T) -> U,
    mut write: impl FnMut(U),
) {
    let (groups, rest) = items.as_chunks::<N>();
    for group in groups {
        let group: [U; N] = std::array::from_fn(|place| read(group[place]));
        for item in group {
            write(item);
        }
    }
    rest.iter().for_each(|&item| write(read(item)));
}
