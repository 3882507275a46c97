//! What a move does on the board, for callers that show or export moves and want no text.

use smallvec::SmallVec;

use super::plain::Square;

/// What a move does on the board, in the squares of a [`Board`](crate::callables::Board).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    path: SmallVec<[u8; 16]>,
    captures: SmallVec<[u8; 16]>,
    promotion: Option<u8>,
}

impl Route {
    /// A piece that is put on the board has a path of one square, and a pass has none.
    pub fn new(
        path: impl IntoIterator<Item = Square>,
        captures: impl IntoIterator<Item = Square>,
        promotion: Option<u8>,
    ) -> Route {
        let mut captures = SmallVec::from_iter(captures.into_iter().map(|square| square as u8));
        captures.sort_unstable();
        Route { path: path.into_iter().map(|square| square as u8).collect(), captures, promotion }
    }

    /// Every square that the piece stands on, both ends included.
    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// The squares of the pieces that are taken or change sides, in ascending order.
    pub fn captures(&self) -> &[u8] {
        &self.captures
    }

    /// The kind that the piece becomes.
    pub fn promotion(&self) -> Option<u8> {
        self.promotion
    }
}
