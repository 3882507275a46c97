//! How much memory this process may use.

use std::fs;
use std::path::Path;

/// What a job uses unless it is told otherwise: half of [`memory_limit`].
pub fn default_memory() -> u64 {
    memory_limit().map_or(1 << 30, |limit| limit / 2)
}

/// The bytes of memory that this process may use: the least of the machine's, the limits of its
/// control groups and their ancestors, and its own limits.
pub fn memory_limit() -> Option<u64> {
    limit_under(Path::new("/"))
}

/// The bytes that this process may map, if it has such a limit.
pub(super) fn address_space_limit() -> Option<u64> {
    process_limit(&fs::read_to_string("/proc/self/limits").ok()?)
}

fn process_limit(limits: &str) -> Option<u64> {
    let limit = |line: &str| {
        let figures =
            line.strip_prefix("Max address space").or(line.strip_prefix("Max data size"))?;
        figures.split_whitespace().next()?.parse().ok()
    };
    limits.lines().filter_map(limit).min()
}

fn limit_under(root: &Path) -> Option<u64> {
    let read = |path: &str| fs::read_to_string(root.join(path)).unwrap_or_default();
    let machine = read("proc/meminfo").lines().find_map(|line| {
        let kib = line.strip_prefix("MemTotal:")?.trim().strip_suffix("kB")?;
        Some(kib.trim().parse::<u64>().ok()? << 10)
    });
    let mut limits = Vec::from_iter(machine);
    limits.extend(process_limit(&read("proc/self/limits")));
    for line in read("proc/self/cgroup").lines() {
        let [_, controllers, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        let (mount, files): (_, &[_]) = match controllers {
            "" => ("sys/fs/cgroup", &["memory.max", "memory.high"]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                ("sys/fs/cgroup/memory", &["memory.limit_in_bytes"])
            }
            _ => continue,
        };
        for group in Path::new(group).ancestors() {
            let limit =
                |file| read(&format!("{mount}{}/{file}", group.display())).trim().parse::<u64>();
            limits.extend(files.iter().flat_map(limit));
        }
    }
    limits.into_iter().min()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit_with(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in [("proc/meminfo", "MemTotal:  1000 kB\n")].iter().chain(files) {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        limit_under(root.path())
    }

    #[test]
    fn without_a_group_it_is_the_machines() {
        assert_eq!(limit_with(&[]), Some(1_024_000));
    }

    #[test]
    fn the_processs_own_limit_counts() {
        let limits = "Max data size   unlimited  unlimited  bytes\nMax address space  900  unlimited  bytes\n";
        assert_eq!(limit_with(&[("proc/self/limits", limits)]), Some(900));
    }

    #[test]
    fn an_ancestors_limit_counts() {
        let files = [
            ("proc/self/cgroup", "0::/batch/job\n"),
            ("sys/fs/cgroup/batch/job/memory.max", "max\n"),
            ("sys/fs/cgroup/batch/memory.max", "5000\n"),
        ];
        assert_eq!(limit_with(&files), Some(5000));
    }

    #[test]
    fn a_container_on_version_one_sees_its_group_at_the_top() {
        let files = [
            ("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n"),
        ];
        assert_eq!(limit_with(&files), Some(7000));
    }
}
