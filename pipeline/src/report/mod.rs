//! What jobs report, as plain data that serde can write.
//!
//! A report's fields are the JSON fields of the command that prints it. Every face of plytree
//! takes them from here, so all give the same figures under the same names.

mod best;
mod dry_run;
mod export;
mod solve;
mod stats;
mod stopped;
mod value;
mod verify;

pub use best::{BestReport, MoveReport};
pub use dry_run::DryRunReport;
pub use export::ExportReport;
pub use solve::SolveReport;
pub use stats::{ForecastReport, LevelReport, StatsReport};
pub use stopped::budget_to_go_on;
pub use value::ValueReport;
pub use verify::{LevelDigest, VerifyReport};
