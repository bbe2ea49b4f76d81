//! The memory limit of the process's control groups, in both versions of the kernel's interface.

use std::fs;
use std::path::Path;

pub(super) fn memory_limit() -> Option<usize> {
    lowest_limit(&fs::read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
}

/// `memberships` has a line `ID:CONTROLLERS:PATH` for each hierarchy, where version 2 names no controllers.
///
/// Every ancestor's limit holds too. A container sees its own group at the root, and the rest of the path is absent.
fn lowest_limit(memberships: &str, root: &Path) -> Option<usize> {
    let limit_of = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let file = match controllers {
            "" => "memory.max",
            _ if controllers.split(',').any(|name| name == "memory") => "memory.limit_in_bytes",
            _ => return None,
        };
        let read = |group: &Path| fs::read_to_string(root.join(controllers).join(group).join(file)).ok();
        Path::new(group).ancestors().filter_map(|group| read(group)?.trim().parse().ok()).min()
    };
    memberships.lines().filter_map(limit_of).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_limit_on_the_way_to_the_root_holds() {
        let root = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("slice/memory.max", "1000\n"),
            ("slice/job/memory.max", "max\n"),
            ("slice/tight/memory.max", "500\n"),
            ("memory/memory.limit_in_bytes", "9000\n"),
            ("memory/job/memory.limit_in_bytes", "3000\n"),
        ] {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let limit = |memberships| lowest_limit(memberships, root.path());
        assert_eq!(limit("0::/slice/job\n"), Some(1000));
        assert_eq!(limit("0::/slice/tight\n"), Some(500));
        assert_eq!(limit("5:cpu,cpuacct:/slice\n4:memory:/job\n0::/\n"), Some(3000));
        assert_eq!(limit("4:memory:/host/container\n"), Some(9000));
        assert_eq!(limit("0::/\n"), None);
    }
}
