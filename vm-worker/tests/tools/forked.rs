//! A child of the fork server is a VM of its own to the tools.

use std::fs::{self, File};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use fork_protocol::{Reply, Request};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::Pid;

use crate::attach::{counters_of, listing, socket_of};
use crate::{CLASSES, Vm, assert_contains, java, oldest, succeed, tool};

#[test]
fn a_forked_program_is_listed_and_answers_with_its_own_options() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("alive"), "").unwrap();
    let (socket, servers_end) = UnixStream::pair().unwrap();
    let mut command = java(Vm::Worker, oldest(), folder.path(), fork_protocol::OPTION);
    let mut template = command.stdin(OwnedFd::from(servers_end)).spawn().unwrap();
    let arguments = ["-cp", CLASSES.to_str().unwrap(), "-Xlog:gc:gc.log", "-XX:HeapDumpPath=own", "Forked", "alive"];
    let request = Request {
        warm_up_path: CLASSES.clone(),
        warm_up_class: "Forked".into(),
        directory: folder.path().into(),
        arguments: arguments.map(Into::into).into(),
        environment: Vec::new(),
    };
    let output = File::create(folder.path().join("output")).unwrap();
    request.send(&socket, [output.as_fd(); 2]).unwrap();
    let Reply::Forked(child) = Reply::receive(&socket).unwrap() else { panic!("the program was not forked") };

    let (pid, deadline) = (child as u32, Instant::now() + Duration::from_secs(60));
    while counters_of(pid).metadata().map_or(0, |file| file.len()) == 0 {
        assert!(Instant::now() < deadline, "the child has published no counters");
        std::thread::sleep(Duration::from_millis(10));
    }
    let jps = succeed(tool(oldest(), "jps").arg("-m"));
    assert_eq!((listing(pid, &jps), listing(template.id(), &jps)), (Some("Forked alive".into()), None));
    let answer = succeed(tool(oldest(), "jcmd").arg(pid.to_string()).arg("GC.run\nVM.flags\nThread.print"));
    assert_contains(&answer, &["-XX:HeapDumpPath=own ", "\tat Forked.main("]);
    assert_contains(&fs::read_to_string(folder.path().join("gc.log")).unwrap(), &["GC(0) Pause Full"]);

    fs::remove_file(folder.path().join("alive")).unwrap();
    assert_eq!(waitpid(Pid::from_raw(child), None), Ok(WaitStatus::Exited(Pid::from_raw(child), 0)));
    assert!(!counters_of(pid).exists() && !socket_of(pid).exists());
    drop(socket);
    template.wait().unwrap();
}
