//! The records of format 1, as `docs/format.md` describes them. These structs are frozen: bincode
//! writes fields by their order alone, so any change would make stored trees unreadable.

use serde::{Deserialize, Serialize};

use super::{
    ColumnEntry, ColumnSpec, Dedup, Format, Identity, LevelFacts, LevelRecord, Manifest, Pending,
    Range, RootsSource, Sampling,
};
use crate::codec::Coding;
use crate::db::Checkpoint;

pub(super) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct ManifestV1 {
    game: String,
    version: String,
    key_words: u64,
    dedup: DedupV1,
    /// The width and the seed.
    sampling: Option<(u64, u64)>,
    roots: u128,
    levels: u32,
    goal: Option<u32>,
    exhausted: bool,
    pending: Option<PendingV1>,
    solution: Option<SolutionV1>,
}

#[derive(Serialize, Deserialize)]
enum DedupV1 {
    Global,
    Level,
}

#[derive(Serialize, Deserialize)]
enum PendingV1 {
    Ingest { log_number: u64, log_bytes: u64 },
    Trim,
}

/// The one column that this format has room for.
#[derive(Serialize, Deserialize)]
struct SolutionV1 {
    number: u64,
    counts: [u64; 3],
}

#[derive(Deserialize)]
pub(super) struct LevelV1 {
    edges_in: u64,
    cut: Option<u64>,
    fingerprint: Option<u64>,
    seconds: f64,
    ranges: Vec<RangeV1>,
}

#[derive(Deserialize)]
struct RangeV1 {
    number: u32,
    nodes: u64,
    bytes: u64,
    fences: Vec<u64>,
    last_key: Vec<u64>,
}

impl From<ManifestV1> for Manifest {
    fn from(stored: ManifestV1) -> Manifest {
        let identity = Identity {
            game: stored.game,
            version: stored.version,
            is_namesake: false,
            key_words: stored.key_words as usize,
            dedup: match stored.dedup {
                DedupV1::Global => Dedup::Global,
                DedupV1::Level => Dedup::Level,
            },
            sampling: stored.sampling.map(|(width, seed)| Sampling { width, seed }),
            roots: stored.roots,
            roots_source: RootsSource::Elsewhere,
            within: None,
            symmetry: false,
        };
        let pending = stored.pending.map(|pending| match pending {
            PendingV1::Ingest { log_number, log_bytes } => {
                Pending::Ingest(Checkpoint { log_number, log_bytes })
            }
            PendingV1::Trim => Pending::Trim,
        });
        let values = stored.solution.map(|SolutionV1 { number, counts }| ColumnEntry {
            spec: ColumnSpec::values(counts.into()),
            number,
            end: u64::MAX,
        });
        Manifest {
            format: Format::V1,
            identity,
            levels: stored.levels,
            goal: stored.goal,
            exhausted: stored.exhausted,
            pending,
            columns: Vec::from_iter(values),
        }
    }
}

impl From<&Manifest> for ManifestV1 {
    fn from(manifest: &Manifest) -> ManifestV1 {
        let identity = &manifest.identity;
        let solution = |column: &ColumnEntry| {
            let counts =
                column.spec.summary[..].try_into().ok().filter(|_| column.spec.kind.is_none());
            SolutionV1 { number: column.number, counts: counts.expect("format 1 has only values") }
        };
        ManifestV1 {
            game: identity.game.clone(),
            version: identity.version.clone(),
            key_words: identity.key_words as u64,
            dedup: match identity.dedup {
                Dedup::Global => DedupV1::Global,
                Dedup::Level => DedupV1::Level,
            },
            sampling: identity.sampling.map(|sampling| (sampling.width, sampling.seed)),
            roots: identity.roots,
            levels: manifest.levels,
            goal: manifest.goal,
            exhausted: manifest.exhausted,
            pending: manifest.pending.map(|pending| match pending {
                Pending::Ingest(Checkpoint { log_number, log_bytes }) => {
                    PendingV1::Ingest { log_number, log_bytes }
                }
                Pending::Trim => PendingV1::Trim,
            }),
            solution: manifest.columns.last().map(solution),
        }
    }
}

impl From<LevelV1> for LevelRecord {
    fn from(LevelV1 { edges_in, cut, fingerprint, seconds, ranges }: LevelV1) -> LevelRecord {
        let range = |RangeV1 { number, nodes, bytes, fences, last_key }| Range {
            coding: Coding::Limbs,
            number,
            nodes,
            bytes,
            fences,
            last_key,
        };
        LevelRecord {
            format: Format::V1,
            facts: LevelFacts { edges_in, cut, fingerprint, seconds },
            ranges: ranges.into_iter().map(range).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Frame;

    #[test]
    fn the_manifest_is_fixed() {
        let identity = Identity {
            game: "go".into(),
            version: "3".into(),
            is_namesake: false,
            key_words: 2,
            dedup: Dedup::Level,
            sampling: Some(Sampling { width: 9, seed: 7 }),
            roots: 300,
            roots_source: RootsSource::Elsewhere,
            within: None,
            symmetry: false,
        };
        let manifest = Manifest {
            format: Format::V1,
            identity,
            levels: 13,
            goal: Some(12),
            exhausted: false,
            pending: Some(Pending::Trim),
            columns: vec![ColumnEntry {
                spec: ColumnSpec::values(vec![1, 2, 3]),
                number: 5,
                end: u64::MAX,
            }],
        };
        let bytes = manifest.seal();
        let body =
            b"plytree\0\x01\0\0\0\x02go\x013\x02\x01\x01\x09\x07\xfb\x2c\x01\x0d\x01\x0c\x00\x01\x01\x01\x05\x01\x02\x03";
        assert_eq!(
            bytes,
            [body.as_slice(), &xxhash_rust::xxh3::xxh3_64(body).to_le_bytes()].concat()
        );
        assert_eq!(Manifest::unseal(&Frame::open(&bytes, "".as_ref()).unwrap()).unwrap(), manifest);
    }
}
