//! `walk`: a depth-first search that keeps no tree, and counts why its branches end.

use std::fmt;
use std::time::Duration;

use plytree_engine::walk::{self, Tally};
use plytree_pipeline::job_file::{parse_size, parse_threads, parse_time};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::options::{GameOptions, PositionOptions};
use crate::output::{Align, Output, table};
use crate::units::Count;
use crate::{process, progress};

#[derive(clap::Args)]
pub(crate) struct Walk {
    #[command(flatten)]
    game: GameOptions,
    /// The greatest depth, in plies
    #[arg(long, value_name = "N")]
    depth: u32,
    #[command(flatten)]
    start: PositionOptions,
    /// Which positions are remembered, so as not to search them again
    #[arg(long, default_value = "global", ignore_case = true)]
    cache: Cache,
    /// The size of all caches together [default: 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// The threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<usize>,
    /// Stop after this long, such as 90s
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    max_time: Option<Duration>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Cache {
    None,
    Thread,
    Global,
}

impl Walk {
    pub(super) fn run(self, output: &mut Output) -> Result {
        let rules = &*self.game.rules()?;
        let key = self.start.key(rules)?;
        let mut settings = walk::Walk::new(self.depth);
        settings.cache = match self.cache {
            Cache::None => walk::Cache::None,
            Cache::Thread => walk::Cache::Thread,
            Cache::Global => walk::Cache::Global,
        };
        settings.memory = self.memory.unwrap_or(settings.memory);
        settings.threads = self.threads.unwrap_or(rules.default_threads());
        settings.time = self.max_time;
        settings.cancel = Some(process::cancel_on_signals());

        let Tally { visited, terminal, depth_limit, cache_hit, cycle, stopped, .. } =
            progress::wait("walking", || rules.walk(&key, &settings))?;
        output.print(&Report { visited, terminal, depth_limit, cache_hit, cycle, stopped })?;
        if stopped {
            let reason = process::caught_signal()
                .map_or("the time is up".into(), |signal| format!("received {signal}"));
            let message = format!("stopped: {reason}, so the counts are of a part of the tree");
            return Err(Failure::stopped(message));
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Report {
    visited: u64,
    terminal: u64,
    depth_limit: u64,
    cache_hit: u64,
    cycle: u64,
    stopped: bool,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let causes = [
            ("the end of the game", self.terminal),
            ("the depth limit", self.depth_limit),
            ("a cache hit", self.cache_hit),
            ("a cycle", self.cycle),
        ];
        let rows = causes.map(|(cause, count)| [cause.into(), Count(count).to_string()]);
        let columns = [("ended by", Align::Left), ("branches", Align::Right)];
        write!(f, "{} nodes visited\n\n{}", Count(self.visited), table(columns, rows))
    }
}
