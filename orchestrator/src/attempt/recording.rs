//! `--record`: the flags that make a VM keep a flight recording, and the digest of it that the journal holds.
//!
//! The JDK's own reader makes the digest, in the attempt's slot, so it is supervised like a step and runs on an agent.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::Regex;

use super::command::Stage;
use super::slot_handle::SlotHandle;
use super::verdict::last_words;
use crate::catalog::Expect;
use crate::error::{IoContext, Result};
use crate::process::CommandLine;
use crate::schedule::Placement;
use crate::slot::protocol::{End, Launch};
use crate::store::{self, Attempt, Digest, Recording, open_inside};
use crate::units::show_bytes;
use crate::vm::Jdk;
use crate::vm::VmError;
use crate::vm::jdk::MODULAR;

const DIGESTER: &str = "stressctl.RecordingDigest";
const DIGEST_TIME: Duration = Duration::from_secs(120);

/// Beyond the default settings: every compilation, and nothing that tells of the host's secrets.
const SETTINGS: [(&str, &str, &str); 3] = [
    ("jdk.Compilation", "threshold", "0 ms"),
    ("jdk.InitialEnvironmentVariable", "enabled", "false"),
    ("jdk.SystemProcess", "enabled", "false"),
];
const SETTINGS_FILE: &str = "recording.jfc";

/// The first release that takes them on the command line.
const TAKES_SETTINGS: u32 = 17;

/// `number` is the step's or the fork's, from 1.
fn file_name(number: usize) -> String {
    format!("recording-{number}.jfr")
}

/// The recorder would announce itself on standard output, which is the test's. Before JDK 17 it cannot be kept from that,
/// and takes its settings only from a file.
pub fn flags(stage: &Stage, number: usize) -> Result<Vec<String>> {
    let jdk = &stage.case.cell.vm.jdk;
    let start = format!("-XX:StartFlightRecording=name=stressctl,filename=../{}", file_name(number));
    if jdk.release() >= TAKES_SETTINGS {
        let settings = SETTINGS.map(|(event, setting, value)| format!(",{event}#{setting}={}", value.replace(' ', "")));
        return Ok(vec!["-Xlog:jfr+startup=off".to_owned(), start + &settings.concat()]);
    }
    let defaults = recorder_settings(jdk)?;
    let mut text = std::fs::read_to_string(&defaults).cannot("read", &defaults)?;
    for (event, setting, value) in SETTINGS {
        let place = format!(r#"(?s)(<event name="{}">.*?<setting name="{setting}"[^>]*>)[^<]*"#, regex::escape(event));
        text = Regex::new(&place).expect("a valid pattern").replace(&text, format!("${{1}}{value}")).into_owned();
    }
    let file = stage.folder.join(SETTINGS_FILE);
    std::fs::write(&file, text).cannot("write", &file)?;
    Ok(vec![format!("{start},dumponexit=true,settings=../{SETTINGS_FILE}")])
}

/// Fails for a JDK that cannot record.
pub fn recorder_settings(jdk: &Jdk) -> Result<PathBuf> {
    let refusal = || VmError::NoRecorder(jdk.home.clone()).into();
    jdk.recorder_settings().ok_or_else(refusal)
}

/// Adds the recordings of the processes of these `numbers` to the attempt. False if the run is stopping.
pub async fn collect(
    stage: &Stage<'_>,
    numbers: &[usize],
    placement: &Placement,
    slot: &mut SlotHandle,
    attempt: &mut Attempt,
) -> Result<bool> {
    let is_written =
        |name: &String| open_inside(stage.folder, name).and_then(|it| it.metadata()).is_ok_and(|it| it.len() > 0);
    let (files, missing): (Vec<_>, Vec<_>) = numbers.iter().copied().map(file_name).partition(is_written);
    for name in missing {
        let _ = std::fs::remove_file(stage.folder.join(&name));
        attempt.notes.push(format!("{name} was not written: a VM writes it only when it exits in order"));
    }
    if files.is_empty() {
        return Ok(true);
    }
    let launch = digester(stage, &files, placement);
    let Some(outcome) = slot.run(&launch).await? else { return Ok(false) };
    let digest = if outcome.end == End::Exited(0) { read_digest(&launch.stdout) } else { None };
    attempt.notes.extend(match &digest {
        None => Some(format!("the recording could not be summed up{}", last_words(&launch, &outcome))),
        Some(Digest { lost_bytes: lost @ 1.., .. }) => {
            Some(format!("the recorder lost {} of events", show_bytes(*lost)))
        }
        Some(_) => None,
    });
    for leftover in [launch.stdout, launch.stderr, launch.thread_dump] {
        let _ = std::fs::remove_file(leftover);
    }
    let folder = store::attempt_folder(&attempt.turn);
    let files = files.iter().map(|name| format!("{folder}/{name}")).collect();
    attempt.recording = Some(Box::new(Recording { files, digest }));
    Ok(true)
}

fn read_digest(file: &Path) -> Option<Digest> {
    serde_json::from_reader(BufReader::new(open_inside(file.parent()?, file.file_name()?).ok()?)).ok()
}

fn digester(stage: &Stage, files: &[String], placement: &Placement) -> Launch {
    let support = stage.built.support.to_string_lossy();
    let quiet = if stage.case.cell.vm.jdk.release() >= MODULAR { "-Xlog:disable" } else { "-XX:-PrintWarnings" };
    let start = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", quiet, "-cp", &support, DIGESTER];
    let [stdout, stderr, thread_dump]: [PathBuf; 3] =
        ["json", "log", "dump"].map(|extension| stage.folder.join("digest").with_extension(extension));
    Launch {
        command: CommandLine {
            program: stage.case.cell.vm.jdk.tool("java"),
            args: start.into_iter().map(str::to_owned).chain(files.iter().cloned()).collect(),
            env: [("LANG".to_owned(), "C.UTF-8".to_owned())].into(),
        },
        is_vm: true,
        warm_up: None,
        directory: stage.folder.to_owned(),
        placement: placement.clone(),
        timeout: DIGEST_TIME.mul_f64(stage.settings.timeout_factor.clamp(1.0, 100.0)),
        memory_limit: None,
        stdout,
        stderr,
        thread_dump,
        output_limit: crate::plan::DEFAULT_OUTPUT_LIMIT,
        expect: Expect::default(),
    }
}
