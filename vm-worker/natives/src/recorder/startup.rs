//! The recordings that the command line asks for. The library's own `JFR.start` command reads their options.

use vm_recorder::schema::ALLOCATION_EVENTS;
use vm_runtime::library::recorder::MODULE;
use vm_runtime::library::recorder_control as known;
use vm_runtime::memory::strings;
use vm_runtime::{JavaResult, Loader, Thread, exception, flags, log, process};

/// Call before the program's first class is loaded. A failure ends the process.
pub fn start_recordings(thread: &Thread) {
    let (recordings, repository) =
        (flags::START_FLIGHT_RECORDING.get(), process::options().recorder.repository.clone());
    if recordings.is_empty() && repository.is_none() {
        return;
    }
    if !Loader::boot().named_modules.lock().iter().any(|module| module.name.as_deref() == Some(MODULE)) {
        process::fail(&format!("The flight recorder needs the module {MODULE}"));
    }
    thread.scope(|| {
        if let Some(folder) = &repository
            && set_repository(thread, folder).is_err()
        {
            fail(thread, &format!("Flight recorder: could not use {folder} as the repository"));
        }
        if recordings.lines().try_for_each(|options| start(thread, options)).is_err() {
            fail(thread, "Flight recorder");
        }
    });
}

fn fail(thread: &Thread, subject: &str) -> ! {
    let cause = thread.exception().and_then(|thrown| exception::message(thread, thrown));
    process::fail(&format!("{subject}: {}", cause.unwrap_or_else(|| exception::describe_pending(thread))))
}

fn set_repository(thread: &Thread, folder: &str) -> JavaResult<()> {
    let folder = [strings::new(thread, folder)?.into()];
    let path = if known::SAFE_PATH.is_present() {
        known::SAFE_PATH_INIT.construct(thread, &folder)?.into()
    } else {
        known::TO_PATH.call(thread, &[known::FILE_INIT.construct(thread, &folder)?.into()])?
    };
    known::SET_BASE_PATH.call(thread, &[known::GET_REPOSITORY.call(thread, &[])?, path]).map(drop)
}

fn start(thread: &Thread, options: &str) -> JavaResult<()> {
    let (mut options, recorder) = (options.to_owned(), &process::options().recorder);
    // No configuration of the JDK knows these.
    if recorder.allocation_interval.is_some() {
        for (event, _) in ALLOCATION_EVENTS.iter() {
            if !options.contains(&format!("{event}#enabled")) {
                options += &format!(",+{event}#enabled=true");
            }
        }
    }
    let command = known::START_COMMAND_INIT.construct(thread, &[])?;
    let (source, options) = (strings::new(thread, "internal")?, strings::new(thread, &options)?);
    let lines =
        known::EXECUTE.call(thread, &[command.into(), source.into(), options.into(), i32::from(b',').into()])?;
    let lines = thread.non_null(lines.reference())?.references(thread);
    let lines = lines.into_iter().flatten().map(|line| strings::to_text(thread, line));
    for line in lines {
        log::write(log::TagSet::JfrStartup, log::Level::Info, line);
    }
    Ok(())
}
