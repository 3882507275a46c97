//! The sections that put columns on a tree.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use plytree_engine::{Record, games, pdn};

use crate::Result;
use crate::bench::Bench;
use crate::figure::Figure;
use crate::report::Report;
use crate::report::Target::{AtLeast, AtMost, RatioAtMost};
use crate::subject::plytree;

const GAMES: u64 = 100_000;
/// About the length of a real game.
const PLIES: usize = 80;

pub(super) fn sweeps(bench: &mut Bench, report: &mut Report) -> Result {
    for dedup in ["level", "global"] {
        let job = format!(
            "generate --game russian --depth 13 --dedup {dedup} --memory 512MiB --out {dedup}"
        );
        let [generated] = bench.alternate([plytree(&job)])?;
        let scored = bench
            .once(plytree(&format!("annotate {dedup} --score alphabeta --depth 1")).today_only())?;
        report.show(
            &format!("{dedup} dedup: million leaves scored a second"),
            scored.field("nodes")? / scored.seconds() / 1e6,
        );
        for command in ["count", "minimax"]
            .into_iter()
            .filter(|&command| command != "count" || dedup == "level")
        {
            let swept = bench
                .repeat(plytree(&format!("{command} {dedup} --memory 512MiB")).today_only())?;
            let seconds =
                Figure { today: swept.seconds().today, earlier: generated.seconds().earlier };
            report.judge(
                &format!("{command}, {dedup} dedup: seconds, beside generating"),
                seconds,
                RatioAtMost(2.0),
            );
            report.judge(
                &format!("{command}, {dedup} dedup: peak MiB"),
                swept.peak_mib(),
                AtMost(512.0),
            );
        }
    }
    Ok(())
}

pub(super) fn books(bench: &mut Bench, report: &mut Report) -> Result {
    for game in ["russian", "chess"] {
        let file = tempfile::NamedTempFile::new()?;
        write_random_games(game, file.path())?;
        let path = &file.path().to_string_lossy();
        let [within, counted] = bench.alternate([
            plytree(&format!("generate --game {game} --memory 512MiB --out book"))
                .arg("--within")
                .arg(path)
                .today_only(),
            plytree("annotate book --memory 512MiB").arg("--games").arg(path).today_only(),
        ])?;
        let plies = counted.field("plies")?;
        report.show(&format!("{game}: millions of plies"), plies / 1e6);
        report.show(&format!("{game}: millions of positions"), within.positions() / 1e6);
        for (flag, run) in [("--within", within), ("--games", counted)] {
            report.judge(
                &format!("{game} {flag}: million plies a second"),
                plies / run.seconds() / 1e6,
                AtLeast(1.0),
            );
            report.judge(&format!("{game} {flag}: peak MiB"), run.peak_mib(), AtMost(512.0));
        }
    }
    Ok(())
}

/// Random games share fewer positions than real ones, which is the harder case.
fn write_random_games(game: &str, path: &Path) -> Result {
    let rules = games::by_name(game)?;
    let mut file = BufWriter::new(File::create(path)?);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..GAMES {
        let mut record = Record::new(rules.clone(), rules.start());
        while record.moves().len() < PLIES
            && let moves @ 1.. = rules.count_lines(record.position(), 1)?
        {
            let mut to_pass = rng.u64(..moves).cast_signed();
            let mut text = String::new();
            rules.each_move(record.position(), &mut |mv| {
                if to_pass == 0 {
                    mv.write_text(&mut text);
                }
                to_pass -= 1;
            })?;
            record.play(&text)?;
        }
        writeln!(file, "{}", pdn::write(&record, ["White", "Black"])?)?;
    }
    Ok(file.flush()?)
}
