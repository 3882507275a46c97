//! What a game can do beyond its moves.
//!
//! Code that needs more than the rules asks the game for it, and never looks at the game's name.
//! A capability is one optional field of [`Capabilities`]: plain data where that is enough, and a
//! trait object where the game has work to do.
//!
//! ```
//! let russian = plytree_engine::games::by_name("russian")?;
//! assert_eq!(russian.capabilities().pdn.map(|pdn| pdn.game_type), Some(25));
//!
//! let othello = plytree_engine::games::by_name("othello")?;
//! assert_eq!(othello.capabilities().pdn, None);
//! # Ok::<(), plytree_engine::Error>(())
//! ```

use std::fmt::Debug;
use std::ops::ControlFlow;

use super::rows::RowRules;
use super::{Error, Notation, Result, Rules};

/// What [`Game::capabilities`](crate::Game::capabilities) hands out. Start from the default, which
/// declares nothing, and set the fields that apply.
// The hidden fields are for plytree's own crates, and may change in any release.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Capabilities {
    /// How PDN files speak of the game, if it is a kind of draughts.
    pub pdn: Option<Pdn>,
    /// Its formats of files, and the liberties that people take in them.
    #[doc(hidden)]
    pub notation: Notation,
    /// The protocol that its engines speak.
    #[doc(hidden)]
    pub protocol: Option<EngineProtocol>,
    /// Its positions with few pieces, as the roots of an endgame tree.
    #[doc(hidden)]
    pub endings: Option<&'static dyn EndingSource>,
    /// Its moves a set of positions at a time, by which long rows are generated much faster.
    #[doc(hidden)]
    pub rows: Option<&'static dyn RowRules>,
    /// How many moves a key shows to have been made, if every move adds one. A look-up then needs
    /// only one level.
    #[doc(hidden)]
    pub moves_made: Option<fn(&[u64]) -> u32>,
    /// A number that no move raises and no symmetry changes, such as the material. Every cycle lies within
    /// one stage, so a tree can be solved a few stages at a time.
    #[doc(hidden)]
    pub stage: Option<fn(&[u64]) -> u64>,
    /// Whether its keys are chess positions, in which [`puzzle`](crate::puzzle) can prove mates, and which
    /// a [`Material`](crate::games::chess::Material) lists.
    #[doc(hidden)]
    pub mate_proofs: bool,
    /// What each side may pick from before the first move, each with what it does. The picks of
    /// both sides, with a space between them, are the text of the first position.
    #[doc(hidden)]
    pub picks: Option<&'static [(&'static str, &'static str)]>,
    /// The size of the board, if its keys are draughts positions, which convert to
    /// [`Bitboards`](crate::games::draughts::Bitboards).
    pub(crate) draughts_board: Option<u32>,
}

/// The conventions of a kind of draughts in Portable Draughts Notation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pdn {
    /// Its number in the GameType tag.
    pub game_type: u8,
    /// Whether a result gives Black's score first, so that `1-0` is a win for Black.
    pub scores_black_first: bool,
    /// Whether either side may make the first move. A file that is read then shows by that move
    /// who began, and one that is written has a FEN tag.
    pub either_side_starts: bool,
    /// What follows the number in the GameType tag, where the standard's default does not hold.
    pub(crate) game_type_details: &'static str,
    /// What stands between the squares of a capture.
    pub(crate) capture_sign: char,
    /// Whether a win scores two points, and not one.
    pub(crate) wins_score_two: bool,
}

impl Pdn {
    /// The usual conventions, for the game with this number in the GameType tag.
    pub const fn new(game_type: u8) -> Pdn {
        Pdn {
            game_type,
            scores_black_first: false,
            either_side_starts: false,
            game_type_details: "",
            capture_sign: 'x',
            wins_score_two: false,
        }
    }
}

/// A protocol between a game engine and the program that runs it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EngineProtocol {
    /// The Universal Chess Interface.
    Uci,
    /// Hub, for draughts.
    Hub {
        /// What Hub calls this kind of draughts.
        variant: &'static str,
    },
}

/// Enumerates a game's positions with few pieces. [`Endings`] is the checked way to
/// call it.
#[doc(hidden)]
pub trait EndingSource: Debug + Send + Sync {
    /// The most pieces that may be asked for.
    fn max_pieces(&self) -> u32;

    /// How many pieces a position has. No move adds one.
    fn pieces_in(&self, key: &[u64]) -> u32;

    /// How many positions [`EndingSource::each`] visits.
    fn count(&self, pieces: u32) -> u64;

    /// Visits, in ascending order, the key of every position that has at most `pieces` pieces and
    /// at least one a side, until `visit` breaks.
    fn each(
        &self,
        pieces: u32,
        visit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
    ) -> ControlFlow<()>;
}

/// Every position of a game with at most so many pieces.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Endings {
    source: &'static dyn EndingSource,
    pieces: u32,
}

impl Endings {
    /// The endings of `rules`, if they declare any and allow that many pieces.
    pub fn new(rules: &dyn Rules, pieces: u32) -> Result<Endings> {
        let source = rules.capabilities().endings.ok_or_else(|| not_draughts(rules))?;
        let max_pieces = source.max_pieces();
        if !(2..=max_pieces).contains(&pieces) {
            return Err(Error::Input(format!(
                "endings of {} have 2 to {max_pieces} pieces, not {pieces}",
                rules.name()
            )));
        }
        Ok(Endings { source, pieces })
    }

    /// How many there are.
    pub fn count(self) -> u64 {
        self.source.count(self.pieces)
    }

    /// Visits their keys in ascending order, and stops at the first error.
    pub fn each<E>(self, mut visit: impl FnMut(&[u64]) -> Result<(), E>) -> Result<(), E> {
        let mut result = Ok(());
        let _ = self.source.each(self.pieces, &mut |key| {
            result = visit(key);
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        result
    }
}

/// The error for a game that lacks a capability which only draughts has.
pub(crate) fn not_draughts(rules: &dyn Rules) -> Error {
    Error::Input(format!(
        "bitboards and endings by a count of pieces are for the built-in draughts, and not for {}; chess endings go by `material`",
        rules.name()
    ))
}
