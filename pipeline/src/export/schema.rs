//! The tables' columns. Integers are signed, because Spark and others refuse unsigned ones.

use std::collections::HashMap;
use std::sync::Arc;

use arrow_schema::DataType::{self, Boolean, Decimal128, Float64, Int8, Int32, Int64, Utf8};
use arrow_schema::{Field, FieldRef, Schema, SchemaRef};
use plytree_engine::{BoardLayout, Rules};
use plytree_storage::{ColumnType, Store};

use super::{Selection, Table};
use crate::job::{Error, Result};
use crate::tree::{SolvedValues, StoredColumn, View, depths_within};

/// Columns may be added without a new version, but not changed.
const VERSION: u32 = 1;
/// The most digits of a decimal that analysis tools take.
pub(super) const COUNT_DIGITS: u8 = 38;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeColumn {
    Id,
    Depth,
    Parent,
    Position,
    ToMove,
    Outcome,
    MoveCount,
    Expanded,
    Images,
    /// The game's own, by its place in what [`Rules::measure`] gives.
    Count(usize),
    Bitboard(usize),
    Value,
    Distance,
    /// One of the tree's, by its place among them.
    Stored(usize),
    Board(BoardLayout),
    BestMoves,
}

/// The node columns that a table has only if they are chosen.
const ON_REQUEST: [&str; 2] = [BOARD, BEST_MOVES];
const BOARD: &str = "board";
const BEST_MOVES: &str = "best_moves";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EdgeColumn {
    Src,
    Dst,
    SrcDepth,
    Move,
    Moves,
    IsTree,
    Captures,
}

/// The columns of one table.
pub(super) struct Layout<C> {
    pub(super) columns: Vec<C>,
    pub(super) schema: SchemaRef,
}

pub(super) struct Layouts {
    pub(super) nodes: Layout<NodeColumn>,
    pub(super) edges: Layout<EdgeColumn>,
}

impl Layouts {
    /// Each chosen column must be of one of `tables`.
    pub(super) fn new(view: &View, tables: &[Table], selection: &Selection) -> Result<Layouts> {
        let View { store, rules, .. } = view;
        let rules = &**rules;
        let chosen = &selection.columns;
        let is_chosen =
            |name: &str| tables.contains(&Table::Nodes) && chosen.iter().any(|it| it == name);
        let mut metadata = metadata(store, selection)?;
        let mut nodes = node_columns(store, rules);
        if is_chosen(BOARD) {
            let layout = BoardLayout::of(rules)?;
            let kind = DataType::FixedSizeList(item(Int8), (layout.rows * layout.columns) as i32);
            nodes.push((NodeColumn::Board(layout), required(BOARD, kind)));
            metadata.insert("board_rows".into(), layout.rows.to_string());
            metadata.insert("board_columns".into(), layout.columns.to_string());
            metadata.insert("first".into(), rules.side_name(layout.first).to_lowercase());
        }
        if is_chosen(BEST_MOVES) {
            view.check_has_values()?;
            nodes.push((NodeColumn::BestMoves, optional(BEST_MOVES, DataType::List(item(Utf8)))));
        }
        let edges = edge_columns(rules);
        let names = Vec::from_iter(tables.iter().flat_map(|table| match table {
            Table::Nodes => Vec::from_iter(nodes.iter().map(|(_, field)| field.name().as_str())),
            Table::Edges => Vec::from_iter(edges.iter().map(|(_, field)| field.name().as_str())),
        }));
        for (place, name) in chosen.iter().enumerate() {
            if !names.contains(&name.as_str()) {
                let unchosen = ON_REQUEST
                    .into_iter()
                    .filter(|name| tables.contains(&Table::Nodes) && !is_chosen(name));
                return Err(Error::Input(format!(
                    "there is no column {name:?}; the columns are: {}",
                    Vec::from_iter(names.iter().copied().chain(unchosen)).join(", ")
                )));
            } else if chosen[..place].contains(name) {
                return Err(Error::Input(format!("the column {name} is chosen twice")));
            }
        }
        Ok(Layouts {
            nodes: Layout::new(nodes, chosen, metadata.clone()),
            edges: Layout::new(edges, chosen, metadata),
        })
    }

    pub(super) fn schema(&self, table: Table) -> SchemaRef {
        Arc::clone(if table == Table::Nodes { &self.nodes.schema } else { &self.edges.schema })
    }
}

impl<C: Copy> Layout<C> {
    fn new(all: Vec<(C, Field)>, chosen: &[String], metadata: Metadata) -> Layout<C> {
        let named = |name| all.iter().find(|(_, field)| field.name() == name).cloned();
        let picked = Vec::from_iter(chosen.iter().filter_map(named));
        let (columns, fields): (_, Vec<_>) =
            if picked.is_empty() { all } else { picked }.into_iter().unzip();
        Layout { columns, schema: Arc::new(Schema::new_with_metadata(fields, metadata)) }
    }
}

fn node_columns(store: &Store, rules: &dyn Rules) -> Vec<(NodeColumn, Field)> {
    let mut columns = vec![
        (NodeColumn::Id, required("id", Int64)),
        (NodeColumn::Depth, required("depth", Int32)),
        (NodeColumn::Parent, optional("parent", Int64)),
        (NodeColumn::Position, required("position", Utf8)),
        (NodeColumn::ToMove, required("to_move", Utf8)),
        (NodeColumn::Outcome, optional("outcome", Utf8)),
        (NodeColumn::MoveCount, required("move_count", Int32)),
        (NodeColumn::Expanded, required("expanded", Boolean)),
    ];
    columns.extend(rules.is_folded().then(|| (NodeColumn::Images, required("images", Int32))));
    let own = rules.columns();
    columns.extend(
        (0..)
            .zip(own.counts)
            .map(|(place, name)| (NodeColumn::Count(place), required(name, Int32))),
    );
    let bitboards = (own.counts.len()..).zip(own.bitboards);
    columns.extend(
        bitboards.map(|(place, name)| (NodeColumn::Bitboard(place), required(name, Int64))),
    );
    if SolvedValues::summary(store).is_some() {
        columns.extend([
            (NodeColumn::Value, optional("value", Utf8)),
            (NodeColumn::Distance, optional("distance", Int32)),
        ]);
    }
    for (place, column) in StoredColumn::all(store).enumerate() {
        columns.push((NodeColumn::Stored(place), stored_field(column)));
    }
    columns
}

pub(super) fn stored_field(column: StoredColumn) -> Field {
    let kind = match column.kind {
        ColumnType::Integer => Int64,
        ColumnType::Float => Float64,
        ColumnType::Boolean => Boolean,
        _ => Decimal128(COUNT_DIGITS, 0),
    };
    optional(column.name(), kind)
}

fn edge_columns(rules: &dyn Rules) -> Vec<(EdgeColumn, Field)> {
    let mut columns = vec![
        (EdgeColumn::Src, required("src", Int64)),
        (EdgeColumn::Dst, required("dst", Int64)),
        (EdgeColumn::SrcDepth, required("src_depth", Int32)),
        (EdgeColumn::Move, required("move", Utf8)),
        (EdgeColumn::Moves, required("moves", Int32)),
        (EdgeColumn::IsTree, required("is_tree", Boolean)),
    ];
    columns.extend(
        rules.columns().captures.then(|| (EdgeColumn::Captures, required("captures", Int32))),
    );
    columns
}

/// The items of a list, as Arrow's builders declare them.
pub(super) fn item(kind: DataType) -> FieldRef {
    Arc::new(Field::new_list_field(kind, true))
}

pub(super) fn required(name: &str, kind: DataType) -> Field {
    Field::new(name, kind, false)
}

pub(super) fn optional(name: &str, kind: DataType) -> Field {
    Field::new(name, kind, true)
}

type Metadata = HashMap<String, String>;

fn metadata(store: &Store, selection: &Selection) -> Result<Metadata> {
    let depths = depths_within(store, selection.depths.clone())?;
    let identity = &store.manifest().identity;
    let entries = [
        ("schema_version", Some(VERSION.to_string())),
        ("game", Some(identity.game.clone())),
        ("version", Some(identity.version.clone()).filter(|version| !version.is_empty())),
        ("dedup", Some(identity.dedup.to_string())),
        ("sampled", Some(store.is_sampled().to_string())),
        ("partial", store.is_partial().then(|| "true".into())),
        ("symmetry", identity.symmetry.then(|| "true".into())),
        ("depths", depths.clone().last().map(|last| format!("{}..{last}", depths.start))),
        ("root", selection.root.map(|root| root.to_string())),
        ("sample", selection.sample.map(|nodes| nodes.to_string())),
        ("sample_seed", selection.sample.map(|_| selection.seed.to_string())),
        ("exact", SolvedValues::summary(store).map(|_| SolvedValues::are_exact(store).to_string())),
        ("width", identity.sampling.map(|sampling| sampling.width.to_string())),
        ("seed", identity.sampling.map(|sampling| sampling.seed.to_string())),
    ];
    Ok(entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect())
}
