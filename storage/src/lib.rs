//! The tree database: levels of sorted keys, in compressed pages, in RocksDB.
//!
//! This crate knows no game. A key is a fixed number of 64-bit words, keys compare word by word,
//! and a batch of keys is one slice with the keys end to end.
//!
//! To other crates a [`Level`] is an ordered set, and a column is a number for each node. Pages,
//! their codings and the versions of the format stay in here.
//!
//! - A [`Store`] is a tree as it stood when it was opened. A [`Reader`] scans, ranks and selects in
//!   its levels and columns. A [`Probe`] looks up one key at a time, from many threads at once.
//! - A [`Writer`] commits levels and columns, from the files of [`RangeWriter`]s and
//!   [`RowWriter`]s, and from [`ColumnDraft`]s.
//! - A [`Mender`] finds the damaged parts of a tree, and takes new ones in their place.
//!
//! It serves `plytree-pipeline` alone. Its files are stable, and its items are not, except as that
//! crate exports them.

mod catalog;
pub mod codec;
mod db;
pub mod files;
mod read;
mod write;

pub use catalog::{
    ColumnEntry, ColumnSpec, ColumnType, Dedup, Identity, Level, LevelFacts, Manifest, Origin,
    Range, RootsSource, Sampling,
};
pub use codec::numbers::Number;
pub use codec::{Move, RowShape, key};
pub use files::{Error, Folder, IoContext, Result};
pub use read::{
    ColumnReader, LevelReader, Nodes, Parent, Probe, Reach, Reader, RowCursor, Store, Unpacked,
};
pub use write::{
    ColumnDraft, DraftMark, DraftReader, DraftWriter, Gap, Mender, RangeWriter, RowWriter, Writer,
};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
