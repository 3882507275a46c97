//! `export`: writes a tree's tables, or its graph.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use plytree_pipeline::export::{self, Format, Table};
use plytree_pipeline::job_file::{parse_count, parse_depths};
use plytree_pipeline::report::ExportReport;

use crate::describe::SAMPLED;
use crate::failure::Result;
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::Output;
use crate::units::{Count, Size};
use crate::{progress, stopped};

const FORMATS: &[(&str, Format)] =
    &[("arrow", Format::Arrow), ("parquet", Format::Parquet), ("dot", Format::Dot)];
const TABLES: &[(&str, Table)] = &[("nodes", Table::Nodes), ("edges", Table::Edges)];

#[derive(clap::Args)]
pub(crate) struct Export {
    #[command(flatten)]
    tree: TreeOptions,
    /// The folder for the files
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// Arrow IPC files, Parquet, or a small graph for Graphviz
    #[arg(long, default_value = "arrow", ignore_case = true)]
    #[arg(value_parser = one_of(FORMATS))]
    format: Format,
    /// Only these levels, both ends included [default: all]
    #[arg(long, value_name = "A..B", value_parser = parse_depths)]
    depths: Option<RangeInclusive<u32>>,
    /// Only what this node leads to
    #[arg(long, value_name = "ID", value_parser = parse_count)]
    root: Option<u64>,
    /// Only this table
    #[arg(long, value_name = "TABLE", ignore_case = true)]
    #[arg(value_parser = one_of(TABLES))]
    only: Option<Table>,
    /// Only this many nodes, spread evenly, and the edges that leave them
    #[arg(long, value_name = "N", value_parser = parse_count)]
    sample: Option<u64>,
    /// Chooses that sample [default: 0]
    #[arg(long, value_name = "S", requires = "sample")]
    seed: Option<u64>,
    /// Only these columns, which may include board and best_moves; a table that has none of them keeps its own
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    columns: Vec<String>,
    /// Make each table a folder of files, with at most this many rows in each
    #[arg(long, value_name = "N", value_parser = parse_count)]
    part_rows: Option<u64>,
    /// The most nodes in a dot graph [default: 500]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_nodes: Option<u64>,
    /// Replace an earlier export
    #[arg(long, alias = "overwrite")]
    force: bool,
    #[command(flatten)]
    resources: ResourceOptions,
}

/// The parser of a flag that takes one of these names.
fn one_of<T: Copy + Send + Sync>(
    values: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&(name, _)| name)).map(move |typed| {
        let named = values.iter().find(|(name, _)| name.eq_ignore_ascii_case(&typed));
        named.map(|&(_, value)| value).expect("clap has checked the name")
    })
}

impl Export {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let mut job = export::Export::default();
        job.format = self.format;
        job.only = self.only;
        job.force = self.force;
        job.part_rows = self.part_rows;
        job.max_nodes = self.max_nodes;
        job.selection.root = self.root;
        job.selection.sample = self.sample;
        job.selection.seed = self.seed.unwrap_or(0);
        job.selection.depths = self.depths;
        job.selection.columns = self.columns.iter().map(|name| name.trim().into()).collect();
        let rules = self.tree.rules()?;
        let resources = self.resources.resources();
        let exported = progress::watch(|control| {
            export::export(&self.tree.dir, rules, (&self.out, &job), &resources, control)
        });
        let report = ExportReport::from(exported.map_err(stopped::start_again)?);
        output.print_with(&report, write_text)
    }
}

fn write_text(report: &ExportReport, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let nodes = report.nodes.map(|rows| format!("{} nodes", Count(rows)));
    let edges = report.edges.map(|rows| format!("{} edges", Count(rows)));
    let counts = Vec::from_iter(nodes.into_iter().chain(edges)).join(" and ");
    writeln!(f, "{counts}, {} in {}", Size(report.bytes), report.files.join(" and "))?;
    if report.sampled { writeln!(f, "{SAMPLED}") } else { Ok(()) }
}
