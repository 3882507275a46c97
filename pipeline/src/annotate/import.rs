//! Checks the rows of a user's table, whatever its format, and stores its columns.

use plytree_engine::text::Sheet;
use plytree_storage::{ColumnType, Writer};

use super::Annotated;
use crate::columns::{ColumnJob, Loader, Nodes, Row, users_column};
use crate::job::{Error, Phase, Result, is_exchanged};
use crate::tree::{Cell, Column, MINIMAX, PATHS, StoredColumn, WINS};

const MAX_COLUMNS: usize = 256;
const MAX_NAME_BYTES: usize = 200;
const MISSING_ROWS_NAMED: usize = 5;
/// The columns of an export or a batch probe, which a table that began as one still has.
const RESERVED_NAMES: [&str; 16] = [
    "found",
    "id",
    "depth",
    "parent",
    "position",
    "to_move",
    "outcome",
    "move_count",
    "expanded",
    "value",
    "distance",
    "images",
    "board",
    "best_moves",
    PATHS,
    MINIMAX,
];

/// What a cell of a table holds.
pub(super) enum Field {
    Empty,
    Value(Cell),
    /// Anything else, as a message shows it.
    Other(String),
}

/// The rows of a table, one at a time.
pub(super) trait Rows {
    /// What the numbers of its rows count, such as lines.
    const UNIT: &str;

    fn names(&self) -> Vec<String>;

    /// Moves on to the next row, and returns its number.
    fn advance(&mut self) -> Result<Option<u64>>;

    /// An error here, as in [`Rows::position`], is a cause.
    fn field(&self, column: usize) -> Result<Field, String>;

    /// [`Rows::field`] where it is known to be a whole number.
    fn id_field(&self, column: usize) -> Result<Field, String> {
        self.field(column)
    }

    fn position(&self, column: usize) -> Result<Vec<u64>, String>;
}

/// What the columns of a table are for.
struct Layout<'a> {
    id: Option<usize>,
    position: Option<usize>,
    incoming: Vec<Incoming<'a>>,
    left_out: Vec<String>,
}

/// A column that is stored, if it turns out to have values.
struct Incoming<'a> {
    place: usize,
    name: String,
    stored: Option<StoredColumn<'a>>,
    /// The type that takes in its values so far, and the stored ones.
    kind: Option<ColumnType>,
    /// The first row where it has something else, and what.
    first_other: Option<(u64, String)>,
    /// The first row with an integer that no float can hold, and that.
    first_huge: Option<(u64, Cell)>,
}

/// A row's number, and what is wrong with it.
type BadRow = (u64, String);

/// Stores the columns of `rows`. Messages call the table `source`.
pub(super) fn import<R: Rows>(
    job: ColumnJob,
    writer: &mut Writer,
    source: &str,
    rows: &mut R,
) -> Result<Annotated> {
    let mut layout = Layout::new(job, source, &rows.names())?;
    let refuse =
        |(row, cause): BadRow| Error::Input(format!("{source}, {} {row}: {cause}", R::UNIT));
    let mut report = Annotated::default();
    let mut on_missing = |row: Row| {
        report.missing += 1;
        if report.first_missing.len() < MISSING_ROWS_NAMED {
            report.first_missing.push(format!("{} {}", R::UNIT, row.number));
        }
        Ok(())
    };
    let mut loader = Loader::new(job, layout.incoming.len(), &mut on_missing)?;
    let place_of =
        |name| layout.incoming.iter().find(|column| column.name == name).map(|column| column.place);
    let wins = place_of(WINS[0]).zip(place_of(WINS[1]));
    let mut cells = Vec::new();
    job.monitor.begin(0, Phase::Input, 0, 0)?;
    while let Some(number) = rows.advance()? {
        let key = layout.position.map(|column| rows.position(column)).transpose();
        let key = key.map_err(|cause| refuse((number, cause)))?;
        let id = layout.id.map(|column| rows.id_field(column).and_then(node_id));
        let id = if key.is_some() {
            id.and_then(Result::ok)
        } else {
            id.transpose().map_err(|cause| refuse((number, cause)))?
        };
        // Where a position's node has the colours exchanged, its counts of wins change places.
        let exchanged = match (wins, &key) {
            (Some(_), Some(key)) if is_exchanged(job.rules, key)? => wins,
            _ => None,
        };
        cells.clear();
        for column in &mut layout.incoming {
            let place = match exchanged {
                Some((one, other) | (other, one)) if one == column.place => other,
                _ => column.place,
            };
            let field = rows
                .field(place)
                .map_err(|cause| refuse((number, format!("{}: {cause}", column.name))))?;
            cells.push(column.take(number, field).map_err(refuse)?);
        }
        loader.push(Row {
            number,
            key: key.as_deref(),
            nodes: id.map_or(Nodes::All, Nodes::Id),
            cells: &cells,
        })?;
        report.rows += 1;
        if report.rows % 1024 == 0 {
            job.monitor.advance(1024)?;
        }
    }

    if layout.incoming.iter().all(|column| column.kind.is_none()) {
        return Err(match layout.incoming.into_iter().find_map(|column| column.complaint()) {
            Some(bad) => refuse(bad),
            None => Error::Input(format!("{source} has no values")),
        });
    }
    let kinds = Vec::from_iter(
        layout.incoming.iter().map(|column| column.kind.unwrap_or(ColumnType::Integer)),
    );
    let drafts = layout
        .incoming
        .iter()
        .zip(&kinds)
        .map(|(column, &kind)| job.draft_from(column.stored, kind));
    let drafts = drafts.collect::<Result<Vec<_>>>()?;
    report.nodes = loader.finish(&drafts, &kinds)?;
    report.left_out = layout.left_out;
    let mut finished = Vec::new();
    for (Incoming { name, kind, .. }, draft) in layout.incoming.into_iter().zip(&drafts) {
        match kind {
            Some(kind) => {
                finished.push((users_column(&name, kind), draft));
                report.columns.push(Column { name, kind });
            }
            None => report.left_out.push(name),
        }
    }
    writer.commit_columns(&finished)?;
    Ok(report)
}

/// A column of integers with a gap in it is often saved as floats.
fn node_id(field: Field) -> Result<u64, String> {
    const MAX_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    match field {
        Field::Value(Cell::Integer(id @ 0..)) => Ok(id as u64),
        Field::Value(Cell::Float(id @ 0.0..MAX_EXACT)) if id.fract() == 0.0 => Ok(id as u64),
        Field::Value(other) => Err(format!("{other} is no id")),
        Field::Other(other) => Err(format!("its id is {other}, which is no number")),
        Field::Empty => Err("it has no id".into()),
    }
}

impl<'a> Layout<'a> {
    fn new(job: ColumnJob<'a>, source: &str, names: &[String]) -> Result<Self> {
        let refuse = |cause: String| Err(Error::Input(format!("{source} {cause}")));
        let names = Vec::from_iter(names.iter().map(|name| name.trim().to_lowercase()));
        let place_of = |wanted: &str| names.iter().position(|name| name == wanted);
        let own = job.rules.columns();
        let is_reserved = |name: &str| {
            [&RESERVED_NAMES[..], own.counts, own.bitboards]
                .iter()
                .any(|names| names.contains(&name))
        };
        // In an export, `board` is not the text of a position.
        let positions = Sheet::POSITION_COLUMNS
            .into_iter()
            .filter(|&name| name != "board" || place_of("id").is_none());
        let position = positions.filter_map(place_of).next();
        let mut layout =
            Layout { id: place_of("id"), position, incoming: Vec::new(), left_out: Vec::new() };
        if layout.id.or(layout.position).is_none() {
            return refuse("has no column named id or position".into());
        }
        let mut columns = StoredColumn::all(job.store).count();
        // pandas writes its index under no name or a made-up one. Spreadsheets add nameless columns too.
        let is_named = |name: &str| !name.is_empty() && !name.starts_with("__index_level_");
        for (place, name) in names.iter().enumerate().filter(|(_, name)| is_named(name)) {
            if names[..place].contains(name) {
                return refuse(format!("has two columns named {name:?}"));
            } else if [layout.id, layout.position].contains(&Some(place)) {
                continue;
            } else if is_reserved(name) {
                layout.left_out.push(name.clone());
                continue;
            } else if name.len() > MAX_NAME_BYTES || name.contains(char::is_control) {
                return refuse(format!(
                    "has a column named {name:.40?}; a name is one line of up to {MAX_NAME_BYTES} bytes"
                ));
            }
            let stored = StoredColumn::find(job.store, name)?;
            columns += usize::from(stored.is_none());
            if columns > MAX_COLUMNS {
                return refuse(format!("has too many columns: a tree takes {MAX_COLUMNS}"));
            }
            let kind = stored.map(|stored| stored.kind);
            layout.incoming.push(Incoming {
                place,
                name: name.clone(),
                stored,
                kind,
                first_other: None,
                first_huge: None,
            });
        }
        match &layout.left_out[..] {
            _ if !layout.incoming.is_empty() => Ok(layout),
            [] => refuse("has no column of values".into()),
            names => refuse(format!(
                "has no column to store, since plytree keeps these names for its own: {}",
                names.join(", ")
            )),
        }
    }
}

impl Incoming<'_> {
    /// The cell to store for a `field`. A column may be all text, but not partly.
    fn take(&mut self, row: u64, field: Field) -> Result<Option<Cell>, BadRow> {
        use ColumnType::{Float, Integer};
        let cell = match field {
            Field::Empty => return Ok(None),
            Field::Other(other) => {
                self.first_other.get_or_insert((row, other));
                None
            }
            Field::Value(cell) => {
                self.kind = Some(match (self.kind.unwrap_or(cell.kind()), cell.kind()) {
                    (kind, same) if kind == same => kind,
                    (Integer, Float) | (Float, Integer) => Float,
                    (kind, _) => {
                        return Err((
                            row,
                            format!("{} is {cell} here, but it is a column of {kind}s", self.name),
                        ));
                    }
                });
                self.first_huge =
                    self.first_huge.or((!cell.is_exact_as_float()).then_some((row, cell)));
                Some(cell)
            }
        };
        if let (Some(Float), Some((row, huge))) = (self.kind, self.first_huge) {
            return Err((
                row,
                format!("{} is {huge}, which a column that has floats cannot hold", self.name),
            ));
        }
        self.kind.and_then(|_| self.complaint()).map_or(Ok(cell), Err)
    }

    fn complaint(&self) -> Option<BadRow> {
        let (row, other) = self.first_other.as_ref()?;
        Some((
            *row,
            format!("{} is {other}, which is neither a number nor true or false", self.name),
        ))
    }
}
