//! Counting paths: one forward sweep, in which each node sends its count to its children.
//!
//! In a folded tree that is the count of paths to all the positions of its class, so the levels' sums are
//! those of the plain tree. The column gets one position's [`Share`].

use std::path::Path;

use plytree_engine::{Recurrence, Rules, Steps};
use plytree_storage::{ColumnDraft, ColumnSpec, ColumnType, Dedup, DraftWriter, Level, Origin};
use serde::{Serialize, Serializer};

use crate::columns::{ColumnJob, Delivery, Messages, Pass, Receiver, Sender, sweep, write_columns};
use crate::job::{Control, Error, Orbit, Phase, Resources, Result};
use crate::tree::PATHS;

/// A message has one word, so a count travels in digits of so many bits, each above its place.
const DIGIT_BITS: u32 = 62;
const PLACE_BITS: u32 = u64::BITS - DIGIT_BITS;

/// What [`count`] found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counted {
    /// From depth 0.
    pub levels: Vec<LevelCount>,
    /// Whether positions were dropped, so that the counts are not the game's.
    pub sampled: bool,
}

/// The paths from the roots to one level. Counts of paths are serialised as decimal strings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LevelCount {
    /// Their length in plies.
    pub depth: u32,
    /// The level's nodes.
    pub positions: u64,
    /// How many there are.
    #[serde(serialize_with = "decimal")]
    pub paths: u128,
    /// The nodes that only one leads to.
    pub one_path: u64,
    /// How many end the game.
    #[serde(serialize_with = "decimal")]
    pub finished: u128,
}

fn decimal<S: Serializer>(count: &u128, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(count)
}

/// Counts the paths from the roots to each node of the tree at `path`, and stores them as the column
/// `paths`, which is dropped when the tree next changes.
///
/// If a position can come up at two plies, the tree must have [`Dedup::Level`].
pub fn count(
    path: &Path,
    rules: &dyn Rules,
    steps: Steps,
    resources: &Resources,
    control: Control,
) -> Result<Counted> {
    write_columns(path, rules, resources, control, |job, writer| {
        let (draft, levels) = count_paths(job, steps)?;
        let summary = vec![u64::from(steps == Steps::CaptureRoutes)];
        let spec = ColumnSpec {
            name: PATHS.into(),
            kind: Some(ColumnType::Count),
            origin: Origin::Levels,
            summary,
        };
        writer.commit_columns(&[(spec, &draft)])?;
        Ok(Counted { levels, sampled: job.store.is_sampled() })
    })
}

/// Works out again the column that [`count`] stored as `spec`.
pub(crate) fn count_again(job: ColumnJob, spec: &ColumnSpec) -> Result<ColumnDraft> {
    let steps = if spec.summary == [1] { Steps::CaptureRoutes } else { Steps::Moves };
    count_paths(job, steps).map(|(draft, _)| draft)
}

pub(crate) fn count_paths(job: ColumnJob, steps: Steps) -> Result<(ColumnDraft, Vec<LevelCount>)> {
    check_dedup(job)?;
    let levels = job.store.levels();
    let paths = job.draft()?;
    let share = Share::of(job)?;
    job.each_span(levels[0].ids(), |roots| {
        let mut writer = paths.writer();
        job.each_node(&levels[0], roots, |root, key| {
            Ok(writer.set(root, (share.symmetries / Orbit::of(job.rules, key)?.fixing).into())?)
        })?;
        Ok(writer.flush()?)
    })?;
    let mut counts = vec![tally(job, &levels[0], &paths, &share)?];
    let mut sweep = sweep(job, 0)?;
    for [parents, level] in levels.array_windows() {
        sweep.pass(
            parents,
            parents.ids(),
            &Forward { rules: job.rules, steps, paths: &paths, depth: level.depth() },
        )?;
        counts.push(tally(job, level, &paths, &share)?);
    }
    Ok((share.column.unwrap_or(paths), counts))
}

/// Turns the paths to a class into the paths to one of its positions, from the roots and their images.
struct Share {
    /// With one root, the symmetries that fix it, and so act on its paths. Several roots stand for all
    /// their images, and then it is a multiple of each one's count of symmetries.
    symmetries: u64,
    /// In a folded tree, what is stored.
    column: Option<ColumnDraft>,
}

impl Share {
    fn of(job: ColumnJob) -> Result<Share> {
        let roots = &job.store.levels()[0];
        let mut symmetries = 1u64;
        if job.rules.is_folded() {
            job.each_node(roots, roots.ids(), |_, key| {
                let orbit = Orbit::of(job.rules, key)?;
                let own = if roots.nodes() == 1 { orbit.fixing } else { orbit.symmetries };
                let step = symmetries;
                while !symmetries.is_multiple_of(own) {
                    symmetries += step;
                }
                job.monitor.check_cancelled()
            })?;
        }
        Ok(Share { symmetries, column: job.rules.is_folded().then(|| job.draft()).transpose()? })
    }
}

/// Under global dedup a position is only in the first level that reaches it, so longer paths to it
/// would be lost.
fn check_dedup(ColumnJob { store, rules, .. }: ColumnJob) -> Result<()> {
    let cause = if store.manifest().identity.dedup == Dedup::Level {
        return Ok(());
    } else if rules.recurrence() != Recurrence::Never {
        format!("a position of {} can come up", rules.name())
    } else if store.levels()[0].nodes() > 1 {
        "from several roots a position can come up".into()
    } else {
        return Ok(());
    };
    Err(Error::Input(format!(
        "{cause} at more than one ply, and this tree has it only at the first; to count paths, generate the tree with `level_dedup`"
    )))
}

fn add(a: u128, b: u128, depth: u32) -> Result<u128> {
    fitting(a.checked_add(b), depth)
}

fn fitting(count: Option<u128>, depth: u32) -> Result<u128> {
    count.filter(|&count| count <= DraftWriter::MAX).ok_or_else(|| {
        Error::Input(format!("the paths of {depth} plies do not fit in 128 bits; `plytree trim` can make the tree shallower"))
    })
}

fn tally(job: ColumnJob, level: &Level, paths: &ColumnDraft, share: &Share) -> Result<LevelCount> {
    let depth = level.depth();
    job.monitor.begin(depth, Phase::Read, 0, level.nodes())?;
    let parts = job.each_span(level.ids(), |ids| {
        let mut reader = paths.reader();
        let mut writer = share.column.as_ref().map(ColumnDraft::writer);
        let mut part = LevelCount::default();
        job.each_node(level, ids.clone(), |id, key| {
            let count = reader.get(id)?;
            part.paths = add(part.paths, count, depth)?;
            let mut own = count;
            if let Some(writer) = &mut writer {
                let fixing = Orbit::of(job.rules, key)?.fixing;
                own = fitting(count.checked_mul(fixing.into()), depth)?
                    / u128::from(share.symmetries);
                writer.set(id, own)?;
            }
            part.one_path += u64::from(own == 1);
            part.finished += if job.rules.outcome(key)?.is_some() { count } else { 0 };
            Ok(())
        })?;
        writer.iter_mut().try_for_each(DraftWriter::flush)?;
        job.monitor.advance(ids.end - ids.start).map(|()| part)
    })?;
    let mut total = LevelCount { depth, positions: level.nodes(), ..LevelCount::default() };
    for part in parts {
        total.paths = add(total.paths, part.paths, depth)?;
        total.one_path += part.one_path;
        total.finished += part.finished;
    }
    Ok(total)
}

/// The pass that counts the paths to the level at `depth`.
struct Forward<'a> {
    rules: &'a dyn Rules,
    steps: Steps,
    paths: &'a ColumnDraft,
    depth: u32,
}

impl Pass for Forward<'_> {
    fn sender(&self) -> Sender<'_> {
        let mut paths = self.paths.reader();
        let width = self.rules.key_words();
        Box::new(move |first_id, parents, Messages { children, words, .. }| {
            self.rules.expand_steps(parents, self.steps, children)?;
            words.resize(children.parents.len(), 0);
            for (child, &parent) in children.parents.iter().enumerate() {
                let count = paths.get(first_id + u64::from(parent))?;
                let message = |place: u32| {
                    ((count >> (place * DIGIT_BITS)) as u64) << PLACE_BITS | u64::from(place)
                };
                words[child] = message(0);
                for place in (1..u128::BITS.div_ceil(DIGIT_BITS))
                    .take_while(|place| count >> (place * DIGIT_BITS) != 0)
                {
                    children.keys.extend_from_within(child * width..(child + 1) * width);
                    words.push(message(place));
                }
            }
            Ok(())
        })
    }

    fn receiver(&self) -> Box<dyn Receiver + '_> {
        Box::new(Sum { writer: self.paths.writer(), depth: self.depth, last: None })
    }
}

struct Sum<'a> {
    writer: DraftWriter<'a>,
    depth: u32,
    /// The last node, and its paths so far.
    last: Option<(u64, u128)>,
}

impl Receiver for Sum<'_> {
    fn receive(&mut self, delivery: &Delivery) -> Result<()> {
        for (id, _, words) in delivery.nodes() {
            let mut sum = self.last.filter(|&(last, _)| last == id).map_or(0, |(_, sum)| sum);
            for word in words {
                let place = (word % (1 << PLACE_BITS)) as u32;
                sum = add(sum, u128::from(word >> PLACE_BITS) << (place * DIGIT_BITS), self.depth)?;
            }
            self.writer.set(id, sum)?;
            self.last = Some((id, sum));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(self.writer.flush()?)
    }
}
