//! Makes a level again, and compares it with the stored one.

use std::cmp::Ordering;
use std::ops::Range;

use plytree_storage::key::{self, Key};
use plytree_storage::{Level, Reader, Store};

use crate::job::Result;
use crate::level::{Buffers, Context, Due, LevelBuilder, Plan, Task, TaskKind};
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

/// Returns what is wrong with the level at `depth`. Just past the last, a level is empty.
pub(super) fn check<const W: usize>(
    context: Context,
    depth: u32,
    buffers: &mut [Buffers<W>],
) -> Result<Vec<String>> {
    let mut plan = Plan::new::<W>(context, depth)?;
    loop {
        let mut builder = LevelBuilder::for_replay(context, &plan);
        while let Due::Tasks(tasks) = builder.due()? {
            if tasks[0].kind == TaskKind::Store {
                return compare(context, &plan, &builder, &tasks, buffers);
            }
            builder.run_all(&tasks, buffers)?;
        }
        plan = plan.without_cutoff();
    }
}

/// Compares what the store `tasks` would write with what is stored.
fn compare<const W: usize>(
    context: Context,
    plan: &Plan,
    builder: &LevelBuilder,
    tasks: &[Task],
    buffers: &mut [Buffers<W>],
) -> Result<Vec<String>> {
    let Context { store, rules, pool, .. } = context;
    let level = store.levels().get(plan.depth as usize);
    builder.begin_progress(tasks)?;
    let tallies = pool.map(buffers, tasks.len(), |buffers, task| -> Result<_> {
        let mut comparison = Comparison::new(store, level, plan, task)?;
        builder.new_nodes(task, buffers, |expected| comparison.expect(expected))?;
        comparison.finish()
    })?;

    let mut problems = Vec::new();
    for (fault, what) in FAULTS {
        let tallies = tallies.iter().map(|tally| tally[fault as usize]);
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
    Ok(problems)
}

#[derive(Clone, Copy, Default)]
struct Tally<const W: usize> {
    count: u64,
    example: Option<Key<W>>,
}

/// Walks the stored nodes of one task's key range beside those that should be there.
struct Comparison<'a, const W: usize> {
    store: &'a Store,
    level: Option<&'a Level>,
    reader: Reader,
    /// The ranks of the stored nodes that are not yet read.
    unread: Range<u64>,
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
        Ok(Comparison {
            store,
            level,
            reader,
            unread,
            stored: Records::default(),
            passed: 0,
            tallies,
        })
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

    fn finish(mut self) -> Result<[Tally<W>; FAULTS.len()]> {
        while self.peek()?.is_some() {
            self.pass_extra();
        }
        Ok(self.tallies)
    }

    /// The next stored key in range.
    #[inline]
    fn peek(&mut self) -> Result<Option<Key<W>>> {
        if self.passed == self.stored.len() {
            let Some(level) = self.level.filter(|_| !self.unread.is_empty()) else {
                return Ok(None);
            };
            self.read_on(level)?;
        }
        Ok(Some(self.stored.keys[self.passed]))
    }

    fn read_on(&mut self, level: &Level) -> Result<()> {
        let mut reader = self.reader.level(self.store, level);
        let nodes = reader.first_nodes(self.unread.clone())?;
        self.unread.start += nodes.parents.len() as u64;
        self.stored.clear();
        self.stored.keys.extend_from_slice(key::split(nodes.keys));
        self.stored.payloads.extend_from_slice(nodes.parents);
        self.passed = 0;
        Ok(())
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
