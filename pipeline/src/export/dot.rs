//! A small part of a tree as a graph for Graphviz.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use plytree_storage::IoContext;

use super::Table;
use super::part::{Part, keep};
use crate::job::{Monitor, Result};

/// Writes the graph at `path`, and returns its counts of nodes and edges.
pub(super) fn write(part: &mut Part, path: &Path, monitor: &Monitor) -> Result<(u64, u64)> {
    let (nodes, edges) = (node_lines(part, monitor)?, edge_lines(part, monitor)?);
    let sampled =
        if part.source.view.store.is_sampled() { "  label=\"a sampled tree\";\n" } else { "" };
    let text = format!(
        "digraph {} {{\n{sampled}  node [shape=box, fontname=monospace, fontsize=10];\n  edge [fontname=monospace, fontsize=10];\n{}{}}}\n",
        quote(&part.source.rules.name()),
        nodes.concat(),
        edges.concat()
    );
    let folder = path.parent().unwrap_or(path);
    monitor.disk.claim(text.len() as u64, folder)?;
    File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()).and(file.sync_all()))
        .context("write to", folder)?;
    Ok((nodes.len() as u64, edges.len() as u64))
}

fn node_lines(part: &mut Part, monitor: &Monitor) -> Result<Vec<String>> {
    let (mut cursor, mut lines) =
        (part.begin(Table::Nodes, part.source.batch_rows(Table::Nodes), monitor)?, Vec::new());
    while !cursor.left.is_empty() {
        let level_id = cursor.left.start;
        let ids = part.next_task(&mut cursor)?;
        let (rules, level) = (&part.source.rules, part.source.level_of(level_id));
        for (id, key) in
            ids.iter().zip(part.source.view.keys_of(level, &ids)?.chunks(rules.key_words()))
        {
            let side = rules.side_name(rules.to_move(key));
            let state = rules
                .outcome(key)?
                .map_or(format!("{side} to move"), |outcome| format!("a {outcome} for {side}"));
            let label = quote(&format!("{id}: {state}\n{}\n", rules.diagram(key)));
            lines.push(format!(
                "  {id} [label={label}, tooltip={}];\n",
                quote(&rules.position_text(key))
            ));
        }
    }
    Ok(lines)
}

/// An edge that is not its target's stored one is dashed.
fn edge_lines(part: &mut Part, monitor: &Monitor) -> Result<Vec<String>> {
    let (mut cursor, mut lines) =
        (part.begin(Table::Edges, part.source.edge_rows, monitor)?, Vec::new());
    while let Some(batches) = part.next(&mut cursor, monitor, keep, Ok)? {
        for batch in batches {
            let [src, dst] = ["src", "dst"].map(|name| batch[name].as_primitive::<Int64Type>());
            let (moves, is_tree) =
                (batch["move"].as_string::<i32>(), batch["is_tree"].as_boolean());
            lines.extend((0..batch.num_rows()).map(|row| {
                let style = if is_tree.value(row) { "" } else { ", style=dashed" };
                format!(
                    "  {} -> {} [label={}{style}];\n",
                    src.value(row),
                    dst.value(row),
                    quote(moves.value(row))
                )
            }));
        }
    }
    Ok(lines)
}

/// Text as a string that Graphviz shows unchanged, with its lines set flush left.
fn quote(text: &str) -> String {
    let escaped =
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\l");
    format!("\"{escaped}\"")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_games_text_cannot_end_its_label() {
        assert_eq!(super::quote("a\"];\\N&lt;\n"), r#""a\"];\\N&amp;lt;\l""#);
    }
}
