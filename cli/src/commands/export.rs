use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use plytree_pipeline::Error;
use plytree_pipeline::export::{self, Exported, Format, Table};
use serde::Serialize;

use crate::failure::Result;
use crate::options::{ResourceOptions, TreeOptions};
use crate::output::{Output, SAMPLED};
use crate::units::{Count, Size};
use crate::{progress, stopped, units};

#[derive(clap::Args)]
pub(crate) struct Export {
    #[command(flatten)]
    tree: TreeOptions,
    /// The folder for the files
    #[arg(long, value_name = "FOLDER")]
    out: PathBuf,
    /// Arrow IPC files, Parquet, or a small graph for Graphviz
    #[arg(long, default_value = "arrow", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["arrow", "parquet", "dot"]).map(|name| named(&name, [Format::Arrow, Format::Parquet, Format::Dot])))]
    format: Format,
    /// Only these levels, both ends included [default: all]
    #[arg(long, value_name = "A..B", value_parser = units::depths)]
    depths: Option<RangeInclusive<u32>>,
    /// Only what this node leads to
    #[arg(long, value_name = "ID")]
    root: Option<Count>,
    /// Only this table
    #[arg(long, value_name = "TABLE", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(["nodes", "edges"]).map(|name| named(&name, [Table::Nodes, Table::Edges])))]
    only: Option<Table>,
    /// Only these columns; a table that has none of them keeps all of its own
    #[arg(long, value_name = "A,B,..", value_delimiter = ',')]
    columns: Vec<String>,
    /// Make each table a folder of files, with at most this many rows in each
    #[arg(long, value_name = "N")]
    part_rows: Option<Count>,
    /// The most nodes in a dot graph [default: 500]
    #[arg(long, value_name = "N")]
    max_nodes: Option<Count>,
    /// Replace an earlier export
    #[arg(long, alias = "overwrite")]
    force: bool,
    #[command(flatten)]
    resources: ResourceOptions,
}

fn named<T: fmt::Display, const N: usize>(name: &str, all: [T; N]) -> T {
    all.into_iter()
        .find(|value| value.to_string().eq_ignore_ascii_case(name))
        .expect("clap has checked the name")
}

impl Export {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let mut job = export::Export::default();
        (job.format, job.only, job.force) = (self.format, self.only, self.force);
        [job.part_rows, job.max_nodes, job.selection.root] =
            [self.part_rows, self.max_nodes, self.root].map(|count| count.map(|count| count.0));
        job.selection.depths = self.depths;
        job.selection.columns = self.columns.iter().map(|name| name.trim().into()).collect();
        let (rules, resources) = (self.tree.rules()?, self.resources.resources());
        match progress::watch(|control| {
            export::export(&self.tree.dir, rules, (&self.out, &job), &resources, control)
        }) {
            Err(Error::Stopped(stop)) => Err(stopped::start_again(&stop)),
            exported => output.print(&Report::from(exported?)),
        }
    }
}

#[derive(Serialize)]
struct Report {
    files: Vec<String>,
    nodes: Option<u64>,
    edges: Option<u64>,
    bytes: u64,
    sampled: bool,
}

impl From<Exported> for Report {
    fn from(Exported { files: paths, nodes, edges, bytes, sampled, .. }: Exported) -> Report {
        Report {
            files: paths.iter().map(|path| path.display().to_string()).collect(),
            nodes,
            edges,
            bytes,
            sampled,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables = [(self.nodes, Table::Nodes), (self.edges, Table::Edges)];
        let counts = Vec::from_iter(
            tables.iter().filter_map(|(rows, table)| Some(format!("{} {table}", Count((*rows)?)))),
        );
        writeln!(
            f,
            "{}, {} in {}",
            counts.join(" and "),
            Size(self.bytes),
            self.files.join(" and ")
        )?;
        if self.sampled { writeln!(f, "{SAMPLED}") } else { Ok(()) }
    }
}
