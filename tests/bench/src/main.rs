//! Times plytree beside an earlier commit and beside outside baselines, all in one run.
//!
//! A section ([`sections`]) names the programs to time ([`subject`]). [`mod@bench`] runs them in turn,
//! with today's build and the earlier one, and returns their runs ([`measured`]). The section works
//! out its figures from those ([`figure`]), and [`report`] prints each with its ratio and target.

mod baselines;
mod bench;
mod figure;
mod measured;
mod report;
mod run;
mod sections;
mod subject;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use serde_json::json;

use crate::baselines::Baseline;
use crate::bench::{Bench, Settings};
use crate::report::Report;
use crate::sections::Section;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[derive(Parser)]
enum Command {
    /// Runs the benchmark. Trees go to the temporary folder, which `TMPDIR` sets.
    Run {
        #[command(flatten)]
        settings: Settings,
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
        Command::Run { settings, sections } => {
            let sections = if sections.is_empty() { Section::value_variants() } else { &sections };
            let mut bench = Bench::new(settings)?;
            let mut report = Report::default();
            for section in sections {
                section.run(&mut bench, &mut report)?;
            }
            report.finish()
        }
        Command::Baseline { baseline, depth, out } => {
            let counts = baseline.search(depth, &out)?;
            let levels: Vec<_> = counts.iter().map(|nodes| json!({"nodes": nodes})).collect();
            println!("{}", json!({"levels": levels}));
            Ok(())
        }
    }
}
