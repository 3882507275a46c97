//! The plain board: a position as squares and extra bytes, in a form that any game can share.
//!
//! It is the position of a game made of [`callables`](crate::callables), and what
//! [`Game::to_squares`](super::Game::to_squares) gives to callers that want no text.

mod board;
mod position;

pub use board::{Board, MAX_KINDS, MAX_SQUARES, Piece, Square};
pub use position::{MAX_EXTRA_BYTES, Position};
