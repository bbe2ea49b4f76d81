//! `stressctl agent`

use std::io::{self, Write};
use std::time::Duration;

use stressctl_cluster::{Access, Link};

use crate::error::{Exit, Result};
use crate::fleet::{self, Member, Offer};
use crate::report::text::printable;
use crate::schedule::{Machine, Pin, Topology};
use crate::units::{count, show_bytes};
use crate::vm::{HOTSPOT, JdkChoice, VM_WORKER, Vm};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Options {
    #[command(subcommand)]
    command: Option<Command>,
    /// What results call this host [default: its host name]
    #[arg(long, value_name = "HOST", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// How many CPUs to use [default: all that we were given]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// How to bind each test
    #[arg(long, value_name = "HOW", default_value = "node")]
    pin: Pin,
    /// A VM that this host has, so that the same build need not travel here; repeatable [default: hotspot and vm-worker, if found]
    #[arg(long, value_name = "NAME|PATH")]
    vm: Vec<String>,
    /// A label that runs can ask for; repeatable
    #[arg(long, value_name = "LABEL")]
    label: Vec<String>,
    /// Work for a server beyond loopback although it has no login or no TLS
    #[arg(long)]
    allow_insecure_server: bool,
    #[command(flatten)]
    access: Access,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the agents that are connected
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        access: Access,
    },
}

impl Options {
    pub fn execute(self) -> Result<Exit> {
        let runtime = crate::process::runtime()?;
        let Some(Command::List { json, access }) = &self.command else {
            let access = if self.allow_insecure_server { self.access.clone() } else { self.access.guarded()? };
            return runtime.block_on(fleet::agent::serve(&access, self.offer()?));
        };
        let roll_call = async { Link::open(access, Duration::ZERO).await?.roll_call().await };
        let mut members: Vec<Member> = runtime.block_on(roll_call)?;
        members.sort_by(|a, b| a.name.cmp(&b.name));
        super::print(
            |out| if *json { writeln!(out, "{:#}", serde_json::json!(members)) } else { table(&members, out) },
        )?;
        Ok(Exit::Success)
    }

    fn offer(&self) -> Result<Offer> {
        let jdk = JdkChoice::default();
        let mut vms = Vm::resolve_all(&self.vm, &jdk)?;
        vms.iter().try_for_each(Vm::check)?;
        if vms.is_empty() {
            // What is missing travels, so an agent needs no Java of its own.
            vms.extend([VM_WORKER, HOTSPOT].into_iter().filter_map(|name| Vm::resolve(name, &jdk).ok()));
            vms.retain(|vm| vm.check().is_ok());
        }
        Ok(Offer {
            name: self.name.clone().map_or_else(crate::process::host_name, Ok)?,
            machine: Machine::new(Topology::detect()?, self.jobs.map(usize::from), self.pin),
            vms,
            labels: self.label.clone(),
        })
    }
}

fn table(members: &[Member], out: &mut dyn Write) -> io::Result<()> {
    let head = ["NAME", "STATE", "TESTS", "CPUS", "NODES", "MEMORY", "VMS", "LABELS"].map(String::from);
    let rows: Vec<_> = [head].into_iter().chain(members.iter().map(row)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    if !members.is_empty() {
        for row in rows.iter() {
            let cells: Vec<_> = row.iter().zip(&widths).map(|(text, width)| format!("{text:width$}")).collect();
            writeln!(out, "{}", printable(cells.join("  ").trim_end()))?;
        }
    }
    writeln!(out, "{}", count(members.len(), "agent"))
}

fn row(member: &Member) -> [String; 8] {
    let state = match member {
        _ if member.version != fleet::VERSION => format!("refused: stressctl {}", member.version),
        _ if member.draining => "draining".to_owned(),
        _ => if member.running.is_empty() { "idle" } else { "busy" }.to_owned(),
    };
    let (nodes, memory) = member.topology.as_ref().map_or((0, 0), |topology| (topology.nodes.len(), topology.memory));
    let vms: Vec<_> = member.vms.iter().map(|(name, version)| format!("{name} {version}")).collect();
    let [tests, cpus, nodes] = [member.running.len(), member.jobs, nodes].map(|number| number.to_string());
    [member.name.clone(), state, tests, cpus, nodes, show_bytes(memory), vms.join(", "), member.labels.join(", ")]
}
