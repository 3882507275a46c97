//! A small part of a tree as a graph for Graphviz.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use plytree_storage::IoContext;

use super::Table;
use super::subgraph::{Subgraph, keep};
use crate::job::{Monitor, Result};

/// The size of a graph.
pub(super) struct Counts {
    pub(super) nodes: u64,
    pub(super) edges: u64,
}

/// Writes the graph at `path`.
pub(super) fn write(subgraph: &mut Subgraph, path: &Path, monitor: &Monitor) -> Result<Counts> {
    let nodes = node_lines(subgraph, monitor)?;
    let edges = edge_lines(subgraph, monitor)?;
    let sampled =
        if subgraph.source.view.store.is_sampled() { "  label=\"a sampled tree\";\n" } else { "" };
    let text = format!(
        "digraph {} {{\n{sampled}  node [shape=box, fontname=monospace, fontsize=10];\n  edge [fontname=monospace, fontsize=10];\n{}{}}}\n",
        quote(&subgraph.source.rules.name()),
        nodes.concat(),
        edges.concat()
    );
    let folder = path.parent().unwrap_or(path);
    monitor.disk.claim(text.len() as u64, folder)?;
    File::create_new(path)
        .and_then(|mut file| file.write_all(text.as_bytes()).and(file.sync_all()))
        .context("write to", folder)?;
    Ok(Counts { nodes: nodes.len() as u64, edges: edges.len() as u64 })
}

fn node_lines(subgraph: &mut Subgraph, monitor: &Monitor) -> Result<Vec<String>> {
    let mut cursor =
        subgraph.begin(Table::Nodes, subgraph.source.batch_rows(Table::Nodes), monitor)?;
    let mut lines = Vec::new();
    while !cursor.remaining.is_empty() {
        let first_id = cursor.remaining.start;
        let ids = subgraph.next_task(&mut cursor)?;
        let rules = &subgraph.source.rules;
        let level = subgraph.source.level_of(first_id);
        for (id, key) in
            ids.iter().zip(subgraph.source.view.keys_of(level, &ids)?.chunks(rules.key_words()))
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

/// An edge is dashed unless it comes from its target's stored parent.
fn edge_lines(subgraph: &mut Subgraph, monitor: &Monitor) -> Result<Vec<String>> {
    let mut cursor = subgraph.begin(Table::Edges, subgraph.source.edge_rows, monitor)?;
    let mut lines = Vec::new();
    while let Some(batches) = subgraph.next_round(&mut cursor, monitor, keep, Ok)? {
        for batch in batches {
            let [src, dst] = ["src", "dst"].map(|name| batch[name].as_primitive::<Int64Type>());
            let moves = batch["move"].as_string::<i32>();
            let is_tree = batch["is_tree"].as_boolean();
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
