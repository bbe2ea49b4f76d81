//! `vm-worker`: a Java virtual machine with the command line of `java`.

mod arena;
mod fork;
mod launcher;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use vm_options::{Action, HELP, Jdk, Options};
use vm_runtime::{boot, log};

fn main() -> ExitCode {
    if std::env::args_os().skip(1).eq([fork_protocol::OPTION]) {
        return fork::serve()
            .map_or_else(|cause| refuse(format!("Error: the fork server has ended: {cause}")), |()| ExitCode::SUCCESS);
    }
    let mut options = match Options::parse(std::env::args_os().skip(1)) {
        Ok(options) => options,
        Err(error) => return refuse(error),
    };
    if matches!(options.action, Action::Help | Action::Usage) {
        return print_help(&options);
    }
    if options.action == Action::LogHelp {
        log::out(vm_options::log::choices().trim_end());
        return ExitCode::SUCCESS;
    }
    let jdk = match Jdk::find() {
        Ok(jdk) => jdk,
        Err(error) => return refuse(error),
    };
    if let Err(error) = options.fit(&jdk) {
        return refuse(error);
    }
    vm_natives::prepare_process();
    arena::make_room_for_boot();
    launcher::on_main_thread(|| {
        let thread = arena::boot_on_huge_pages(|| boot::start(jdk, options, vm_tools::install()));
        vm_tools::announce(&thread);
        launcher::listen_for_signals(&thread);
        boot::exit(launcher::run(&thread))
    })
}

fn refuse(error: impl Display) -> ExitCode {
    log::err(error);
    ExitCode::FAILURE
}

fn print_help(options: &Options) -> ExitCode {
    let stream: &mut dyn Write = if options.print_to_stdout { &mut io::stdout() } else { &mut io::stderr() };
    let is_printed = stream.write_all(HELP.as_bytes()).is_ok();
    if is_printed && options.action == Action::Help { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
