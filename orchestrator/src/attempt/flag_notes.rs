//! Notes what vm-worker made of flags that were written for HotSpot, so that no result claims to have tested them.
//!
//! The answers come from the VM's own parser, so they cannot drift from what it does.

use std::sync::{Mutex, PoisonError};

use vm_options::{Options, flags};

use crate::process::CommandLine;

/// The parser keeps the flags' values in statics.
static PARSER: Mutex<()> = Mutex::new(());

/// Adds those that `notes` lacks.
pub fn add(command: &CommandLine, notes: &mut Vec<String>) {
    for note in notes_of(command) {
        if !notes.contains(&note) {
            notes.push(note);
        }
    }
}

fn notes_of(command: &CommandLine) -> Vec<String> {
    let _parser = PARSER.lock().unwrap_or_else(PoisonError::into_inner);
    flags::reset();
    // A command line that the VM refuses is the attempt's verdict.
    let Ok(options) = Options::parse_in(command.args.iter().cloned(), &|name| command.env.get(name).cloned()) else {
        return Vec::new();
    };
    let mut notes = Vec::new();
    if !options.without_effect.is_empty() {
        notes.push(format!("no effect on vm-worker: {}", options.without_effect.join(" ")));
    }
    let is_hotspots_collector = |flag: &&flags::AnyFlag| flag.name.starts_with("Use") && flag.name.ends_with("GC");
    if let Some(asked) = flags::all().filter(is_hotspots_collector).find(|flag| flag.get() == flags::Value::Bool(true))
    {
        notes.push(format!("-XX:+{} ran vm-worker's {} collector", asked.name, flags::COLLECTOR.get()));
    }
    notes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_idle_flags_and_the_collector_that_ran() {
        let table: [(&str, &[&str]); 5] = [
            ("-Xint -XX:Collector=Immix Main -XX:+UseNUMA", &[]),
            ("-XX:+UseZGC Main", &["-XX:+UseZGC ran vm-worker's Immix collector"]),
            ("-XX:+UseG1GC -XX:-UseG1GC Main", &[]),
            ("-XX:+UseNUMA -Xcheck:jni -Xmx64m Main", &["no effect on vm-worker: -XX:+UseNUMA"]),
            ("-XX:+IgnoreUnrecognizedVMOptions -XX:+Novel Main", &["no effect on vm-worker: -XX:+Novel"]),
        ];
        for (line, expected) in table {
            let args = shlex::split(line).unwrap();
            assert_eq!(notes_of(&CommandLine { program: "vm-worker".into(), args, env: Default::default() }), expected);
        }
    }
}
