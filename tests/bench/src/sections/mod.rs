//! What is measured, and what it must reach. Each section is one function.

mod annotating;
mod generating;
mod playing;
mod probing;
mod python;
mod reading;
mod solving;
mod surviving;

use clap::ValueEnum;

use crate::Result;
use crate::bench::Bench;
use crate::report::Report;

/// Two jobs that several sections share. `sampled` times them, and leaves their trees for the
/// sections after it, where the same jobs then have nothing to do.
const COMPLETE_TREE: &str = "generate --game russian --depth 14 --memory 1GiB --out complete";
const SAMPLED_TREE: &str =
    "generate --game russian --depth 100 --width 1M --memory 1GiB --out sampled";

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(crate) enum Section {
    /// Russian draughts to depth 14, beside a tuned table.
    Generate,
    /// The same beside plain hash sets, and beside a get and a put in RocksDB for each position.
    Simple,
    /// Russian draughts to depths 15 and 16.
    Deep,
    /// The other kinds of draughts, a middle game with kings, and the other games.
    Games,
    /// Counting move sequences on one thread.
    Perft,
    /// Depth 100 at width 1M, beside the complete tree.
    Sampled,
    /// Batches and reads by id from C, in the tree of depth 14.
    Lookup,
    /// Probes of the four-piece table from C, alone and in a search.
    Table,
    /// Single look-ups from C, in the tree of depth 14.
    Probe,
    /// The same in the sampled tree of depth 100.
    Sparse,
    /// Files of games, through `query --file`.
    Files,
    /// The answers of `serve` on the depth-14 tree.
    Serve,
    /// Depth 16 in 1 GiB, interrupted once, beside depth 14.
    Overnight,
    /// Depth-first with each cache, beside breadth-first.
    Walk,
    /// The depth-13 tree as Arrow and as Parquet.
    Export,
    /// Streams, batch probes and single finds from Python.
    Python,
    /// Chess to ply 7.
    Chess,
    /// The Russian endings of four pieces.
    Solve,
    /// Solving Connect Four 6x4, plain and with symmetry.
    Fold,
    /// `count` and `minimax` of the depth-13 tree, beside generating it.
    Sweep,
    /// `generate --within` and `annotate --games`, on 100,000 games.
    Book,
    /// MCTS beside OpenSpiel's, and a game of Legions by alpha-beta.
    Search,
    /// Making chess puzzles.
    Puzzle,
    /// Depth 14 on two Dask workers, beside two threads.
    Cluster,
    /// The opens, files and bytes of ply 15, planned for 32, 320 and 3,200 workers.
    Exchange,
    /// One damaged file of the depth-15 tree.
    Repair,
    /// Take-away to 10,000 levels.
    Thin,
}

impl Section {
    pub(crate) fn run(self, bench: &mut Bench, report: &mut Report) -> Result {
        report.heading(&format!("{self:?}").to_lowercase());
        match self {
            Section::Generate => generating::generate(bench, report),
            Section::Simple => generating::simple_searches(bench, report),
            Section::Deep => generating::deep(bench, report),
            Section::Games => generating::games(bench, report),
            Section::Perft => playing::perft(bench, report),
            Section::Sampled => generating::sampled(bench, report),
            Section::Lookup => reading::lookups(bench, report),
            Section::Table => probing::table(bench, report),
            Section::Probe => probing::complete(bench, report),
            Section::Sparse => probing::sampled(bench, report),
            Section::Files => reading::files(bench, report),
            Section::Serve => reading::serve(bench, report),
            Section::Overnight => generating::overnight(bench, report),
            Section::Walk => generating::walk(bench, report),
            Section::Export => reading::export(bench, report),
            Section::Python => python::package(bench, report),
            Section::Chess => generating::chess(bench, report),
            Section::Solve => solving::endings(bench, report),
            Section::Fold => solving::connect_four(bench, report),
            Section::Sweep => annotating::sweeps(bench, report),
            Section::Book => annotating::books(bench, report),
            Section::Search => playing::search(bench, report),
            Section::Puzzle => playing::puzzle(bench, report),
            Section::Cluster => generating::cluster(bench, report),
            Section::Exchange => surviving::exchange(bench, report),
            Section::Repair => surviving::repair(bench, report),
            Section::Thin => surviving::thin(bench, report),
        }
    }
}
