//! The report of verifying a tree.

use serde::Serialize;

use crate::job::{ErrorKind, Result};
use crate::verify::Verdict;

/// Whether a tree is sound.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct VerifyReport {
    /// Whether no problem was found.
    pub ok: bool,
    /// The digest of the levels that were checked, if they are sound.
    pub digest: Option<String>,
    /// What is wrong.
    pub problems: Vec<String>,
    /// The levels that could be read.
    pub levels: Vec<LevelDigest>,
    /// Whether the tree dropped positions, so that its counts are not the game's.
    pub sampled: bool,
}

/// The digest of one level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LevelDigest {
    /// The plies from a root.
    pub depth: u32,
    /// The digest, in hexadecimal.
    pub digest: String,
}

impl VerifyReport {
    /// The report of what [`verify`](crate::verify()) returned. A tree that is too damaged to open
    /// gets a report with that one problem. Any other error is passed on.
    pub fn new(verified: Result<Verdict>) -> Result<VerifyReport> {
        let verdict = match verified {
            Err(error) if error.kind() == ErrorKind::Damaged => {
                Verdict { problems: vec![error.to_string()], ..Verdict::default() }
            }
            verified => verified?,
        };
        let ok = verdict.problems.is_empty();
        let levels = verdict
            .levels
            .iter()
            .map(|&(depth, digest)| LevelDigest { depth, digest: digest.to_string() });
        Ok(VerifyReport {
            ok,
            digest: ok.then(|| verdict.digest().to_string()),
            levels: levels.collect(),
            sampled: verdict.sampled,
            problems: verdict.problems,
        })
    }
}
