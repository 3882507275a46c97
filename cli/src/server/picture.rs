//! A [`Diagram`] as JSON. Sides are 0 for White and 1 for Black.

use plytree_engine::{Card, Cell, Diagram};
use serde_json::{Value, json};

pub(super) fn picture(diagram: &Diagram) -> Value {
    let columns = diagram.columns.max(1);
    let cell = |(place, cell): (usize, &Cell)| {
        let mut cell = match *cell {
            Cell::Empty => json!({"kind": "empty"}),
            Cell::Piece { side, symbol } => {
                json!({"kind": "piece", "side": side as u8, "symbol": symbol})
            }
            Cell::Card(shown) => card(&shown),
            Cell::Tokens(count) => json!({"kind": "tokens", "count": count}),
            _ => json!({"kind": "unused"}),
        };
        // `cell_of` flips the rows, so it also leads from a cell back to its square.
        cell["name"] = diagram.square_name(diagram.cell_of(place)).into();
        cell
    };
    json!({
        "look": diagram.look,
        "columns": columns,
        "cells": Vec::from_iter(diagram.cells.iter().enumerate().map(cell)),
        "column_names": diagram.column_names,
        "row_names": diagram.row_names,
        "numbered": diagram.column_names.is_empty() && !diagram.cell_names.is_empty(),
        "hands": diagram.hands.each_ref().map(|hand| Vec::from_iter(hand.iter().map(card))),
        "caption": diagram.caption,
        "alert": diagram.alert,
        "highlights": diagram.highlights,
    })
}

fn card(&Card { side, name, values, .. }: &Card) -> Value {
    json!({"kind": "card", "side": side as u8, "title": name, "values": values})
}
