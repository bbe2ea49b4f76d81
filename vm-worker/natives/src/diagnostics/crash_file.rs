//! The text of a crash: a heading on stdout, and `hs_err_pid<pid>.log` with the details.

use std::backtrace::Backtrace;
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{self, Write};
use std::path::{self, PathBuf};

use vm_runtime::code::Code;
use vm_runtime::library::threads;
use vm_runtime::tier::Level;
use vm_runtime::{Method, Thread, flags, process, stack};

use super::dump;
use crate::arch::Interrupted;

const MAX_FRAMES: usize = 100;

pub(super) enum Crash<'a> {
    Fault { name: &'a str, info: &'a libc::siginfo_t, registers: Interrupted<'a> },
    Panic { place: &'a str, message: &'a str },
}

/// The sections that are most likely to fault in their turn come last.
pub(super) fn report(crash: &Crash) {
    let mut stdout = process::unlocked_stdout();
    let native_frames = native_frames(crash);
    let heading = heading(crash, native_frames.first());
    // There is nobody to tell of a failure to write.
    let _ = match create_file() {
        Ok((path, mut file)) => {
            let saved = "# An error report file with more information is saved as:";
            let _ = write!(stdout, "{heading}{saved}\n# {}\n#\n", path.display());
            write_details(&mut file, &heading, crash, &native_frames)
        }
        Err(_) => write_details(&mut stdout, &heading, crash, &native_frames),
    };
}

/// In the temporary folder if it cannot be where it was asked for.
fn create_file() -> io::Result<(PathBuf, File)> {
    let usual = process::expand_pid("hs_err_pid%p.log");
    let asked = Some(process::expand_pid(&flags::ERROR_FILE.get())).filter(|name| !name.is_empty());
    let create = |path: PathBuf| Ok((path::absolute(&path)?, File::create(path)?));
    create(asked.as_ref().unwrap_or(&usual).into()).or_else(|_: io::Error| create(std::env::temp_dir().join(usual)))
}

fn heading(crash: &Crash, frame: Option<&String>) -> String {
    // SAFETY: `gettid` has no preconditions.
    let ids = format!("pid={}, tid={}", std::process::id(), unsafe { libc::gettid() });
    let cause = match crash {
        Crash::Fault { name, info, registers } => {
            format!("{name} ({:#x}) at pc={:#018x}, {ids}", info.si_signo, registers.pc())
        }
        Crash::Panic { place, message } => {
            format!("Internal Error ({place}), {ids}\n#  fatal error: {}", message.replace('\n', "\n#  "))
        }
    };
    let version = process::has_begun()
        .then(|| format!("# JRE version: {}\n# Java VM: {}\n", process::jdk().version, dump::vm_description()));
    format!(
        "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n#  {cause}\n#\n{}{}#\n",
        version.unwrap_or_default(),
        frame.map(|frame| format!("# Problematic frame:\n# {frame}\n")).unwrap_or_default(),
    )
}

fn write_details(out: &mut File, heading: &str, crash: &Crash, native_frames: &[String]) -> io::Result<()> {
    // The kernel's copy, since a forked child's `argv` is still its template's.
    let words = std::fs::read("/proc/self/cmdline").unwrap_or_default();
    let words = String::from_utf8_lossy(&words);
    let command_line = words.split_terminator('\0').skip(1);
    writeln!(out, "{heading}\n---------------  S U M M A R Y ------------\n")?;
    writeln!(out, "Command Line: {}\n", command_line.collect::<Vec<_>>().join(" "))?;
    writeln!(out, "Flags that were set:")?;
    for flag in flags::all().filter(|flag| flag.origin() != flags::Origin::Default) {
        writeln!(out, "  {} = {} ({})", flag.name, flag.get(), flag.origin().name())?;
    }

    writeln!(out, "\n---------------  T H R E A D  ---------------\n")?;
    if let Crash::Fault { name, info, registers } = crash {
        // SAFETY: any `siginfo_t` has room for an address.
        let (number, code, address) = (info.si_signo, info.si_code, unsafe { info.si_addr() } as usize);
        writeln!(out, "siginfo: si_signo: {number} ({name}), si_code: {code}, si_addr: {address:#018x}\n")?;
        writeln!(out, "Registers:\n{registers}")?;
    }
    writeln!(out, "Native frames: (J=compiled Java code, V=VM code, C=native code)\n{}\n", native_frames.join("\n"))?;
    match Thread::with_current(|thread| write_java_frames(out, thread, crash)) {
        Some(written) => written?,
        None => writeln!(out, "Current thread: {}", std::thread::current().name().unwrap_or("not the VM's"))?,
    }
    writeln!(out, "\nEND.")
}

fn write_java_frames(out: &mut File, thread: &Thread, crash: &Crash) -> io::Result<()> {
    // A collection that another thread runs may be moving the name.
    let java_thread = thread.is_running().then(|| thread.java_thread(thread)).flatten();
    let name = java_thread.map(|java_thread| threads::name(thread, java_thread));
    let name = name.or_else(|| std::thread::current().name().map(String::from)).unwrap_or_default();
    writeln!(out, "Current thread: JavaThread \"{name}\" [id={}]\n", thread.os_id())?;
    writeln!(out, "Java frames: (J=compiled Java code, j=interpreted)")?;
    if let Crash::Fault { registers, .. } = crash {
        // Compiled frames that have not called the runtime are linked only through their frame pointers.
        // SAFETY: the walk stops at the first frame that is not of compiled code, which keeps its frame pointer.
        for frame in unsafe { registers.callers() }.map_while(compiled_frame).take(MAX_FRAMES) {
            writeln!(out, "{frame}")?;
        }
    }
    for frame in stack::frames(thread).take(MAX_FRAMES) {
        let kind = if frame.level == Level::Interpreted { "j ".into() } else { format!("J level {}", frame.level) };
        let position = dump::source_position(&frame);
        let source = position.rfind('(').map_or("", |start| &position[start..]);
        writeln!(out, "{kind} {}+{} {source}", method_name(&frame.method), frame.bci)?;
    }
    Ok(())
}

fn method_name(method: &Method) -> String {
    format!("{}.{}{}", method.holder, method.name(), method.descriptor())
}

fn compiled_frame(pc: usize) -> Option<String> {
    let code = Code::containing(pc)?;
    Some(format!("J {} level {} {} {pc:#018x}", code.id, code.level, method_name(&code.method)))
}

/// From the frame that crashed outwards.
fn native_frames(crash: &Crash) -> Vec<String> {
    // Only its full text gives a backtrace's addresses: `  3: 0x55d0c0de - name`.
    let backtrace = format!("{:#}", Backtrace::force_capture());
    let frames = backtrace.lines().filter_map(|line| {
        let (address, name) = line.split_once(':')?.1.trim_start().strip_prefix("0x")?.split_once(" - ")?;
        Some((usize::from_str_radix(address, 16).ok()?, without_hash(name)))
    });
    let mut frames: Vec<(usize, &str)> = match crash {
        Crash::Fault { registers, .. } => frames.skip_while(|(address, _)| *address != registers.pc()).collect(),
        Crash::Panic { .. } => {
            let is_library = |name: &str| ["core", "std", "<core"].iter().any(|prefix| name.starts_with(prefix));
            let raisers = frames.skip_while(|(_, name)| !name.contains("panic_fmt"));
            raisers.skip_while(|(_, name)| is_library(name)).collect()
        }
    };
    if let (Crash::Fault { registers, .. }, true) = (crash, frames.is_empty()) {
        frames.push((registers.pc(), "<unknown>"));
    }
    let describe = |(pc, name)| compiled_frame(pc).unwrap_or_else(|| native_frame(pc, name));
    frames.into_iter().take(MAX_FRAMES).map(describe).collect()
}

/// A Rust symbol ends in a hash that changes with each build.
fn without_hash(symbol: &str) -> &str {
    symbol.rsplit_once("::h").filter(|(_, hash)| u64::from_str_radix(hash, 16).is_ok()).map_or(symbol, |(name, _)| name)
}

fn native_frame(pc: usize, symbol: &str) -> String {
    let Some((file, base)) = object_file(pc) else { return format!("C  {pc:#018x}") };
    let is_vm = object_file(object_file as *const () as usize).is_some_and(|(_, own)| own == base);
    let (kind, file) = if is_vm { ('V', "libjvm.so") } else { ('C', file.rsplit('/').next().unwrap_or_default()) };
    format!("{kind}  [{file}+{:#x}]  {}", pc - base, symbol.trim_end_matches("<unknown>")).trim_end().to_owned()
}

/// The path and the base address of the library that holds the address.
fn object_file(address: usize) -> Option<(String, usize)> {
    // SAFETY: `dladdr` takes any address, and if it succeeds gives a C string.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let path = |name: *const c_char| CStr::from_ptr(name).to_string_lossy().into_owned();
        (libc::dladdr(address as _, &mut info) != 0).then(|| (path(info.dli_fname), info.dli_fbase as usize))
    }
}
