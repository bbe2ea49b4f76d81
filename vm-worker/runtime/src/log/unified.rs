//! The outputs of `-Xlog`. A line that no output wants costs one load.

use std::fmt::{Display, Write as _};
use std::io;
use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use vm_options::log::{Decorator, Level, LogConfig, LogError, LogOutput, TagSet, Target};

use super::clock;
use super::file::LogFile;
use crate::process;

/// For each tag set, the lowest level that some output takes.
static THRESHOLDS: [AtomicU8; TagSet::ALL.len()] = [const { AtomicU8::new(Level::Warning as u8) }; TagSet::ALL.len()];
static LOGGER: LazyLock<Mutex<Logger>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Logger {
    config: LogConfig,
    /// By name.
    files: Vec<(String, LogFile)>,
    /// For each output and decorator, the widest text so far, to which later ones are padded.
    widths: Vec<[usize; Decorator::ALL.len()]>,
}

/// Takes the command line's configuration, or ends the process.
pub(crate) fn start() {
    let replace = |config: &mut _| {
        *config = process::options().log.clone();
        Ok(())
    };
    change(replace).unwrap_or_else(|cause| process::fail(&cause.to_string()));
}

pub fn config() -> LogConfig {
    LOGGER.lock().config.clone()
}

/// Opens the files that are new, and closes those that have gone. After a failure the configuration is as it was.
pub fn change<R>(edit: impl FnOnce(&mut LogConfig) -> Result<R, LogError>) -> Result<R, LogError> {
    let logger = &mut *LOGGER.lock();
    let mut config = logger.config.clone();
    let result = edit(&mut config)?;
    for output in &config.outputs {
        if let Target::File(name) = &output.target
            && !logger.files.iter().any(|(open, _)| open == name)
        {
            let file =
                LogFile::open(name, output.rotation).map_err(|cause| LogError::File { name: name.clone(), cause })?;
            logger.files.push((name.clone(), file));
        }
    }
    logger.files.retain(|(name, _)| config.outputs.iter().any(|output| is_file(output, name)));
    logger.widths.resize(config.outputs.len(), Default::default());
    for tags in TagSet::ALL {
        THRESHOLDS[tags as usize].store(config.threshold(tags) as u8, Relaxed);
    }
    logger.config = config;
    Ok(result)
}

fn is_file(output: &LogOutput, name: &str) -> bool {
    matches!(&output.target, Target::File(own) if own == name)
}

pub fn rotate() -> Result<(), LogError> {
    let Logger { config, files, .. } = &mut *LOGGER.lock();
    for (name, file) in files {
        if let Some(output) = config.outputs.iter().find(|output| is_file(output, name)) {
            file.rotate(output.rotation).map_err(|cause| LogError::File { name: name.clone(), cause })?;
        }
    }
    Ok(())
}

#[inline]
pub fn is_enabled(tags: TagSet, level: Level) -> bool {
    level as u8 >= THRESHOLDS[tags as usize].load(Relaxed)
}

/// Each line of the message is decorated. A file that cannot be written is closed, with a warning.
pub fn write(tags: TagSet, level: Level, message: impl Display) {
    if !is_enabled(tags, level) {
        return;
    }
    let message = message.to_string();
    let Logger { config, files, widths } = &mut *LOGGER.lock();
    for (output, widths) in config.outputs.iter().zip(widths).filter(|(output, _)| level >= output.level(tags)) {
        let mut prefix = String::new();
        for &decorator in &output.decorators {
            let (text, width) = (decoration(decorator, tags, level), &mut widths[decorator as usize]);
            *width = text.len().max(*width);
            _ = write!(prefix, "[{text:width$}]", width = *width);
        }
        let gap = if prefix.is_empty() { "" } else { " " };
        let text: String = message.split('\n').map(|line| format!("{prefix}{gap}{line}\n")).collect();
        match &output.target {
            // There is nobody to tell of a closed stream.
            Target::Stdout => _ = io::stdout().write_all(text.as_bytes()),
            Target::Stderr => _ = io::stderr().write_all(text.as_bytes()),
            Target::File(name) => {
                if let Some(index) = files.iter().position(|(open, _)| open == name)
                    && let Err(cause) = files[index].1.write(&text, output.rotation)
                {
                    super::warn(format_args!("the log {name} ends here: {cause}"));
                    files.remove(index);
                }
            }
        }
    }
}

fn decoration(decorator: Decorator, tags: TagSet, level: Level) -> String {
    match decorator {
        Decorator::Time => clock::local_time(),
        Decorator::UtcTime => clock::utc_time(),
        Decorator::Uptime => format!("{:.3}s", process::uptime().as_secs_f64()),
        Decorator::TimeMillis => format!("{}ms", clock::now().as_millis()),
        Decorator::UptimeMillis => format!("{}ms", process::uptime().as_millis()),
        Decorator::TimeNanos => format!("{}ns", process::nano_time()),
        Decorator::UptimeNanos => format!("{}ns", process::uptime().as_nanos()),
        Decorator::Hostname => process::host_name(),
        Decorator::Pid => std::process::id().to_string(),
        // SAFETY: `gettid` has no preconditions.
        Decorator::Tid => unsafe { libc::gettid() }.to_string(),
        Decorator::Level => level.name().into(),
        Decorator::Tags => tags.name().into(),
    }
}
