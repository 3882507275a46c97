//! The tree database: levels of sorted keys, in compressed pages, in RocksDB.
//!
//! This crate knows no game. A key is a fixed number of 64-bit words, keys compare word by word,
//! and a batch of keys is one slice with the keys end to end.
//!
//! A [`Writer`] commits one level at a time, from files that [`RangeWriter`]s made. A [`Store`] is
//! the tree as it stood when it was opened, and a [`Reader`] decodes its pages.
//!
//! It serves `plytree-pipeline` alone. Its files are stable, and its items are not, except as that
//! crate exports them.

mod address;
pub mod codec;
mod db;
mod error;
pub mod files;
mod folder;
mod level;
mod lock;
mod manifest;
mod page_cache;
mod range_writer;
mod reader;
mod store;
mod value_writer;
mod writer;

pub use error::{Error, IoContext, Result};
pub use folder::Folder;
pub use level::{Level, LevelFacts, PAGE_NODES, Range};
pub use manifest::{Dedup, Identity, Manifest, Sampling, Solution};
pub use range_writer::RangeWriter;
pub use reader::Reader;
pub use store::Store;
pub use value_writer::ValueWriter;
pub use writer::Writer;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
