//! What the machine offers a job: threads and memory.

mod memory;
mod workers;

pub use memory::{default_memory, memory_limit};
pub use workers::{MAX_THREADS, Workers};
