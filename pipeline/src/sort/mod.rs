//! An external sort of keys with a payload, which keeps the least payload of each key, or all. The
//! level builder removes duplicate children with it, the solver reverses edges, and a sweep follows them.
//!
//! It is a distribution sort, so a run is not sorted. A [`Scatter`] deals records into [`Buckets`],
//! key ranges small enough to sort in the processor's cache, and packs them into a [`Run`]. A
//! [`Sorter`] then collects each bucket from every run, and sorts it.
//!
//! | Unit | What it holds |
//! |---|---|
//! | [`block`] | A few hundred records of one bucket |
//! | [`section`] | As many blocks as a worker can hold, in bucket order |
//! | [`run`] | The sections of one task, in memory or in a file |

mod block;
mod buckets;
mod gather;
mod in_cache;
mod packets;
#[cfg(target_arch = "x86_64")]
mod quick;
mod records;
mod run;
mod run_reader;
mod scatter;
mod section;
mod sequence;
mod sorter;

pub(crate) use buckets::Buckets;
pub(crate) use gather::gather;
pub(crate) use in_cache::InCache;
pub(crate) use packets::{PacketReader, PacketScatter};
pub(crate) use records::Records;
pub(crate) use run::{MemoryQuota, Run, RunSummary, RunWriter, Spill};
pub(crate) use scatter::Scatter;
pub(crate) use sequence::{SequenceWriter, read_sequence};
pub(crate) use sorter::Sorter;
