//! The fork server: boots and warms up a VM for the first request, then forks a child for each program that fits it.
//!
//! Between requests the process has one thread, which runs no Java code, so no program leaves anything for the next.

mod process;
mod program;
mod segments;

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use fork_protocol::{Reply, Request};
use vm_natives::BootedLibrary;
use vm_options::{Jdk, Main};
use vm_runtime::fork::Template;
use vm_runtime::{boot, fork};

use self::process::Forked;
use self::program::Program;
use self::segments::Segments;
use crate::{arena, launcher};

struct Server {
    socket: UnixStream,
    jdk: Jdk,
    key: String,
    /// `None` if the programs of this key turned out to need a cold start.
    vm: Option<(Template, BootedLibrary)>,
    segments: Option<Segments>,
}

/// Returns if the first program needs a cold start, or else with an error when the slot has gone.
pub fn serve() -> io::Result<()> {
    let socket = process::take_socket()?;
    let (mut request, mut output) = Request::receive(&socket)?;
    let Ok(jdk) = Jdk::find() else { return Reply::Cold.send(&socket) };
    let Some(first) = Program::read(&request, &jdk) else { return Reply::Cold.send(&socket) };
    let server = Server {
        socket,
        key: first.key.clone(),
        vm: boot(&request, jdk.clone(), first)?,
        jdk,
        segments: Segments::read(),
    };
    loop {
        server.answer(&request, output)?;
        (request, output) = Request::receive(&server.socket)?;
    }
}

fn boot(request: &Request, jdk: Jdk, first: Program) -> io::Result<Option<(Template, BootedLibrary)>> {
    let printed = process::capture_output()?;
    let Program { mut template_options, resources, .. } = first;
    template_options.properties.push(("java.class.path".into(), request.warm_up_path.to_string_lossy().into()));
    let warm_up = Main::Class(request.warm_up_class.to_string_lossy().into());
    vm_natives::prepare_process();
    arena::pad(arena::PADDING);
    let vm = launcher::on_main_thread(|| {
        let mut library = None;
        let template = Template::boot(jdk, template_options, vm_tools::install(), &resources, |thread| {
            let outcome = thread.scope(|| launcher::run_main(thread, &warm_up, &[]));
            library = outcome.ok().and_then(|()| BootedLibrary::inspect(thread));
            library.is_some()
        });
        template.zip(library)
    });
    launcher::on_main_thread(arena::prepare_to_fork);
    // What start-up prints belongs in the output of every program.
    let is_silent = printed.metadata()?.len() == 0;
    Ok(if is_silent && process::has_one_thread() { vm } else { None })
}

impl Server {
    fn answer(&self, request: &Request, output: [OwnedFd; 2]) -> io::Result<()> {
        let Some(program) = Program::read(request, &self.jdk) else { return Reply::Cold.send(&self.socket) };
        if program.key != self.key {
            return Reply::Mismatch.send(&self.socket);
        }
        let Some((template, library)) = self.vm.as_ref().filter(|(_, library)| library.can_name(&program.directory))
        else {
            return Reply::Cold.send(&self.socket);
        };
        // SAFETY: `boot` saw no other thread, and this one starts none.
        if let Forked::Parent = unsafe { process::fork_sibling() }? {
            return Ok(());
        }

        // SAFETY: the child has one thread so far.
        if unsafe { process::become_program(request, &self.socket, output, self.segments.as_ref()) }.is_err() {
            vm_runtime::process::halt(1);
        }
        let Program { options, resources, directory, .. } = program;
        options.announce();
        let (announce, resumed) = std::sync::mpsc::channel();
        let run = move || {
            let thread = template.resume(options, &resources, |thread| {
                library.reset(thread, &directory);
                launcher::listen_for_signals(thread);
            });
            _ = announce.send(());
            boot::exit(launcher::run(&thread))
        };
        launcher::beside_main_thread(run, || fork::start_daemons_later(&resumed))
    }
}
