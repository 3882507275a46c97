//! Converts between the C types of [`abi`](super::abi) and the engine's own, and checks what comes
//! from C.

use super::abi::*;
use crate::games::callables::{self, Board, MAX_KINDS, Move, Piece, Position};
use crate::rules::{Error, Outcome, Result, Route, Side};

const _: () = assert!(
    PLYTREE_MAX_SQUARES == callables::MAX_SQUARES
        && PLYTREE_MAX_EXTRA == callables::MAX_EXTRA_BYTES
);

/// Reads a side.
pub fn side_from(side: PlytreeSide) -> Result<Side> {
    match side {
        PLYTREE_WHITE => Ok(Side::White),
        PLYTREE_BLACK => Ok(Side::Black),
        _ => Err(Error::Input(format!("a side is PLYTREE_WHITE or PLYTREE_BLACK, not {side}"))),
    }
}

impl From<Side> for PlytreeSide {
    fn from(side: Side) -> PlytreeSide {
        if side == Side::White { PLYTREE_WHITE } else { PLYTREE_BLACK }
    }
}

impl From<Outcome> for PlytreeOutcome {
    fn from(outcome: Outcome) -> PlytreeOutcome {
        PLYTREE_LOSS + outcome as PlytreeOutcome
    }
}

impl From<&Position> for PlytreeBoard {
    fn from(position: &Position) -> PlytreeBoard {
        let mut board = PlytreeBoard::of(&position.board, position.to_move);
        board.extra_size = position.extra().len() as u8;
        board.extra[..position.extra().len()].copy_from_slice(position.extra());
        board
    }
}

impl PlytreeBoard {
    pub(super) fn of(board: &Board, to_move: Side) -> PlytreeBoard {
        let code = |piece: Piece| PlytreeSide::from(piece.side()) as i8 * (piece.kind() as i8 + 1);
        PlytreeBoard {
            columns: board.columns() as _,
            rows: board.rows() as _,
            to_move: to_move.into(),
            squares: std::array::from_fn(|square| board.get(square).map_or(0, code)),
            extra_size: 0,
            extra: [0; PLYTREE_MAX_EXTRA],
        }
    }
}

impl TryFrom<&PlytreeBoard> for Position {
    type Error = Error;

    fn try_from(given: &PlytreeBoard) -> Result<Position> {
        let bad = |cause: String| Error::Input(format!("bad board: {cause}"));
        let (Ok(columns), Ok(rows)) = (given.columns.try_into(), given.rows.try_into()) else {
            return Err(bad(format!("it has {}x{} squares", given.columns, given.rows)));
        };
        let mut board = Board::new(columns, rows)?;
        for (square, &code) in board.squares().zip(&given.squares).filter(|(_, code)| **code != 0) {
            if code.unsigned_abs() > MAX_KINDS {
                return Err(bad(format!("{code} on {} is no piece", board.name(square))));
            }
            board.set(
                square,
                Some(Piece::new(side_from(code.signum().into())?, code.unsigned_abs() - 1)),
            );
        }
        let extra = given.extra.get(..given.extra_size.into());
        let extra = extra.ok_or_else(|| bad(format!("it has {} extra bytes", given.extra_size)))?;
        Position::new(board, side_from(given.to_move)?).with_extra(extra)
    }
}

impl From<&Route> for PlytreeRoute {
    /// # Panics
    /// If the path is longer than [`PLYTREE_MAX_PATH`], as that of no game known to C is.
    fn from(route: &Route) -> PlytreeRoute {
        let mut path = [0; PLYTREE_MAX_PATH];
        let mut captures = [0; PLYTREE_MAX_SQUARES];
        path[..route.path().len()].copy_from_slice(route.path());
        captures[..route.captures().len()].copy_from_slice(route.captures());
        PlytreeRoute {
            path_length: route.path().len() as u8,
            capture_count: route.captures().len() as u8,
            promotion: route.promotion().map_or(0, |kind| kind + 1),
            path,
            captures,
        }
    }
}

impl PlytreeRoute {
    /// The error is the cause alone.
    pub(super) fn to_move(self) -> Result<Move, String> {
        let Some([from, to, rest @ ..]) = self.path.get(..self.path_length.into()) else {
            return Err(format!(
                "a path has 2 to {PLYTREE_MAX_PATH} squares, not {}",
                self.path_length
            ));
        };
        let captures = self.captures.get(..self.capture_count.into());
        let captures =
            captures.ok_or_else(|| format!("a move has {} captures", self.capture_count))?;
        let mv =
            rest.iter().fold(Move::new((*from).into(), (*to).into()), |mv, &to| mv.then(to.into()));
        let mv = captures.iter().fold(mv, |mv, &square| mv.capturing(square.into()));
        match self.promotion {
            0 => Ok(mv),
            kind @ 1..=MAX_KINDS => Ok(mv.promoting(kind - 1)),
            kind => Err(format!("a move promotes to kind {kind}, and the last is {MAX_KINDS}")),
        }
    }
}

/// Copies a struct that begins with its own size. Fields that an older caller lacks are zero, and
/// those that only a newer one has must be.
///
/// # Safety
/// `given` points to as many readable bytes as it says, and all zeros are a valid `T`.
pub unsafe fn read_sized<T>(given: *const T, name: &str) -> Result<T> {
    const LARGEST: usize = 4096;
    // SAFETY: the struct begins with its size.
    let size = unsafe { given.cast::<usize>().read() };
    if !(1..=LARGEST).contains(&size) || !size.is_multiple_of(size_of::<usize>()) {
        return Err(Error::Input(format!("{name}.size is {size}; set it to sizeof the struct")));
    }
    let known = size.min(size_of::<T>());
    let mut copy = std::mem::MaybeUninit::<T>::zeroed();
    // SAFETY: `size` bytes are readable, and `known` of them fit in `copy`, whose rest is zero.
    let (copy, unknown) = unsafe {
        given.cast::<u8>().copy_to_nonoverlapping(copy.as_mut_ptr().cast(), known);
        (
            copy.assume_init(),
            std::slice::from_raw_parts(given.cast::<u8>().add(known), size - known),
        )
    };
    if unknown.iter().any(|&byte| byte != 0) {
        return Err(Error::Input(format!("{name} sets a field that needs a newer plytree")));
    }
    Ok(copy)
}
