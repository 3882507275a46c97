//! The report of an export.

use serde::Serialize;

use crate::export::Exported;

/// What an export wrote.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ExportReport {
    /// The paths of the files, or of the folders of their parts.
    pub files: Vec<String>,
    /// How many nodes, if they were asked for.
    pub nodes: Option<u64>,
    /// How many edges, if they were asked for.
    pub edges: Option<u64>,
    /// The size of the files.
    pub bytes: u64,
    /// Whether the tree dropped positions, so that the counts are not the game's.
    pub sampled: bool,
}

impl From<Exported> for ExportReport {
    fn from(exported: Exported) -> ExportReport {
        ExportReport {
            files: exported.files.iter().map(|path| path.display().to_string()).collect(),
            nodes: exported.nodes,
            edges: exported.edges,
            bytes: exported.bytes,
            sampled: exported.sampled,
        }
    }
}
