//! Answers to questions about a stored tree, as plain data that serde can write.
//!
//! A [`Tree`](crate::Tree) makes single look-ups. An [`Answer`] gathers all that the tree knows of
//! one position, and [`answer_all`] answers a whole file of positions or games.
//!
//! ```
//! use plytree_engine::text::Line;
//! use plytree_pipeline::query::{Answer, default_start};
//! use plytree_pipeline::{Control, Depth, Job, Resources, Tree, generate};
//!
//! # let folder = tempfile::tempdir()?;
//! # let out = folder.path();
//! let rules = plytree_engine::games::by_name("russian")?;
//! let job = Job::new(rules.clone(), Depth::Plies(2));
//! generate(&job, out, &Resources::default(), Control::default())?;
//!
//! let tree = Tree::open(out)?;
//! let line = Line::play(&*rules, default_start(&tree)?, "1. c3-d4 f6-e5")?;
//! let answer = Answer::after_line(&tree, &line)?;
//! assert_eq!(answer.depth, Some(2));
//! assert_eq!(answer.line, ["c3-d4", "f6-e5"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod file;
mod opening;
mod origin;

#[doc(hidden)]
pub use answer::NodeAnswer;
pub use answer::{Answer, MoveAnswer};
pub use file::{FileAnswer, GameAnswer, answer_all};
#[doc(hidden)]
pub use opening::Opening;
#[doc(hidden)]
pub use origin::Origin;
pub use origin::{default_start, start_of_line};

#[doc(inline)]
pub use crate::report::ValueReport;
