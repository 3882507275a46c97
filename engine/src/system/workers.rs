//! A pool of threads for one job, which runs numbered tasks and returns their results in order.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::memory::address_space_limit;
use crate::rules::{Error, Result};

/// The most threads that a job may ask for.
pub const MAX_THREADS: usize = 1024;
/// The stack that Rust gives a thread.
const STACK_BYTES: u64 = 2 << 20;

/// A job's own threads. One thread means the caller's.
#[derive(Debug)]
pub struct Workers {
    pool: Option<rayon::ThreadPool>,
}

impl Workers {
    /// Starts `threads` threads, from 1 to [`MAX_THREADS`].
    pub fn new(threads: usize) -> Result<Workers> {
        Workers::check(threads)?;
        // Short searches come here by the million, so this way must make no system call.
        if threads == 1 {
            return Ok(Workers { pool: None });
        }
        // A thread that starts with too little address space left panics, or ends the process.
        if address_space_limit().is_some_and(|limit| threads as u64 * STACK_BYTES > limit / 2) {
            return Err(Error::Resource(format!(
                "cannot start {threads} threads: their stacks would take most of the address space that `ulimit` allows"
            )));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let refused = |cause| Error::Resource(format!("cannot start {threads} threads: {cause}"));
        Ok(Workers { pool: Some(pool.map_err(refused)?) })
    }

    /// Refuses a thread count that [`Workers::new`] would.
    pub fn check(threads: usize) -> Result<()> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Input(format!("threads must be 1 to {MAX_THREADS}, not {threads}")));
        }
        Ok(())
    }

    /// The number of cores that this process may use.
    pub fn available() -> usize {
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS))
    }

    /// How many threads there are.
    pub fn count(&self) -> usize {
        self.pool.as_ref().map_or(1, rayon::ThreadPool::current_num_threads)
    }

    /// Runs `task` for each number below `tasks`, and returns the results in order.
    ///
    /// Each thread works with one of `states`, which is how buffers are reused from task to task.
    /// No task starts after one has failed, and the first failure is returned.
    ///
    /// # Panics
    /// If `states` is empty.
    pub fn map<S: Send, T: Send, E: Send>(
        &self,
        states: &mut [S],
        tasks: usize,
        task: impl Fn(&mut S, usize) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let has_parallel_work = tasks.min(states.len()) > 1;
        let Some(pool) = self.pool.as_ref().filter(|_| has_parallel_work) else {
            return (0..tasks).map(|number| task(&mut states[0], number)).collect();
        };
        let next = AtomicUsize::new(0);
        let finished = Mutex::new(Vec::with_capacity(tasks));
        let work = |state: &mut S| {
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= tasks {
                    break;
                }
                let result = task(state, number);
                if result.is_err() {
                    next.store(tasks, Ordering::Relaxed);
                }
                let entry = result.map(|value| (number, value));
                finished.lock().unwrap_or_else(PoisonError::into_inner).push(entry);
            }
        };
        pool.scope(|scope| states.iter_mut().for_each(|state| scope.spawn(|_| work(state))));
        let finished = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut results = finished.into_iter().collect::<Result<Vec<_>, E>>()?;
        results.sort_unstable_by_key(|&(number, _)| number);
        Ok(results.into_iter().map(|(_, value)| value).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_task_order() {
        let squares = Workers::new(3).unwrap().map(&mut [(); 3], 100, |_, n| Ok::<_, ()>(n * n));
        assert_eq!(squares, Ok((0..100).map(|n| n * n).collect()));
    }

    #[test]
    fn one_thread_is_the_callers() {
        let id = || std::thread::current().id();
        let ids = Workers::new(1).unwrap().map(&mut [()], 2, |_, _| Ok::<_, ()>(id()));
        assert_eq!(ids, Ok(vec![id(); 2]));
    }

    #[test]
    fn a_failure_is_returned() {
        let task = |_: &mut (), n| if n == 7 { Err(n) } else { Ok(()) };
        assert_eq!(Workers::new(2).unwrap().map(&mut [(); 2], 1000, task), Err(7));
    }
}
