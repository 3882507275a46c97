//! Whole trees against a plain search. These tests stand inside the crate so that they can make
//! its buffers tiny, and so force every kind of spill on a small tree.

mod conformance;
mod folding;
mod maze;
mod namesakes;
mod probes;
mod reference;
mod rows;
#[path = "../../../engine/examples/russian/rules.rs"]
mod russian;
mod sweeps;
mod tables;
mod trees;
mod values;
mod verdicts;
mod within;

use std::path::Path;

use proptest::test_runner::{Config, RngSeed};

use crate::generate::generate_with;
use crate::job::MemoryPlan;
use crate::verify::verify_with;
use crate::{Control, Depth, Job, Stats, Verdict};

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Runs have many sections, and most buckets are too large to sort until they are split.
fn tiny(workers: usize, run_bytes: usize) -> MemoryPlan {
    MemoryPlan {
        workers,
        cache_bytes: 1 << 20,
        run_bytes,
        scatter_bytes: 24 << 10,
        section_bytes: 4 << 10,
        sort_bytes: 40 << 10,
        row_bytes: 1 << 20,
        bucket_records: 200,
        min_row_length: 2.0,
        task_records: 1000,
        tasks_per_worker: 16,
        max_fan_in: 6,
        task_seconds: 5.0,
    }
}

fn grow(job: &Job, out: &Path, memory_plan: &MemoryPlan) -> Stats {
    generate_with(job, out, memory_plan, None, Control::default()).unwrap()
}

fn judge(job: &Job, out: &Path, memory_plan: &MemoryPlan) -> Verdict {
    verify_with(out, &*job.rules, None, memory_plan, out.into(), Control::default()).unwrap()
}

/// Deepens `job` until its tree has more than `nodes`, or is twelve levels deep.
fn sized(mut job: Job, nodes: usize) -> Job {
    for plies in 1..12 {
        job.depth = Depth::Plies(plies);
        if reference::search(&job).iter().map(|level| level.nodes.len()).sum::<usize>() > nodes {
            break;
        }
    }
    job
}
