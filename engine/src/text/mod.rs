//! Games and positions as people write them.

pub mod pdn;
