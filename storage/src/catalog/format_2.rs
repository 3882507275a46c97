//! The records of format 2, as `docs/format.md` describes them. These structs are frozen: bincode
//! writes fields by their order alone, so any change would make stored trees unreadable.
//!
//! What a later release adds to either record goes into its list of [`Extension`]s.

use serde::{Deserialize, Serialize};

use super::{
    ColumnEntry, ColumnSpec, ColumnType, Dedup, Format, Identity, LevelFacts, LevelRecord,
    Manifest, Origin, Pending, Range, RootsSource, Sampling,
};
use crate::codec::{Coding, RowShape};
use crate::db::Checkpoint;
use crate::files::{Frame, Result};

pub(super) const VERSION: u32 = 2;

/// A named addition to a record.
#[derive(Serialize, Deserialize)]
struct Extension {
    name: String,
    /// Whether a reader that does not know it would give wrong answers, as with a symmetry.
    /// Otherwise it may be passed over, as a filter may.
    is_required: bool,
    body: Vec<u8>,
}

/// The extension of a folded tree's manifest. It has no body.
const SYMMETRY: &str = "symmetry";

/// Refuses a record that needs one of its `extensions` which is not `known`.
fn check_extensions(extensions: &[Extension], known: &[&str], frame: &Frame) -> Result<()> {
    let required = extensions
        .iter()
        .find(|extension| extension.is_required && !known.contains(&&*extension.name));
    required.map_or(Ok(()), |extension| Err(frame.needs(&extension.name)))
}

#[derive(Serialize, Deserialize)]
pub(super) struct ManifestV2 {
    game: String,
    version: String,
    is_namesake: bool,
    key_words: u64,
    has_level_dedup: bool,
    /// The width and the seed.
    sampling: Option<(u64, u64)>,
    roots: u128,
    roots_source: RootsSourceV2,
    within: Option<u128>,
    levels: u32,
    goal: Option<u32>,
    exhausted: bool,
    pending: Option<PendingV2>,
    columns: Vec<ColumnV2>,
    extensions: Vec<Extension>,
}

#[derive(Serialize, Deserialize)]
enum RootsSourceV2 {
    Elsewhere,
    Position(Vec<u64>),
    Pieces(u32),
    Material(String),
}

#[derive(Serialize, Deserialize)]
enum PendingV2 {
    Ingest { log_number: u64, log_bytes: u64 },
    Trim,
}

#[derive(Serialize, Deserialize)]
struct ColumnV2 {
    name: String,
    number: u64,
    end: u64,
    kind: ColumnTypeV2,
    origin: OriginV2,
    summary: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
enum ColumnTypeV2 {
    Values,
    Integer,
    Float,
    Boolean,
    Count,
}

#[derive(Serialize, Deserialize)]
enum OriginV2 {
    User,
    Levels,
    Column(String),
}

#[derive(Serialize, Deserialize)]
pub(super) struct LevelV2 {
    edges_in: u64,
    cut: Option<u64>,
    fingerprint: Option<u64>,
    seconds: f64,
    coding: CodingV2,
    ranges: Vec<RangeV2>,
    extensions: Vec<Extension>,
}

#[derive(Serialize, Deserialize)]
enum CodingV2 {
    Limbs,
    Rows { tail_span: u32 },
}

#[derive(Serialize, Deserialize)]
struct RangeV2 {
    number: u32,
    nodes: u64,
    bytes: u64,
    fences: Vec<u64>,
    last_key: Vec<u64>,
}

impl ManifestV2 {
    pub(super) fn read(frame: &Frame) -> Result<Manifest> {
        let stored: ManifestV2 = frame.decode()?;
        check_extensions(&stored.extensions, &[SYMMETRY], frame)?;
        Ok(Manifest {
            format: Format::V2,
            identity: Identity {
                game: stored.game,
                version: stored.version,
                is_namesake: stored.is_namesake,
                key_words: stored.key_words as usize,
                dedup: if stored.has_level_dedup { Dedup::Level } else { Dedup::Global },
                sampling: stored.sampling.map(|(width, seed)| Sampling { width, seed }),
                roots: stored.roots,
                roots_source: match stored.roots_source {
                    RootsSourceV2::Elsewhere => RootsSource::Elsewhere,
                    RootsSourceV2::Position(key) => RootsSource::Position(key),
                    RootsSourceV2::Pieces(pieces) => RootsSource::Pieces(pieces),
                    RootsSourceV2::Material(material) => RootsSource::Material(material),
                },
                within: stored.within,
                symmetry: stored.extensions.iter().any(|extension| extension.name == SYMMETRY),
            },
            levels: stored.levels,
            goal: stored.goal,
            exhausted: stored.exhausted,
            pending: stored.pending.map(|pending| match pending {
                PendingV2::Ingest { log_number, log_bytes } => {
                    Pending::Ingest(Checkpoint { log_number, log_bytes })
                }
                PendingV2::Trim => Pending::Trim,
            }),
            columns: stored.columns.into_iter().map(ColumnEntry::from).collect(),
        })
    }
}

impl From<Manifest> for ManifestV2 {
    fn from(
        Manifest { identity, levels, goal, exhausted, pending, columns, .. }: Manifest,
    ) -> Self {
        ManifestV2 {
            game: identity.game,
            version: identity.version,
            is_namesake: identity.is_namesake,
            key_words: identity.key_words as u64,
            has_level_dedup: identity.dedup == Dedup::Level,
            sampling: identity.sampling.map(|sampling| (sampling.width, sampling.seed)),
            roots: identity.roots,
            roots_source: match identity.roots_source {
                RootsSource::Elsewhere => RootsSourceV2::Elsewhere,
                RootsSource::Position(key) => RootsSourceV2::Position(key),
                RootsSource::Pieces(pieces) => RootsSourceV2::Pieces(pieces),
                RootsSource::Material(material) => RootsSourceV2::Material(material),
            },
            within: identity.within,
            levels,
            goal,
            exhausted,
            pending: pending.map(|pending| match pending {
                Pending::Ingest(Checkpoint { log_number, log_bytes }) => {
                    PendingV2::Ingest { log_number, log_bytes }
                }
                Pending::Trim => PendingV2::Trim,
            }),
            columns: columns.into_iter().map(ColumnV2::from).collect(),
            extensions: Vec::from_iter(identity.symmetry.then(|| Extension {
                name: SYMMETRY.into(),
                is_required: true,
                body: Vec::new(),
            })),
        }
    }
}

impl From<ColumnV2> for ColumnEntry {
    fn from(ColumnV2 { name, number, end, kind, origin, summary }: ColumnV2) -> ColumnEntry {
        let kind = match kind {
            ColumnTypeV2::Values => None,
            ColumnTypeV2::Integer => Some(ColumnType::Integer),
            ColumnTypeV2::Float => Some(ColumnType::Float),
            ColumnTypeV2::Boolean => Some(ColumnType::Boolean),
            ColumnTypeV2::Count => Some(ColumnType::Count),
        };
        let origin = match origin {
            OriginV2::User => Origin::User,
            OriginV2::Levels => Origin::Levels,
            OriginV2::Column(source) => Origin::Column(source),
        };
        ColumnEntry { spec: ColumnSpec { name, kind, origin, summary }, number, end }
    }
}

impl From<ColumnEntry> for ColumnV2 {
    fn from(ColumnEntry { spec, number, end }: ColumnEntry) -> ColumnV2 {
        let kind = match spec.kind {
            None => ColumnTypeV2::Values,
            Some(ColumnType::Integer) => ColumnTypeV2::Integer,
            Some(ColumnType::Float) => ColumnTypeV2::Float,
            Some(ColumnType::Boolean) => ColumnTypeV2::Boolean,
            Some(ColumnType::Count) => ColumnTypeV2::Count,
        };
        let origin = match spec.origin {
            Origin::User => OriginV2::User,
            Origin::Levels => OriginV2::Levels,
            Origin::Column(source) => OriginV2::Column(source),
        };
        ColumnV2 { name: spec.name, number, end, kind, origin, summary: spec.summary }
    }
}

impl LevelV2 {
    pub(super) fn read(frame: &Frame, key_words: usize) -> Result<LevelRecord> {
        let LevelV2 { edges_in, cut, fingerprint, seconds, coding, ranges, extensions } =
            frame.decode()?;
        check_extensions(&extensions, &[], frame)?;
        let coding = match coding {
            CodingV2::Limbs => Coding::Limbs,
            CodingV2::Rows { tail_span } => Coding::Rows(
                RowShape::new(key_words, tail_span)
                    .ok_or_else(|| frame.damaged("a level's rows are impossible"))?,
            ),
        };
        let range = |stored: RangeV2| Range {
            coding,
            number: stored.number,
            nodes: stored.nodes,
            bytes: stored.bytes,
            fences: stored.fences,
            last_key: stored.last_key,
        };
        Ok(LevelRecord {
            format: Format::V2,
            facts: LevelFacts { edges_in, cut, fingerprint, seconds },
            ranges: ranges.into_iter().map(range).collect(),
        })
    }
}

impl From<LevelRecord> for LevelV2 {
    fn from(LevelRecord { facts, ranges, .. }: LevelRecord) -> LevelV2 {
        let LevelFacts { edges_in, cut, fingerprint, seconds } = facts;
        let coding = match ranges[0].coding {
            Coding::Limbs => CodingV2::Limbs,
            Coding::Rows(shape) => CodingV2::Rows { tail_span: shape.tail_span },
        };
        let range = |Range { number, nodes, bytes, fences, last_key, .. }| RangeV2 {
            number,
            nodes,
            bytes,
            fences,
            last_key,
        };
        let ranges = ranges.into_iter().map(range).collect();
        LevelV2 { edges_in, cut, fingerprint, seconds, coding, ranges, extensions: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{Error, seal};

    fn manifest() -> Manifest {
        let identity = Identity {
            game: "go".into(),
            version: "3".into(),
            is_namesake: true,
            key_words: 2,
            dedup: Dedup::Level,
            sampling: Some(Sampling { width: 9, seed: 7 }),
            roots: 200,
            roots_source: RootsSource::Pieces(4),
            within: Some(3),
            symmetry: false,
        };
        let spec = ColumnSpec {
            name: "a".into(),
            kind: Some(ColumnType::Boolean),
            origin: Origin::Column("b".into()),
            summary: vec![6],
        };
        let columns = vec![ColumnEntry { spec, number: 5, end: 8 }];
        Manifest { levels: 13, pending: Some(Pending::Trim), columns, ..Manifest::new(identity) }
    }

    fn frame(bytes: &[u8]) -> Frame {
        Frame::open(bytes, "record".as_ref()).unwrap()
    }

    /// The bytes between the frame's version and its checksum.
    fn body(bytes: &[u8]) -> &[u8] {
        bytes[..bytes.len() - 8].strip_prefix(b"plytree\0\x02\0\0\0").unwrap()
    }

    #[test]
    fn the_manifest_is_fixed() {
        let bytes = manifest().seal();
        let expected = b"\x02go\x013\x01\x02\x01\x01\x09\x07\xc8\x02\x04\x01\x03\x0d\x01\x00\x00\x01\x01\x01\x01a\x05\x08\x03\x02\x01b\x01\x06\x00";
        assert_eq!(body(&bytes), expected);
        assert_eq!(Manifest::unseal(&frame(&bytes)).unwrap(), manifest());
    }

    #[test]
    fn material_and_symmetry_are_fixed() {
        let mut folded = manifest();
        folded.identity.roots_source = RootsSource::Material("KRvK".into());
        folded.identity.symmetry = true;
        let bytes = folded.seal();
        assert!(body(&bytes).starts_with(b"\x02go\x013\x01\x02\x01\x01\x09\x07\xc8\x03\x04KRvK"));
        assert!(body(&bytes).ends_with(b"\x01\x08symmetry\x01\x00"));
        assert_eq!(Manifest::unseal(&frame(&bytes)).unwrap(), folded);
    }

    #[test]
    fn a_levels_record_is_fixed() {
        let coding = Coding::Rows(RowShape::new(1, 35).unwrap());
        let range =
            Range { coding, number: 4, nodes: 5, bytes: 6, fences: vec![7], last_key: vec![8] };
        let facts = LevelFacts { edges_in: 1, cut: None, fingerprint: Some(2), seconds: 2.0 };
        let record = LevelRecord { format: Format::V2, facts, ranges: vec![range] };
        let bytes = record.seal();
        assert_eq!(
            body(&bytes),
            b"\x01\x00\x01\x02\0\0\0\0\0\0\0\x40\x01\x23\x01\x04\x05\x06\x01\x07\x01\x08\x00"
        );
        assert_eq!(LevelRecord::unseal(&frame(&bytes), 1).unwrap(), record);
    }

    #[test]
    fn only_a_required_extension_is_refused() {
        let read_with = |is_required| {
            let extensions = vec![Extension { name: "dice".into(), is_required, body: vec![1] }];
            Manifest::unseal(&frame(&seal(
                VERSION,
                &ManifestV2 { extensions, ..manifest().into() },
            )))
        };
        assert_eq!(read_with(false).unwrap(), manifest());
        assert!(matches!(read_with(true), Err(Error::Needs { feature, .. }) if feature == "dice"));
    }
}
