//! A [`Diagram`] as SVG, for notebooks.

use plytree_engine::{Card, Cell, Diagram, Side};

/// The side of a cell, in pixels. All else is laid out in the same unit.
const CELL: usize = 40;
/// The room for the names of rows and columns, and the height of a line of text.
const MARGIN: usize = 18;
/// The width of a letter in a caption.
const LETTER: usize = 8;

/// The board, and under it its caption and `title`. A game with no board shows `text`, its position.
pub(crate) fn svg(diagram: &Diagram, text: &str, title: &str) -> String {
    let columns = diagram.columns.max(1);
    let rows = diagram.cells.len().div_ceil(columns);
    let mut shapes = String::new();
    for (place, cell) in diagram.cells.iter().enumerate() {
        let (row, column) = (place / columns, place % columns);
        let ground = ground(diagram.look, cell, (row + column) % 2 == 1);
        shapes += &format!(
            r##"<g transform="translate({} {})"><rect width="{CELL}" height="{CELL}" fill="{ground}" stroke="#0003"/>{}</g>"##,
            MARGIN + column * CELL,
            row * CELL,
            content(diagram.look, cell)
        );
    }
    for (row, name) in diagram.row_names.iter().enumerate() {
        shapes += &label(MARGIN / 2, row * CELL + CELL / 2, 12, name);
    }
    for (column, name) in diagram.column_names.iter().enumerate() {
        shapes += &label(MARGIN + column * CELL + CELL / 2, rows * CELL + MARGIN / 2, 12, name);
    }
    let lines = [if rows == 0 { text } else { "" }, &diagram.caption, title];
    let mut width = 2 * MARGIN + columns * CELL;
    let mut height = rows * CELL + MARGIN;
    for line in lines.into_iter().filter(|line| !line.is_empty()) {
        height += MARGIN;
        width = width.max(2 * MARGIN + LETTER * line.chars().count());
        shapes += &format!(
            r#"<text x="{MARGIN}" y="{}" font-size="13">{}</text>"#,
            height - 5,
            escape(line)
        );
    }
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" font-family="monospace"><title>{}</title><rect width="100%" height="100%" fill="white"/>{shapes}</svg>"#,
        escape(text)
    )
}

fn ground(look: &str, cell: &Cell, is_dark: bool) -> &'static str {
    match look {
        "chess" if is_dark => "#b58863",
        "draughts" if *cell != Cell::Unused => "#b58863",
        "chess" | "draughts" => "#f0d9b5",
        "othello" => "#2e7d4f",
        "go" => "#dcb35c",
        "connect4" => "#2b5fb4",
        _ => "#f4f1ea",
    }
}

fn content(look: &str, cell: &Cell) -> String {
    let middle = CELL / 2;
    let disc = |radius: usize, fill: &str, stroke: &str| {
        format!(
            r#"<circle cx="{middle}" cy="{middle}" r="{radius}" fill="{fill}" stroke="{stroke}"/>"#
        )
    };
    let colour =
        |side, [white, black]: [&'static str; 2]| if side == Side::White { white } else { black };
    let stone = |side| disc(16, colour(side, ["#fafafa", "#222"]), "#000");
    match (look, *cell) {
        ("connect4", Cell::Empty) => disc(16, "white", "none"),
        ("connect4", Cell::Piece { side, .. }) => {
            disc(16, colour(side, ["#d9342b", "#f2c72e"]), "none")
        }
        ("draughts", Cell::Piece { side, symbol }) if symbol.is_uppercase() => {
            stone(side) + &disc(8, "#d4a017", "none")
        }
        ("draughts" | "othello" | "go", Cell::Piece { side, .. }) => stone(side),
        ("chess", Cell::Piece { side, symbol }) => {
            let kind = "KQRBNP".find(symbol.to_ascii_uppercase()).unwrap_or(0);
            // The selector keeps a pawn from turning into an emoji.
            let glyph = format!("{}\u{fe0e}", "♚♛♜♝♞♟".chars().nth(kind).unwrap_or(symbol));
            let fill = colour(side, ["white", "black"]);
            format!(
                r#"<g fill="{fill}" stroke="black" stroke-width="0.8">{}</g>"#,
                label(middle, middle, 36, &glyph)
            )
        }
        ("marks", Cell::Piece { symbol, .. }) => label(middle, middle, 28, &symbol.to_string()),
        (_, Cell::Piece { side, symbol }) => {
            let letter = label(middle, middle, 16, &symbol.to_string());
            format!(r#"{}<g fill="{}">{letter}</g>"#, stone(side), colour(side, ["black", "white"]))
        }
        (_, Cell::Card(Card { side, name, values, .. })) => {
            let places = [(middle, 8), (CELL - 7, middle), (middle, CELL - 7), (7, middle)];
            let numbers = places
                .iter()
                .zip(values)
                .map(|(&(x, y), value)| label(x, y, 11, &value.to_string()));
            let fill = colour(side, ["#9cc3f0", "#f0a49c"]);
            let back = format!(
                r#"<title>{}</title><rect x="1" y="1" width="38" height="38" rx="4" fill="{fill}"/>"#,
                escape(name)
            );
            back + &String::from_iter(numbers)
        }
        (_, Cell::Tokens(1)) => disc(10, "#8a6d3b", "none"),
        (_, Cell::Tokens(count)) => {
            disc(10, "#d9c49a", "none") + &label(middle, middle, 12, &count.to_string())
        }
        _ => String::new(),
    }
}

fn label(x: usize, y: usize, size: usize, text: &str) -> String {
    format!(
        r#"<text x="{x}" y="{y}" font-size="{size}" text-anchor="middle" dominant-baseline="central">{}</text>"#,
        escape(text)
    )
}

/// A game's own text, as XML shows it unchanged. XML has no way to write a control character.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(char::is_control, " ")
}
