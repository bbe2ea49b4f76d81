//! `stressctl doctor`

use std::process::{Command, Stdio};

use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};

use crate::build::Cache;
use crate::error::{Error, Exit, Result};
use crate::execute::HostLock;
use crate::schedule::{Node, Topology, show_list};
use crate::units::{count, show_bytes};
use crate::vm::{HOTSPOT, Jdk, VM_WORKER, Vm};

#[derive(clap::Args)]
pub struct Options {
    /// A VM to check, in place of vm-worker and hotspot
    #[arg(long, value_name = "NAME|PATH")]
    vm: Vec<String>,
}

impl Options {
    /// Fails if no test could run: on a VM that was named, or else on any.
    pub fn execute(self) -> Result<Exit> {
        let (jdk, topology) = (Jdk::find(), Topology::detect()?);
        let mut lines = vec![("stressctl", env!("CARGO_PKG_VERSION").to_owned())];
        let mut can_run = false;
        match &jdk {
            Err(missing) => lines.push(("JDK", format!("problem: {missing}"))),
            Ok(jdk) => {
                lines.push(("JDK", format!("{} in {}", jdk.version, jdk.home.display())));
                let names = if self.vm.is_empty() { vec![VM_WORKER.into(), HOTSPOT.into()] } else { self.vm.clone() };
                let found: Vec<_> = names.iter().map(|name| try_vm(name, jdk)).collect();
                can_run =
                    if self.vm.is_empty() { found.iter().any(Result::is_ok) } else { found.iter().all(Result::is_ok) };
                lines.extend(found.into_iter().map(|vm| ("VM", or_problem(vm))));
            }
        }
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

fn try_vm(name: &str, jdk: &Jdk) -> Result<String> {
    let vm = Vm::resolve(name, jdk)?;
    vm.check()?;
    let shown = format!("{} at {}", vm.name, vm.launcher.display());
    let answer = Command::new(&vm.launcher).arg("-version").stdin(Stdio::null()).output();
    let answer = answer.map_err(|error| Error::Usage(format!("{shown} does not start: {error}")))?;
    let said = String::from_utf8_lossy(&answer.stderr);
    let last_line = said.lines().last().unwrap_or_default();
    match answer.status.success() {
        true => Ok(format!("{shown}: {last_line}")),
        false => Err(Error::Usage(format!("{shown} fails on -version: {last_line}"))),
    }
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
