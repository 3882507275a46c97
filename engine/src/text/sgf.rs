//! The main line of SGF, as Go has it, and of GGF, in which Othello servers keep games.
//!
//! ```text
//! (;GM[1]SZ[9]PB[One]AB[cc];W[ee](;B[gc];W[])(;B[cg]))
//! (;GM[Othello]BO[8 -------- ... *]B[d3//1.2]W[c5];)
//! ```
//!
//! The main line takes the first branch at every fork, so it is all that comes before the first `)`.

use super::GameResult;
use super::item::{Item, Tags};
use super::pdn::MAX_TAGS;
use super::player::Player;
use super::replay::{Fault, Replay};
use crate::rules::plain::{self, Piece};
use crate::rules::{Diagram, Error, Key, MAX_PLIES, Result, Rules, Side, quoted};

/// The properties that have a tag of PGN's, under whose name they are given.
const TAGS: [(&str, &str); 7] = [
    ("PB", "Black"),
    ("PW", "White"),
    ("RE", "Result"),
    ("EV", "Event"),
    ("PC", "Site"),
    ("DT", "Date"),
    ("RO", "Round"),
];
/// The properties that make the game, and are no tags.
const STEPS: [&str; 7] = ["B", "W", "AB", "AW", "AE", "PL", "BO"];

/// Far more than a game of the most plies has, with its stones set up again and again.
const MAX_PROPERTIES: usize = 10 * MAX_PLIES;

/// One value of a property. A property with several gives one of these for each.
struct Property<'a> {
    line: usize,
    name: String,
    value: &'a str,
}

/// Whether `text` begins as SGF does.
pub(super) fn is_sgf(text: &str) -> bool {
    let inside = text.trim_start().strip_prefix('(');
    inside.is_some_and(|inside| inside.trim_start().starts_with(';'))
}

/// Where the next game starts.
pub(super) fn find_game(text: &str) -> Option<usize> {
    text.match_indices('(').map(|(at, _)| at).find(|&at| is_sgf(&text[at..]))
}

/// The game that `text` begins with, on `line`, and its length. Its `GM` must be `number`.
pub(super) fn game(text: &str, line: usize, rules: &dyn Rules, number: u8) -> (Item, usize) {
    let (properties, end) = main_line(text, line);
    let tag = |Property { name, value, .. }: &Property| {
        let name = TAGS.iter().find(|(short, _)| short == name).map_or(&**name, |(_, long)| long);
        (name.to_owned(), unescape(value))
    };
    let before_moves =
        properties.iter().take_while(|property| !["B", "W"].contains(&&*property.name));
    let tags: Tags = before_moves
        .filter(|property| !STEPS.contains(&&*property.name))
        .take(MAX_TAGS)
        .map(tag)
        .collect();
    let replay = match end {
        Ok(_) if properties.len() > MAX_PROPERTIES => {
            Err(Fault::new(line, format!("a game has at most {MAX_PROPERTIES} properties")))
        }
        Ok(_) => Board::new(rules).replay(&properties, line, number),
        Err(_) => Err(Fault::new(line, "a parenthesis or a bracket is never closed")),
    };
    (Item::Game { line, tags, replay }, end.unwrap_or_else(|end| end))
}

/// The properties of the main line, and where the game ends. That is an error if it is not closed.
fn main_line(text: &str, mut line: usize) -> (Vec<Property<'_>>, Result<usize, usize>) {
    let mut properties = Vec::new();
    let mut name = String::new();
    let mut follows_value = false;
    let mut depth = 0;
    let mut last_branch = 0;
    let mut is_main = true;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\n' => line += 1,
            b'(' => {
                depth += 1;
                last_branch = at;
            }
            b')' if depth == 1 => return (properties, Ok(at + 1)),
            b')' => {
                depth -= 1;
                is_main = false;
            }
            // Old files spell names out, as in `AddBlack`, and only the capitals count.
            b'A'..=b'Z' => {
                if std::mem::take(&mut follows_value) {
                    name.clear();
                }
                name.push(byte.into());
            }
            // Only a game's first node has these, so the game before was left open.
            b'[' if depth > 1 && (name == "GM" || name == "FF") => {
                return (properties, Err(last_branch));
            }
            b'[' => {
                let mut is_escaped = false;
                let mut closes = |&(_, byte): &(usize, u8)| {
                    let closes = byte == b']' && !is_escaped;
                    is_escaped = byte == b'\\' && !is_escaped;
                    closes
                };
                let Some((end, _)) = bytes.find(&mut closes) else { break };
                let value = &text[at + 1..end];
                // A name has two letters, and a longer one is no property that matters here.
                if is_main && name.len() <= 4 && properties.len() <= MAX_PROPERTIES {
                    properties.push(Property { line, name: name.clone(), value: value.trim() });
                }
                line += value.matches('\n').count();
                follows_value = true;
            }
            _ => {}
        }
    }
    (properties, Err(text.len()))
}

fn unescape(value: &str) -> String {
    let mut letters = value.chars();
    std::iter::from_fn(|| {
        letters.next().and_then(|c| if c == '\\' { letters.next() } else { Some(c) })
    })
    .collect()
}

/// Turns properties into the moves and positions of one game.
struct Board<'a> {
    rules: &'a dyn Rules,
    /// Of the start. It has the board's size, and the names of its squares.
    diagram: Diagram,
}

impl<'a> Board<'a> {
    fn new(rules: &'a dyn Rules) -> Board<'a> {
        Board { rules, diagram: rules.diagram(&rules.start()) }
    }

    fn replay(&self, properties: &[Property], line: usize, number: u8) -> Result<Replay, Fault> {
        let rules = self.rules;
        let mut player = Player::new(rules, rules.start());
        let mut is_at_start = true;
        // Stones that were added or removed since the last move.
        let mut setup: Option<plain::Position> = None;
        let mut result = None;
        for &Property { line, ref name, value } in properties {
            let fault = |error: Error| Fault::new(line, error);
            match &**name {
                "GM" | "SZ" => self.check_game(name, value, number).map_err(fault)?,
                "RE" => result = self.result(value),
                "AB" | "AW" | "AE" | "PL" | "BO" => {
                    let squares =
                        setup.take().map_or_else(|| rules.to_squares(player.position()), Ok);
                    setup = Some(self.edit(squares.map_err(fault)?, name, value).map_err(fault)?);
                }
                "B" | "W" => {
                    let side = if name == "B" { Side::Black } else { Side::White };
                    if let Some(mut squares) = setup.take() {
                        squares.to_move = side;
                        let key = rules.set_up(&squares).map_err(fault)?;
                        self.set_up(&mut player, key, is_at_start);
                    }
                    is_at_start = false;
                    let played = self.play(&mut player, side, value);
                    played.map_err(|error| Fault::at_ply(line, player.next_ply(), error))?;
                }
                _ => {}
            }
        }
        if let Some(squares) = setup {
            let key = rules.set_up(&squares).map_err(|error| Fault::new(line, error))?;
            self.set_up(&mut player, key, is_at_start);
        }
        player.finish(result).map_err(|error| Fault::new(line, error))
    }

    fn set_up(&self, player: &mut Player<'a>, key: Key, is_at_start: bool) {
        if is_at_start { *player = Player::new(self.rules, key) } else { player.set_up(key) }
    }

    fn check_game(&self, property: &str, value: &str, number: u8) -> Result<()> {
        let name = self.rules.name();
        let (columns, rows) = self.size();
        let family = name.split_once('-').map_or(&*name, |(family, _)| family);
        let is_same = match property {
            "GM" => {
                value.parse() == Ok(number)
                    || [&*name, family].iter().any(|name| value.eq_ignore_ascii_case(name))
            }
            _ => {
                value == format!("{columns}:{rows}") || columns == rows && value.parse() == Ok(rows)
            }
        };
        let what = if property == "GM" { "another game" } else { "another board" };
        if is_same {
            Ok(())
        } else {
            Err(Error::Input(format!("{property} is {}, {what} than {name}", quoted(value))))
        }
    }

    /// SGF's result, or GGF's, which is Black's lead.
    fn result(&self, value: &str) -> Option<GameResult> {
        let lead = value.split(':').next().and_then(|lead| lead.parse::<f64>().ok());
        match lead.filter(|lead| lead.is_finite()) {
            Some(lead) => {
                let winner =
                    (lead != 0.0).then_some(if lead > 0.0 { Side::Black } else { Side::White });
                Some(GameResult { text: value.into(), winner })
            }
            None => GameResult::parse(value, self.rules),
        }
    }

    /// Plays a move of `side`. If it is the other side's turn, that side has passed.
    fn play(&self, player: &mut Player, side: Side, value: &str) -> Result<()> {
        // GGF adds a score and a time.
        let point = value.split('/').next().unwrap_or(value);
        let is_pass = ["", "tt", "pa", "pass"].iter().any(|pass| pass.eq_ignore_ascii_case(point));
        let text = match point.as_bytes() {
            _ if is_pass => "pass".into(),
            [_, b'0'..=b'9'] => point.into(),
            _ => self.diagram.square_name(self.square(self.coordinates(point)?)),
        };
        if player.next_ply() > MAX_PLIES {
            return Err(Error::Input(format!("a game has at most {MAX_PLIES} plies")));
        }
        let has_turn = self.rules.to_move(player.position()) == side;
        player.play(&["pass", &text][usize::from(has_turn)..]).map_err(|bad| bad.cause)
    }

    /// `squares` after a property that sets the board up.
    fn edit(
        &self,
        mut squares: plain::Position,
        property: &str,
        value: &str,
    ) -> Result<plain::Position> {
        // A ko, or a pass, belongs to the position before.
        squares.extra_mut().fill(0);
        let stone = match property {
            "AB" => Some(Piece::new(Side::Black, 0)),
            "AW" => Some(Piece::new(Side::White, 0)),
            "AE" => None,
            "PL" => {
                squares.to_move =
                    if value.starts_with(['W', 'w', '2']) { Side::White } else { Side::Black };
                return Ok(squares);
            }
            _ => {
                // GGF's board: its size, its rows, and the side to move.
                let cells = String::from_iter(value.split_whitespace().skip(1)).replace('*', "x");
                let (board, turn) =
                    cells.split_at(cells.floor_char_boundary(cells.len().saturating_sub(1)));
                return self
                    .rules
                    .to_squares(&self.rules.parse_position(&format!("{board} {turn}"))?);
            }
        };
        // A value is a point, or two corners of a rectangle.
        let (first, last) = value.split_once(':').unwrap_or((value, value));
        let ((left, top), (right, bottom)) = (self.coordinates(first)?, self.coordinates(last)?);
        for point in (top..=bottom).flat_map(|row| (left..=right).map(move |column| (column, row)))
        {
            squares.board.set(self.square(point), stone);
        }
        Ok(squares)
    }

    /// The column of a point such as `cd`, and its row from the top.
    fn coordinates(&self, point: &str) -> Result<(usize, usize)> {
        let (columns, rows) = self.size();
        let place = |letter: u8| usize::from(letter.wrapping_sub(b'a'));
        match *point.as_bytes() {
            [column, row] if place(column) < columns && place(row) < rows => {
                Ok((place(column), place(row)))
            }
            _ => Err(Error::Input(format!(
                "{} is no point of a {columns}x{rows} board",
                quoted(point)
            ))),
        }
    }

    fn square(&self, (column, row_from_top): (usize, usize)) -> plain::Square {
        let (columns, rows) = self.size();
        (rows - 1 - row_from_top) * columns + column
    }

    fn size(&self) -> (usize, usize) {
        (self.diagram.columns, self.diagram.cells.len() / self.diagram.columns)
    }
}
