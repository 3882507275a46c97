//! Times plytree beside its baselines, and prints each target as a ratio from this one run.

mod baselines;
mod games;
mod measure;
mod sections;
mod tuned;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use crate::baselines::Baseline;
use crate::measure::Bench;
use crate::sections::Section;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
enum Command {
    /// Runs the benchmark. Trees go to the temporary folder, which `TMPDIR` sets.
    Run {
        /// The program to time
        #[arg(long)]
        plytree: PathBuf,
        /// The sections to run [default: all]
        sections: Vec<Section>,
    },
    /// Runs one baseline, and prints its level counts as plytree does.
    Baseline {
        baseline: Baseline,
        #[arg(long)]
        depth: u32,
        #[arg(long)]
        out: PathBuf,
    },
}

fn main() -> Result {
    match Command::parse() {
        Command::Run { plytree, sections } => {
            let mut bench = Bench::new(plytree)?;
            let sections = if sections.is_empty() { Section::value_variants() } else { &sections };
            sections.iter().try_for_each(|section| section.run(&mut bench))?;
            bench.finish()
        }
        Command::Baseline { baseline, depth, out } => {
            let counts = baseline.search(depth, &out)?;
            let levels =
                Vec::from_iter(counts.iter().map(|nodes| serde_json::json!({"nodes": nodes})));
            println!("{}", serde_json::json!({"levels": levels}));
            Ok(())
        }
    }
}
