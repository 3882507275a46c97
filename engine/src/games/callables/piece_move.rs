//! The move of a [`PieceGame`](super::PieceGame): how a callable builds one, and how it is checked,
//! played and written.

use smallvec::{SmallVec, smallvec};

use super::{Board, MAX_KINDS, Piece, Square};

/// The move of one piece: its path, what it captures, and what it becomes.
///
/// ```
/// # use plytree_engine::callables::Move;
/// let double_jump = Move::new(18, 36).then(54).capturing(27).capturing(45);
/// assert_eq!((double_jump.to(), double_jump.captures()), (54, &[27, 45][..]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Move {
    path: SmallVec<[Square; 4]>,
    /// In ascending order.
    captures: SmallVec<[Square; 2]>,
    promotion: Option<u8>,
}

impl Move {
    /// A step from one square to another.
    pub fn new(from: Square, to: Square) -> Move {
        Move { path: smallvec![from, to], captures: SmallVec::new(), promotion: None }
    }

    /// The move, going on to another square.
    pub fn then(mut self, to: Square) -> Move {
        self.path.push(to);
        self
    }

    /// The move, also removing the piece on `square`. An enemy on the last square is captured
    /// without this.
    pub fn capturing(mut self, square: Square) -> Move {
        if let Err(place) = self.captures.binary_search(&square) {
            self.captures.insert(place, square);
        }
        self
    }

    /// The move, with the piece ending it as another kind.
    pub fn promoting(self, kind: u8) -> Move {
        Move { promotion: Some(kind), ..self }
    }

    /// Where the piece starts.
    pub fn from(&self) -> Square {
        self.path[0]
    }

    /// Where it ends.
    pub fn to(&self) -> Square {
        self.path[self.path.len() - 1]
    }

    /// Every square that it stands on, both ends included.
    pub fn path(&self) -> &[Square] {
        &self.path
    }

    /// The squares of the pieces that it removes, in ascending order.
    pub fn captures(&self) -> &[Square] {
        &self.captures
    }

    /// The kind that it becomes.
    pub fn promotion(&self) -> Option<u8> {
        self.promotion
    }

    /// Whether two moves differ in their route at most.
    pub(super) fn is_same(&self, other: &Move) -> bool {
        (self.from(), self.to(), self.promotion) == (other.from(), other.to(), other.promotion)
            && self.captures == other.captures
    }

    /// Checks that the piece on `from` can make it, and lists an enemy on its last square among
    /// its captures. The error is the cause alone.
    pub(super) fn checked(self, board: &Board, from: Square) -> Result<Move, String> {
        if let Some(off) =
            self.path.iter().chain(&self.captures).find(|square| !board.squares().contains(square))
        {
            return Err(format!("has square {off}, which is off the board"));
        }
        if self.from() != from {
            return Err(format!("starts on {}", board.name(self.from())));
        }
        if let Some(&square) =
            self.captures.iter().find(|&&square| square == from || board.get(square).is_none())
        {
            return Err(format!(
                "captures on {}, where there is no other piece",
                board.name(square)
            ));
        }
        if let Some(kind) = self.promotion.filter(|&kind| kind >= MAX_KINDS) {
            return Err(format!("promotes to kind {kind}, and the last is {}", MAX_KINDS - 1));
        }
        let to = self.to();
        let side = |square| board.get(square).map(Piece::side);
        if to == from || side(to).is_none() || self.captures.contains(&to) {
            Ok(self)
        } else if side(to) == side(from) {
            Err(format!("ends on its own side's piece on {}", board.name(to)))
        } else {
            Ok(self.capturing(to))
        }
    }

    pub(super) fn play(&self, board: &mut Board) {
        let piece = board.get(self.from());
        self.captures.iter().chain([&self.from()]).for_each(|&square| board.set(square, None));
        board.set(
            self.to(),
            piece.map(|piece| Piece::new(piece.side(), self.promotion.unwrap_or(piece.kind()))),
        );
    }

    /// `c3-d4`, or `c3:e5:g7(d4,f6)` with the victims, and `=B` for a promotion.
    pub(super) fn text(&self, board: &Board) -> String {
        let names = |squares: &[Square], sign| {
            Vec::from_iter(squares.iter().map(|&square| board.name(square))).join(sign)
        };
        let promotion =
            self.promotion.map(|kind| format!("={}", char::from(b'A' + kind))).unwrap_or_default();
        match self.captures[..] {
            [] => format!("{}{promotion}", names(&self.path, "-")),
            _ => format!("{}({}){promotion}", names(&self.path, ":"), names(&self.captures, ",")),
        }
    }
}
