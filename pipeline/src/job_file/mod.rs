//! Jobs as people describe them: in a job file, in flags, or in both.
//!
//! [`Settings`] holds what was said, takes the rest from a job file, and makes the
//! [`Job`](crate::Job). The `parse_` functions read the quantities, so that each is written the
//! same way in a file and in a flag.
//!
//! ```
//! use plytree_pipeline::job_file::{Settings, parse_count};
//! use plytree_pipeline::Depth;
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("job.toml");
//! std::fs::write(&path, "depth = 12 \n max-nodes = '5M'")?;
//! let mut settings = Settings::default();
//! settings.budget.nodes = Some(parse_count("1M")?);
//! settings.fill_in_from(&path)?;
//!
//! let job = settings.job(plytree_engine::games::by_name("russian")?)?;
//! assert_eq!(job.depth, Depth::Plies(12));
//! assert_eq!(job.budget.nodes, Some(1_000_000));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod quantity;
mod settings;
mod syntax;

pub use error::SettingsError;
pub use quantity::{parse_count, parse_depth, parse_depths, parse_size, parse_threads, parse_time};
pub use settings::Settings;
