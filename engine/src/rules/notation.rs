//! What a game declares of how people write it down. [`text`](crate::text) goes by this.

/// A format of files. Lists of positions and CSV serve every game, and need no declaring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileFormat {
    /// Portable Draughts Notation.
    Pdn,
    /// Portable Game Notation, in which other games than chess are written too.
    Pgn,
    /// Chess positions with operations after them, one to a line.
    Epd,
    /// A game to a line, with no spaces between its moves.
    Transcripts,
    /// The Smart Game Format with this number in its `GM` property, and GGF, which has its syntax.
    Sgf(u8),
}

/// The canonical text of each legal move that a text fits, in the position of a key.
pub(crate) type Readings = fn(&[u64], &str) -> Vec<String>;

/// How a game is written down.
#[derive(Clone, Copy, Debug)]
pub struct Notation {
    /// Its formats, of which one is PDN or PGN.
    pub formats: &'static [FileFormat],
    /// The words, beside those of its name, by which a `Variant` tag may name it.
    pub other_names: &'static [&'static str],
    /// If all its moves but a pass are so many letters long, they may run together.
    pub move_length: Option<usize>,
    /// Whether records leave out a pass that is forced.
    pub omits_passes: bool,
    /// Whether a bare number is a move number, since no move looks like one.
    pub has_bare_numbers: bool,
    /// Whether a saved game has all of PGN's Seven Tag Roster, which programs for chess require.
    pub has_tag_roster: bool,
    /// For a game whose short moves may fit several, so that later moves have to settle them.
    pub readings: Option<Readings>,
}

impl Notation {
    /// PGN, and nothing else.
    pub(crate) const PGN: Notation = Notation {
        formats: &[FileFormat::Pgn],
        other_names: &[],
        move_length: None,
        omits_passes: false,
        has_bare_numbers: false,
        has_tag_roster: false,
        readings: None,
    };

    pub(crate) fn has(&self, format: FileFormat) -> bool {
        self.formats.contains(&format)
    }
}

/// A user's own game is read as PDN, the more forgiving of the two.
impl Default for Notation {
    fn default() -> Notation {
        Notation { formats: &[FileFormat::Pdn], ..Notation::PGN }
    }
}
