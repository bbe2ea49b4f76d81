//! Submits tests that have no steps, so that all the time goes to dispatching. `scripts/bench-cluster` runs it.
//!
//! Each job still goes through the queue, an agent's scheduler and scratch folder, a stored report, and the journal.

use std::time::Duration;

use stressctl::catalog::Test;
use stressctl::fleet::Fleet;
use stressctl::plan::{Plan, Settings};
use stressctl::schedule::{Machine, Pin, Topology};
use stressctl::sitting::Execution;
use stressctl::store::{RunFolder, Stop};
use stressctl::vm::{Cell, HOTSPOT, JdkChoice, Vm};
use stressctl_cluster::Access;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [url, count, out] = &words[..] else {
        println!("usage: dispatch URL COUNT OUT; scripts/bench-cluster runs it");
        return Ok(());
    };
    let count: usize = count.parse().map_err(|_| format!("`{count}` is not a count"))?;
    let sources = tempfile::tempdir()?;
    let test = |number| Test { name: format!("test-{number}"), file: sources.path().join("c.yaml"), ..Test::default() };
    let (jdk, settings) = (JdkChoice::default(), Settings::default());
    let machine = Machine::new(Topology::detect()?, None, Pin::Node);
    let cells = vec![Cell::new(Vm::resolve(HOTSPOT, &jdk)?, Vec::new())];
    let plan = Plan::new((0..count).map(test).collect(), cells, &settings.selection, &machine)?;
    let (lease, patience) = (Duration::from_secs(15), Duration::from_secs(60));
    let fleet = Fleet { access: Access::to(url.clone()), labels: Vec::new(), lease, patience, replicas: 1 };
    let folder = RunFolder::create(Some(out.as_ref()))?;
    match (Execution { folder: &folder, plan, settings, machine, earlier: None }).run(Some(&fleet))? {
        Stop::Done => Ok(stressctl::report::write_all(&stressctl::store::Run::load(folder.path())?)?),
        stop => Err(stop.describe().into()),
    }
}
