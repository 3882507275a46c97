//! Makes a level again by the general path, however it was first made, and compares it with the stored one.

use std::cmp::Ordering;

use plytree_storage::key::Key;
use plytree_storage::{Level, Reader, Store};

use super::Digest;
use super::stored::CheckedScan;
use crate::job::Result;
use crate::level::{Buffers, Context, LevelBuilder, Plan, Task, replay};
use crate::sort::Records;

/// The ways in which a stored level can differ from what the rules give.
#[derive(Clone, Copy)]
enum Fault {
    Missing,
    Extra,
    WrongParent,
}

const FAULTS: [(Fault, &str); 3] = [
    (Fault::Missing, "missing"),
    (Fault::Extra, "not new here, or not reached from the level before"),
    (Fault::WrongParent, "under the wrong parent"),
];

/// What the replay of a level found.
pub(super) struct Replayed {
    pub(super) problems: Vec<String>,
    /// Of the stored nodes.
    pub(super) digest: Digest,
}

/// Checks the level at `depth`. Just past the last, a level is empty.
pub(super) fn check<const W: usize>(
    context: Context,
    depth: u32,
    buffers: &mut [Buffers<W>],
) -> Result<Replayed> {
    replay(
        context,
        Plan::general::<W>(context, depth)?,
        buffers,
        |plan, builder, tasks, buffers| compare(context, plan, builder, tasks, buffers),
    )
}

/// Compares what the store `tasks` would write with what is stored.
fn compare<const W: usize>(
    context: Context,
    plan: &Plan,
    builder: &LevelBuilder,
    tasks: &[Task],
    buffers: &mut [Buffers<W>],
) -> Result<Replayed> {
    let Context { store, rules, pool, .. } = context;
    let level = store.levels().get(plan.depth as usize);
    let compared = pool.map(buffers, tasks.len(), |buffers, task| -> Result<_> {
        let mut comparison = Comparison::new(store, level, plan, task)?;
        builder.new_nodes(tasks[task], buffers, |expected| comparison.expect(expected))?;
        comparison.finish()
    })?;

    let mut problems = Vec::new();
    // Only its files could tell which positions a partial tree should have.
    let applies =
        |(fault, _): &(Fault, &str)| !(store.is_partial() && matches!(fault, Fault::Missing));
    for (fault, what) in FAULTS.into_iter().filter(applies) {
        let tallies = compared.iter().map(|(tallies, _)| tallies[fault as usize]);
        if let Some(example) = tallies.clone().find_map(|tally| tally.example) {
            let count: u64 = tallies.map(|tally| tally.count).sum();
            let example = rules.position_text(&example);
            problems.push(format!("{count} positions are {what}, such as {example}"));
        }
    }
    if let Some(recorded) = level.map(Level::facts) {
        let found = builder.facts();
        if recorded.edges_in != found.edges_in {
            problems.push(format!(
                "{} edges lead here, but {} are recorded",
                found.edges_in, recorded.edges_in
            ));
        }
        if recorded.cut != found.cut {
            problems.push("its record is wrong about which positions were dropped".into());
        }
    }
    Ok(Replayed { problems, digest: compared.iter().map(|&(_, digest)| digest).sum() })
}

#[derive(Clone, Copy, Default)]
struct Tally<const W: usize> {
    count: u64,
    example: Option<Key<W>>,
}

/// Walks the stored nodes of one task's key range beside those that should be there.
struct Comparison<'a, const W: usize> {
    reader: Reader,
    /// None just past the last level.
    scan: Option<CheckedScan<'a>>,
    /// The stored nodes that were read last, and how many of them have been passed.
    stored: Records<W>,
    passed: usize,
    tallies: [Tally<W>; FAULTS.len()],
}

impl<'a, const W: usize> Comparison<'a, W> {
    fn new(store: &'a Store, level: Option<&'a Level>, plan: &Plan, task: usize) -> Result<Self> {
        let mut reader = Reader::default();
        let mut first_rank_of = |task| match (level, plan.floor_of::<W>(task)) {
            (Some(level), Some(floor)) => reader.level(store, level).count_below(&floor),
            (Some(level), None) => Ok(level.nodes()),
            (None, _) => Ok(0),
        };
        let unread = first_rank_of(task)?..first_rank_of(task + 1)?;
        let tallies = Default::default();
        let scan = level.map(|level| CheckedScan::new(store, level, unread));
        Ok(Comparison { reader, scan, stored: Records::default(), passed: 0, tallies })
    }

    fn expect(&mut self, expected: &Records<W>) -> Result<()> {
        let mut place = 0;
        while let Some(&key) = expected.keys.get(place) {
            let stored = self.peek()?;
            match stored.map_or(Ordering::Greater, |stored| stored.cmp(&key)) {
                Ordering::Less => self.pass_extra(),
                Ordering::Greater => {
                    self.count(Fault::Missing, key);
                    place += 1;
                }
                Ordering::Equal => {
                    if self.stored.payloads[self.passed] != expected.payloads[place] {
                        self.count(Fault::WrongParent, key);
                    }
                    self.passed += 1;
                    place += 1;
                }
            }
        }
        Ok(())
    }

    /// The faults of the range, and the digest of its stored nodes.
    fn finish(mut self) -> Result<([Tally<W>; FAULTS.len()], Digest)> {
        while self.peek()?.is_some() {
            self.pass_extra();
        }
        Ok((self.tallies, self.scan.map(|scan| scan.digest).unwrap_or_default()))
    }

    /// The next stored key in range.
    #[inline]
    fn peek(&mut self) -> Result<Option<Key<W>>> {
        if self.passed == self.stored.len()
            && let Some(scan) = &mut self.scan
        {
            scan.read_on(&mut self.reader, &mut self.stored)?;
            self.passed = 0;
        }
        Ok(self.stored.keys.get(self.passed).copied())
    }

    fn pass_extra(&mut self) {
        self.count(Fault::Extra, self.stored.keys[self.passed]);
        self.passed += 1;
    }

    fn count(&mut self, fault: Fault, key: Key<W>) {
        let tally = &mut self.tallies[fault as usize];
        tally.count += 1;
        tally.example.get_or_insert(key);
    }
}
