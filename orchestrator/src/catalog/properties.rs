//! The names that `requires` can use, for one cell under one CPU mask.
//!
//! As in jtreg, the `vm.*` names reflect the flags that the user gave, not what the VM would choose.

use super::ConditionError;
use super::jtreg::ThreadFactory;
use crate::error::did_you_mean;
use crate::vm::Cell;

const NULL: &str = "null";
pub const COLLECTORS: [&str; 6] = ["Serial", "Parallel", "G1", "Z", "Shenandoah", "Epsilon"];

type Getter = fn(&Properties) -> String;

const NAMES: &[(&str, Getter)] = &[
    ("vm.name", |p| p.cell.vm.kind.clone()),
    ("vm.compMode", |p| p.mode().to_owned()),
    ("vm.gc", |p| p.collector().unwrap_or(NULL).to_owned()),
    ("vm.flagless", |p| p.flags().all(|flag| !flag.starts_with("-X") || flag == "-Xmixed").to_string()),
    ("vm.compiler1.enabled", |p| p.reaches_level(1).to_string()),
    ("vm.compiler2.enabled", |p| p.reaches_level(4).to_string()),
    ("vm.flavor", |_| "server".to_owned()),
    ("vm.bits", |_| usize::BITS.to_string()),
    ("jdk.version", |p| p.cell.vm.jdk.release().to_string()),
    ("jdk.version.major", |p| p.cell.vm.jdk.release().to_string()),
    (ThreadFactory::PROPERTY, |p| p.thread_factory.map_or(NULL, ThreadFactory::name).to_owned()),
    ("os.name", |_| "Linux".to_owned()),
    ("os.family", |_| "linux".to_owned()),
    ("os.arch", |_| std::env::consts::ARCH.replace("x86_64", "amd64")),
    ("os.simpleArch", |_| std::env::consts::ARCH.replace("x86_64", "x64")),
    ("os.version", |_| kernel_version()),
    ("os.simpleVersion", |_| simple_kernel_version()),
    ("os.processors", |p| p.processors.to_string()),
    ("os.maxMemory", |p| p.memory.to_string()),
    ("os.maxSwap", |_| total_swap().map_or(NULL.to_owned(), |bytes| bytes.to_string())),
    ("os.numaNodes", |p| p.nodes.to_string()),
];

pub fn kernel_version() -> String {
    sysinfo::System::kernel_version().unwrap_or_else(|_| NULL.to_owned())
}

/// `6.1` for `6.1.0-18-amd64`.
pub fn simple_kernel_version() -> String {
    kernel_version().split(|c: char| !c.is_ascii_digit()).take(2).collect::<Vec<_>>().join(".")
}

fn total_swap() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.total_swap())
}

pub struct Properties<'a> {
    pub cell: &'a Cell,
    /// What the test's VM will count.
    pub processors: usize,
    pub memory: u64,
    pub nodes: usize,
    pub thread_factory: Option<ThreadFactory>,
}

impl Properties<'_> {
    pub fn check_name(name: &str) -> Result<(), ConditionError> {
        let is_collector = name.strip_prefix("vm.gc.").is_some_and(|collector| COLLECTORS.contains(&collector));
        if is_collector || name.starts_with("vm.opt.") || NAMES.iter().any(|(known, _)| *known == name) {
            return Ok(());
        }
        let mut advice = did_you_mean(name, NAMES.iter().map(|(known, _)| *known));
        if !name.contains('.') {
            advice = format!("; text is written in quotes, as \"{name}\"");
        }
        Err(ConditionError::UnknownName { name: name.to_owned(), advice })
    }

    pub fn get(&self, name: &str) -> Result<String, ConditionError> {
        Self::check_name(name)?;
        if let Some(wanted) = name.strip_prefix("vm.gc.") {
            return Ok(self.collector().is_none_or(|chosen| chosen == wanted).to_string());
        }
        let value = match name.strip_prefix("vm.opt.") {
            Some(option) => self.option(option).map(str::to_owned),
            None => NAMES.iter().find(|(known, _)| *known == name).map(|(_, get)| get(self)),
        };
        Ok(value.unwrap_or_else(|| NULL.to_owned()))
    }

    /// Last first, since the last flag wins.
    fn flags(&self) -> impl Iterator<Item = &str> {
        self.cell.flags.iter().rev().map(String::as_str)
    }

    fn mode(&self) -> &str {
        self.flags().find(|flag| ["-Xint", "-Xcomp", "-Xmixed"].contains(flag)).map_or("Xmixed", |flag| &flag[1..])
    }

    fn collector(&self) -> Option<&str> {
        self.flags().find_map(|flag| flag.strip_prefix("-XX:+Use")?.strip_suffix("GC"))
    }

    fn option(&self, name: &str) -> Option<&str> {
        self.flags().filter_map(|flag| flag.strip_prefix("-XX:")).find_map(|option| {
            match option.split_at_checked(1)? {
                ("+", rest) => (rest == name).then_some("true"),
                ("-", rest) => (rest == name).then_some("false"),
                _ => option.strip_prefix(name)?.strip_prefix('='),
            }
        })
    }

    fn reaches_level(&self, level: u32) -> bool {
        let tiered = self.option("TieredCompilation") != Some("false");
        let highest = self.option("TieredStopAtLevel").and_then(|text| text.parse().ok()).unwrap_or(4);
        self.mode() != "Xint" && if tiered { level <= highest } else { level == 4 }
    }
}
