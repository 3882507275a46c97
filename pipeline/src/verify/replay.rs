//! Makes a level again, and compares it with the stored one.

use std::cmp::Ordering;

use plytree_storage::{Level, Reader, Store};

use crate::Result;
use crate::key::{self, Key, count_below};
use crate::level::{Attempt, Context, Duty, NewNodes, Plan, Worker};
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
    workers: &mut [Worker<W>],
) -> Result<Vec<String>> {
    let plan = Plan::new::<W>(&context, depth)?;
    let (tasks, fallback) = (plan.merges.len(), plan.without_cutoff());
    let mut attempt = NewNodes::prepare(context, &plan, (None, Duty::All), workers)?;
    if let Attempt::TooFew = attempt {
        attempt = NewNodes::prepare(context, &fallback, (None, Duty::All), workers)?;
    }
    let Attempt::Ready(nodes) = attempt else { unreachable!("all tasks were run, with no cutoff") };
    let Context { store, rules, pool, .. } = context;
    let level = store.levels().get(depth as usize);
    nodes.begin(0)?;
    let tallies = pool.map(workers, tasks, |worker, task| -> Result<_> {
        let mut comparison = Comparison::new(store, level, nodes.step.bounds(task))?;
        nodes.read(worker, task, |expected| comparison.expect(expected))?;
        comparison.finish()
    })?;

    let mut problems = Vec::new();
    for (fault, what) in FAULTS {
        let tallies = tallies.iter().map(|tally| tally[fault as usize]);
        if let Some(example) = tallies.clone().find_map(|tally| tally.example) {
            let (count, example) =
                (tallies.map(|tally| tally.count).sum::<u64>(), rules.position_text(&example));
            problems.push(format!("{count} positions are {what}, such as {example}"));
        }
    }
    if let Some(facts) = level.map(Level::facts) {
        if facts.edges_in != nodes.edges {
            problems.push(format!(
                "{} edges lead here, but {} are recorded",
                nodes.edges, facts.edges_in
            ));
        }
        if facts.cut != nodes.cut() {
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

/// Walks the stored nodes of one key range beside those that should be there.
struct Comparison<'a, const W: usize> {
    store: &'a Store,
    level: Option<&'a Level>,
    bounds: (Key<W>, Option<Key<W>>),
    reader: Reader,
    next_page: u64,
    /// What is in range of the last page read, and how much of it has been passed.
    stored: Records<W>,
    passed: usize,
    tallies: [Tally<W>; FAULTS.len()],
}

impl<'a, const W: usize> Comparison<'a, W> {
    fn new(
        store: &'a Store,
        level: Option<&'a Level>,
        bounds: (Key<W>, Option<Key<W>>),
    ) -> Result<Self> {
        let mut reader = Reader::default();
        let first = level.map(|level| reader.page_for(store, level, &bounds.0)).transpose()?;
        let (next_page, (stored, tallies)) = (first.flatten().unwrap_or(0), Default::default());
        Ok(Comparison { store, level, bounds, reader, next_page, stored, passed: 0, tallies })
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
                    (self.passed, place) = (self.passed + 1, place + 1);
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
        while self.passed == self.stored.len() {
            let Some(level) = self.level.filter(|level| self.next_page < level.pages()) else {
                return Ok(None);
            };
            self.load(level)?;
        }
        Ok(Some(self.stored.keys[self.passed]))
    }

    fn load(&mut self, level: &Level) -> Result<()> {
        let page = self.next_page;
        let keys = key::split(self.reader.keys(self.store, level, page)?);
        let start = count_below(keys, &self.bounds.0);
        let end = self.bounds.1.map_or(keys.len(), |ceiling| count_below(keys, &ceiling));
        self.next_page = if end < keys.len() { level.pages() } else { page + 1 };
        self.stored.clear();
        self.stored.keys.extend_from_slice(&keys[start..end]);
        self.stored
            .payloads
            .extend_from_slice(&self.reader.parents(self.store, level, page)?[start..end]);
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
