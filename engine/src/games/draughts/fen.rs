//! Positions as PDN FEN: `W:Wc3,Ka1:Bb6`.

use super::Variant;
use super::board::{Board, Squares, each_square};
use super::position::Position;
use super::square::{self, Naming};
use crate::rules::{Side, quoted};

/// Several times the text of a full board.
const MAX_LENGTH: usize = 4096;

/// Appends a FEN. An export writes one for every node, so the loop over the pieces uses tables and
/// has no branch.
pub(super) fn write<V: Variant>(position: &Position, text: &mut String) {
    let names = const { &NameTable::new(V::LAWS.board, V::LAWS.naming) };
    text.push(if position.turn == Side::White { 'W' } else { 'B' });
    for (side, field) in [(Side::White, ":W"), (Side::Black, ":B")] {
        let pieces = position.pieces(side);
        let mut list = [0; 256];
        let mut end = 0;
        let kings = names.in_fen_order(pieces & position.kings);
        for piece in each_square(names.in_fen_order(pieces)) {
            let (name, length) = names.items[piece.trailing_zeros() as usize];
            // The K is always written, and a man's name then overwrites it.
            list[end] = b'K';
            end += usize::from(piece & kings != 0);
            list[end..][..name.len()].copy_from_slice(&name);
            end += usize::from(length);
        }
        text.push_str(field);
        text.push_str(str::from_utf8(&list[..end.saturating_sub(1)]).expect("names are ASCII"));
    }
}

/// The squares in a FEN's order: by number, or by file and then rank.
struct NameTable {
    /// The place of each square's bit in that order.
    places: [u8; 64],
    /// For each place, the square's name and a comma, and their length.
    items: [([u8; 3], u8); 64],
}

impl NameTable {
    const fn new(board: Board, naming: Naming) -> NameTable {
        let mut names = NameTable { places: [0; 64], items: [([0; 3], 0); 64] };
        let mut number = 0;
        while number < board.square_count() {
            number += 1;
            let square = board.square(number);
            let (file, rank) = board.file_and_rank(square);
            let place = if matches!(naming, Naming::Numeric) { number } else { 8 * file + rank };
            let ([first, second], length) = square::name(board, naming, square);
            let mut item = [first, second, 0];
            item[length] = b',';
            names.places[square.trailing_zeros() as usize] = place as u8;
            names.items[place as usize] = (item, length as u8 + 1);
        }
        names
    }

    /// The places of `squares`, as bits.
    fn in_fen_order(&self, squares: Squares) -> u64 {
        each_square(squares).map(|square| 1 << self.places[square.trailing_zeros() as usize]).sum()
    }
}

/// Reads a FEN as files really have them. The error is the cause alone.
pub(super) fn parse<V: Variant>(text: &str) -> Result<Position, String> {
    parse_as_written::<V>(text.as_bytes()).map_or_else(|| parse_any::<V>(text), Ok)
}

/// Reads a FEN in the form that [`write`] gives it, and no other. Batch probes read millions of those.
fn parse_as_written<V: Variant>(text: &[u8]) -> Option<Position> {
    let (turn, mut rest) = match text {
        [b'W', rest @ ..] => (Side::White, rest),
        [b'B', rest @ ..] => (Side::Black, rest),
        _ => return None,
    };
    let mut sides = [0; 2];
    let mut kings = 0;
    for (side, field) in [b":W", b":B"].into_iter().enumerate() {
        rest = rest.strip_prefix(field)?;
        while !matches!(rest, [] | [b':', ..]) {
            let item = if sides[side] == 0 { rest } else { rest.strip_prefix(b",")? };
            let after_king = item.strip_prefix(b"K");
            let square;
            (square, rest) = square::strip_name::<V>(after_king.unwrap_or(item))?;
            if square & (sides[0] | sides[1]) != 0 {
                return None;
            }
            sides[side] |= square;
            kings |= after_king.map_or(0, |_| square);
        }
    }
    rest.is_empty().then(|| Position::new(sides[0], sides[1], kings, turn))
}

fn parse_any<V: Variant>(text: &str) -> Result<Position, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("it is longer than {MAX_LENGTH} bytes"));
    }
    let text = square::normalize(text);
    let text = text.trim().trim_end_matches('.');
    if text.is_empty() {
        return Err("it is empty; write it as W:Wc3,Ka1:Bb6".into());
    }
    let (turn, fields) =
        text.split_once(':').ok_or("it has no colon; write it as W:Wc3,Ka1:Bb6")?;
    let turn = match turn.trim() {
        "w" => Side::White,
        "b" => Side::Black,
        "?" => V::LAWS.starts,
        other => return Err(format!("the side to move is W or B, not {}", quoted(other))),
    };
    let mut setup = Setup::default();
    let mut sides = [None, None];
    let mut fields: Vec<_> =
        fields.split(':').map(str::trim).filter(|field| !field.is_empty()).collect();
    // Lidraughts appends two move counters, as in `:H0:F1`, which are no part of a position. Only
    // the pair is dropped, since `h8` alone is more likely a stray square.
    let is_counter =
        |field: &str, letter| field.strip_prefix(letter).is_some_and(|n| n.parse::<u32>().is_ok());
    if matches!(fields[..], [.., half, full] if is_counter(half, 'h') && is_counter(full, 'f')) {
        fields.truncate(fields.len() - 2);
    }
    for field in fields {
        let side = match field.as_bytes() {
            [b'w', ..] => Side::White,
            [b'b', ..] => Side::Black,
            _ => return Err(format!("{} does not begin with a colour, W or B", quoted(field))),
        };
        if sides[side as usize].is_some() {
            return Err(format!("{side}'s pieces are listed twice"));
        }
        sides[side as usize] = Some(setup.place_all::<V>(&field[1..])?);
    }
    let [white, black] = sides.map(Option::unwrap_or_default);
    Ok(Position::new(white, black, setup.kings, turn))
}

/// The pieces read so far.
#[derive(Default)]
struct Setup {
    occupied: Squares,
    kings: Squares,
    naming: Option<Naming>,
}

impl Setup {
    /// Places one side's list, and returns its squares.
    fn place_all<V: Variant>(&mut self, list: &str) -> Result<Squares, String> {
        let before = self.occupied;
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            self.place::<V>(item)?;
        }
        Ok(self.occupied ^ before)
    }

    /// Places one piece or range.
    fn place<V: Variant>(&mut self, item: &str) -> Result<(), String> {
        let (is_king, text) =
            item.strip_prefix('k').map_or((false, item), |rest| (true, rest.trim()));
        if text.is_empty() {
            return Err("a K has no square".into());
        }
        let squares = match text.split_once('-') {
            Some((first, last)) => self.range::<V>(first.trim(), last.trim())?,
            None => self.square::<V>(text)?,
        };
        if let Some(twice) = each_square(squares & self.occupied).next() {
            let number = V::LAWS.board.number(twice).to_string();
            let name = if self.naming == Some(Naming::Numeric) { number } else { text.into() };
            return Err(format!("square {name} is given twice"));
        }
        self.occupied |= squares;
        self.kings |= if is_king { squares } else { 0 };
        Ok(())
    }

    fn range<V: Variant>(&mut self, first: &str, last: &str) -> Result<Squares, String> {
        if first.is_empty() || last.is_empty() {
            return Err(format!("the range {} lacks an end", quoted(&format!("{first}-{last}"))));
        }
        let low = self.square::<V>(first)?;
        let high = self.square::<V>(last)?;
        if self.naming == Some(Naming::Algebraic) {
            return Err(format!("{first}-{last}: only numbered squares form a range"));
        }
        if low > high {
            return Err(format!("the range {first}-{last} runs backwards"));
        }
        Ok(((high << 1) - low) & V::LAWS.board.squares)
    }

    fn square<V: Variant>(&mut self, text: &str) -> Result<Squares, String> {
        let (square, naming) =
            square::parse(V::LAWS.board, text).map_err(|cause| self.explain(text, cause))?;
        if *self.naming.get_or_insert(naming) != naming {
            let hint = "or a list lacks its colour letter";
            return Err(format!("numbered and algebraic squares are mixed at {text}, {hint}"));
        }
        Ok(square)
    }

    /// Adds the likely reason why `text` is no square.
    fn explain(&self, text: &str, cause: String) -> String {
        let numbers =
            text.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty()).count();
        let digits = text.bytes().filter(u8::is_ascii_digit).count();
        if numbers > 1 || digits > 2 {
            format!("{cause}; is a comma missing?")
        } else if text.starts_with(['g', 'p']) && digits == 2 {
            format!("{cause}; G and P mark a capture under way, which is not a position")
        } else {
            cause
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::draughts::{English, International, Russian};

    /// Changes each byte of `text` in turn.
    fn both_readers_agree<V: Variant>(text: &str) {
        assert_eq!(
            parse_as_written::<V>(text.as_bytes()).ok_or(String::new()),
            parse_any::<V>(text)
        );
        for place in 0..text.len() {
            for other in ["", "0", "1", "9", "a", "h", "i", "K", "B", ",", ":", "11"] {
                let changed = [&text[..place], other, &text[place + 1..]].concat();
                if let Some(position) = parse_as_written::<V>(changed.as_bytes()) {
                    assert_eq!(Ok(position), parse_any::<V>(&changed), "{changed}");
                }
            }
        }
    }

    #[test]
    fn the_quick_reader_takes_nothing_that_the_full_one_reads_otherwise() {
        both_readers_agree::<Russian>("W:WKa1,c3,h2:Bb6,Kh8");
        both_readers_agree::<Russian>("B:W:Bd4");
        both_readers_agree::<English>("B:WK1,11,32:B9,K19");
        both_readers_agree::<International>("W:W5,K50:B");
    }
}
