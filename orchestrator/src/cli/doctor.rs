//! `stressctl doctor`

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};

use crate::build::Cache;
use crate::error::{Exit, Result};
use crate::execute::HostLock;
use crate::schedule::{Node, Topology, show_list};
use crate::units::{count, show_bytes};
use crate::vm::{Cell, HOTSPOT, JdkChoice, JdkOptions, VM_WORKER};

#[derive(clap::Args)]
pub struct Options {
    /// A VM to check, in place of vm-worker and hotspot
    #[arg(long, value_name = "NAME|PATH")]
    vm: Vec<String>,
    #[command(flatten)]
    jdks: JdkOptions,
}

impl Options {
    /// Fails if no test could run: on a VM that was named, or else on any.
    pub fn execute(self) -> Result<Exit> {
        let topology = Topology::detect()?;
        let mut lines = vec![("stressctl", env!("CARGO_PKG_VERSION").to_owned())];
        let named = self.jdks.named()?;
        let mut choices: Vec<_> = named.iter().map(|jdk| JdkChoice::default().with(jdk)).collect();
        if choices.is_empty() {
            choices.push(JdkChoice::default());
        }
        for choice in choices {
            lines.push((
                "JDK",
                or_problem(choice.jdk().map(|jdk| format!("{} in {}", jdk.version, jdk.home.display()))),
            ));
        }
        let names = if self.vm.is_empty() { vec![VM_WORKER.into(), HOTSPOT.into()] } else { self.vm.clone() };
        let mut found = Vec::new();
        for name in names {
            match self.jdks.cells(&[name]) {
                Ok(cells) => found.extend(cells.iter().map(try_cell)),
                Err(problem) => found.push(Err(problem)),
            }
        }
        let mut can_run =
            if self.vm.is_empty() { found.iter().any(Result::is_ok) } else { found.iter().all(Result::is_ok) };
        lines.extend(found.into_iter().map(|vm| ("VM", or_problem(vm))));
        lines.push(("CPUs", format!("{} in our mask, {} usable at once", topology.cpu_count(), topology.cpu_limit)));
        lines.push(("memory", show_bytes(topology.memory)));
        lines.extend(topology.nodes.iter().map(|node| ("NUMA node", describe(node))));
        lines.push(("limits", limits()));
        let cache = Cache::open().and_then(|cache| cache.draft()).and_then(|_| Cache::location());
        let lock = HostLock::open().map(|_| HostLock::location());
        for (name, path) in [("build cache", cache), ("host lock", lock)] {
            can_run &= path.is_ok();
            lines.push((name, or_problem(path.map(|path| path.display().to_string()))));
        }
        super::print(|out| lines.iter().try_for_each(|(name, value)| writeln!(out, "{name:<12} {value}")))?;
        Ok(if can_run { Exit::Success } else { Exit::Usage })
    }
}

fn or_problem(finding: Result<String>) -> String {
    finding.unwrap_or_else(|problem| format!("problem: {problem}"))
}

fn try_cell(Cell { name, vm, .. }: &Cell) -> Result<String> {
    vm.check()?;
    Ok(format!("{name} at {}: {}, {}", vm.launcher.display(), vm.product()?, vm.jdk.describe()))
}

fn describe(node: &Node) -> String {
    let mut cpus: Vec<usize> = node.cpus().collect();
    cpus.sort_unstable();
    let memory = node.memory.map_or("memory cannot be bound to it".to_owned(), show_bytes);
    format!("{}: CPUs {} on {}, {memory}", node.id, show_list(&cpus), count(node.cores.len(), "core"))
}

fn limits() -> String {
    let limits = [
        ("open files", Resource::RLIMIT_NOFILE),
        ("processes", Resource::RLIMIT_NPROC),
        ("core file", Resource::RLIMIT_CORE),
        ("address space", Resource::RLIMIT_AS),
    ];
    let shown = limits.map(|(name, resource)| match getrlimit(resource) {
        Ok((RLIM_INFINITY, _)) | Err(_) => format!("{name} unlimited"),
        Ok((soft, _)) if resource == Resource::RLIMIT_AS => {
            format!("{name} {soft} (vm-worker needs `ulimit -v unlimited`)")
        }
        Ok((soft, _)) => format!("{name} {soft}"),
    });
    shown.join(", ")
}
