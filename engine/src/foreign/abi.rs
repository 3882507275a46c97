//! The types of rules written in C. Their comments are those of `plytree.h`.

use std::ffi::{c_char, c_int, c_void};

/// The most squares on a board.
pub const PLYTREE_MAX_SQUARES: usize = 128;
/// The most squares on a move's path.
pub const PLYTREE_MAX_PATH: usize = 64;
/// The most extra bytes of a position. A board of over 52 squares leaves room for fewer: 55
/// beside 64 squares, and 15 beside 128.
pub const PLYTREE_MAX_EXTRA: usize = 63;
/// The size of the buffer that a callable prints into.
pub const PLYTREE_MAX_TEXT: usize = 1024;

/// One of the two players.
pub type PlytreeSide = c_int;
/// White, and the sign of White's pieces. `PlytreeBoard` says who that is in each game.
pub const PLYTREE_WHITE: PlytreeSide = 1;
/// Black, and the sign of Black's pieces.
pub const PLYTREE_BLACK: PlytreeSide = -1;

/// How a game stands for the side to move.
pub type PlytreeOutcome = c_int;
/// The game goes on.
pub const PLYTREE_UNDECIDED: PlytreeOutcome = 0;
/// The side to move has lost.
pub const PLYTREE_LOSS: PlytreeOutcome = 1;
/// Neither side has won.
pub const PLYTREE_DRAW: PlytreeOutcome = 2;
/// The side to move has won.
pub const PLYTREE_WIN: PlytreeOutcome = 3;

/// A position as plain squares. It is a value: copy it freely.
///
/// Square 0 is the bottom left one of the diagram that plytree prints, and rows go upwards. Routes use
/// the same numbers. A piece that is not listed is of kind 1.
///
/// ```text
/// game       board  square 0  an example  +1, White  -1, Black  first  kinds
/// draughts   8x8    a1        c3 is 18    White      Black      +1     1 man, 2 king
///  English   8x8    29        1 is 57     White      Black      -1     the same
///  10x10     10x10  46        1 is 91     White      Black      +1     the same
/// chess      8x8    a1        e2 is 12    White      Black      +1     1 to 6: P N B R Q K
/// othello    8x8    a8        d3 is 43    o          x          -1
/// go         9x9    a1        j1 is 8     o          x          -1
/// connect4   7x6    column 1  4 is 3      x          o          +1
/// tictactoe  3x3    a1        b2 is 4     x          o          +1
/// ```
///
/// Othello counts its rows from the top, so its a1 is square 56. Go has no column i. Chess has two extra
/// bytes: the rights K, Q, k and q from the lowest bit, and the file of en passant from 1, or 0. Go has
/// two: the square of a ko plus 1, or 0, and the passes in a row. Take-away and Legions have no
/// squares, and +1 moves first in both: in Legions that is Blue.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PlytreeBoard {
    /// The board's width.
    pub columns: c_int,
    /// The board's height. A game that needs no board may have no squares.
    pub rows: c_int,
    /// Whose turn it is.
    pub to_move: PlytreeSide,
    /// Square `row * columns + column`. It is 0 if empty, and otherwise a side times a kind from 1
    /// to 15.
    pub squares: [i8; PLYTREE_MAX_SQUARES],
    /// How many extra bytes are in use. All positions of a game have as many.
    pub extra_size: u8,
    /// Whatever else decides the moves: hands, scores, rights.
    pub extra: [u8; PLYTREE_MAX_EXTRA],
}

/// What a move does on a board. It is a value.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PlytreeRoute {
    /// The squares in `path`. A piece that is put on the board has one, and a pass has none.
    pub path_length: u8,
    /// The squares in `captures`.
    pub capture_count: u8,
    /// The kind that the piece becomes, or 0.
    pub promotion: u8,
    /// Every square that the piece stands on, both ends included.
    pub path: [u8; PLYTREE_MAX_PATH],
    /// The squares of the pieces that it takes. A callable need not list an enemy on the last square.
    pub captures: [u8; PLYTREE_MAX_SQUARES],
}

/// Takes a callable's answers, and copies them. It belongs to plytree, and is good for the one call
/// and thread that it is handed to.
#[repr(C)]
pub struct PlytreeSink {
    /// Adds a move of a piece.
    pub add_move: unsafe extern "C" fn(sink: *mut PlytreeSink, route: *const PlytreeRoute),
    /// Adds a move of a whole position: a code that no other of its moves has, and the position
    /// after it. Its side to move is taken as given, so a move may keep the turn.
    pub add_turn:
        unsafe extern "C" fn(sink: *mut PlytreeSink, code: u32, next: *const PlytreeBoard),
    /// Fails the call with a message. It returns -1, for the callable to return.
    pub fail_with: unsafe extern "C" fn(sink: *mut PlytreeSink, message: *const c_char) -> c_int,
}

/// Takes the images of a position, as a [`PlytreeSink`] takes its moves.
#[repr(C)]
pub struct PlytreeImageSink {
    /// Adds an image.
    pub add_image: unsafe extern "C" fn(sink: *mut PlytreeImageSink, image: *const PlytreeBoard),
    /// Fails the call with a message. It returns -1, for the callable to return.
    pub fail_with:
        unsafe extern "C" fn(sink: *mut PlytreeImageSink, message: *const c_char) -> c_int,
}

/// Says whether the piece on `from` may end its move on `to`: 1 if so, 0 if not, and a negative
/// number on failure.
pub type PlytreeIsValid = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        board: *const PlytreeBoard,
        from: c_int,
        to: c_int,
    ) -> c_int,
>;

/// Adds the legal moves of the piece on `from` to `sink`, and returns 0, or another number on
/// failure. It is for this callable to ask `is_valid`, which answers 0 if it fails, and then
/// fails the whole call.
pub type PlytreeMovesOf = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        board: *const PlytreeBoard,
        from: c_int,
        is_valid: PlytreeIsValid,
        sink: *mut PlytreeSink,
    ) -> c_int,
>;

/// A game of your own: either `is_valid` and `moves_of`, or `turns` and any of the fields after it.
///
/// plytree copies the struct and its strings. `user` and the callables must last until every handle
/// of the game is freed. A callable's answer must depend on its arguments alone, and it must not
/// throw or jump out of the call. One that returns `int` returns 0, or another number on failure.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PlytreeRules {
    /// `sizeof(PlytreeRules)`.
    pub size: usize,
    /// The name that a stored tree records: up to 64 bytes, and no built-in game's.
    pub name: *const c_char,
    /// The version that a stored tree records, or NULL. Change it with the moves.
    pub version: *const c_char,
    /// The first argument of every callable.
    pub user: *mut c_void,
    /// The first position.
    pub start: PlytreeBoard,
    /// Not 0 if the `plytree` program may call from all cores without being asked to.
    pub thread_safe: c_int,
    /// With `moves_of`, rules about single pieces. The sides alternate, and one with no move has lost.
    pub is_valid: PlytreeIsValid,
    /// See `is_valid`.
    pub moves_of: PlytreeMovesOf,
    /// Adds every legal move of a position to `sink`.
    pub turns: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            board: *const PlytreeBoard,
            sink: *mut PlytreeSink,
        ) -> c_int,
    >,
    /// Sets the outcome if the game is over. By default a side with no move has lost.
    pub outcome: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            board: *const PlytreeBoard,
            outcome: *mut PlytreeOutcome,
        ) -> c_int,
    >,
    /// Sets how good a position looks for the side to move.
    pub evaluate: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            board: *const PlytreeBoard,
            score: *mut i32,
        ) -> c_int,
    >,
    /// Prints a position into `text`, which has `PLYTREE_MAX_TEXT` bytes. It needs `parse_position`.
    pub print_position: Option<
        unsafe extern "C" fn(user: *mut c_void, board: *const PlytreeBoard, text: *mut c_char),
    >,
    /// Reads a position into `board`, which holds the start. It fails on bad text.
    pub parse_position: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            text: *const c_char,
            board: *mut PlytreeBoard,
            sink: *mut PlytreeSink,
        ) -> c_int,
    >,
    /// Prints the move of a code into `text`, as one word. By default it is the code.
    pub print_move: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            board: *const PlytreeBoard,
            code: u32,
            text: *mut c_char,
        ),
    >,
    /// Not 0 if `turns`, `outcome` and `evaluate` are written for White alone. For Black, plytree
    /// turns the board round, and exchanges the colours and the two halves of the extra bytes.
    pub one_sided: u64,
    /// With either kind of rules: adds to `sink` what each symmetry other than the identity makes of a
    /// position, even where two make the same. An image must have the same outcome, and the images of
    /// the position's moves. `plytree_check` tests that.
    pub images: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            board: *const PlytreeBoard,
            sink: *mut PlytreeImageSink,
        ) -> c_int,
    >,
}
