//! A VM's crash file, `hs_err_pid<pid>.log`, and the signature that equal crashes share.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// The file of the process `pid`, or with `of_any` that of any VM that it started.
pub fn find(scratch: &Path, pid: i32, of_any: bool) -> Option<PathBuf> {
    let own = scratch.join(format!("hs_err_pid{pid}.log"));
    if own.is_file() || !of_any {
        return own.is_file().then_some(own);
    }
    let files = scratch.read_dir().ok()?.flatten();
    files.filter(|file| file.file_name().as_encoded_bytes().starts_with(b"hs_err_pid")).map(|file| file.path()).max()
}

/// The cause and the frame from the file's heading, without what changes between runs: addresses, ids and sizes.
pub fn signature(crash_file: &str) -> String {
    static INCIDENTAL: LazyLock<Regex> = LazyLock::new(|| {
        let parts = [
            r"\(0x\w+\) at pc=.*",
            r",? pid=.*",
            r"\(\d+ bytes\) @.*",
            r"^J \d+%?",
            r"\+0x\w+$",
            r"\b0x[[:xdigit:]]{8,}\b",
            r"\b\d+ bytes",
        ];
        Regex::new(&parts.join("|")).expect("a valid pattern")
    });
    let heading = crash_file.lines().map_while(|line| line.strip_prefix('#')).map(str::trim);
    let lines: Vec<&str> = heading.filter(|line| !line.is_empty()).collect();
    let is_cause = |line: &&str| !line.starts_with("JRE version") && !line.ends_with(':');
    let causes = lines.iter().copied().skip_while(|line| line.ends_with(':')).take_while(is_cause).take(2);
    let frame = lines.iter().copied().skip_while(|&line| line != "Problematic frame:").nth(1);
    let scrub = |line: &str| INCIDENTAL.replace_all(line, "").split_whitespace().collect::<Vec<_>>().join(" ");
    let cause = causes.map(scrub).collect::<Vec<_>>().join(": ");
    match frame {
        Some(frame) => format!("{cause} in {}", scrub(frame)),
        None if cause.is_empty() => "a crash file with no heading".to_owned(),
        None => cause,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_out_what_differs_between_runs() {
        let table = [
            (
                "SIGSEGV (0xb) at pc=0x00007f2d, pid=81, tid=82",
                "J 431% c2 Loop.spin(I)V (20 bytes) @ 0x00007f2d00 [0x00007f2c00+0x0000000000000100]",
                "SIGSEGV in c2 Loop.spin(I)V",
            ),
            (
                "Internal Error (heap.cpp:12), pid=81, tid=82\n#  fatal error: bad oop 0x00000007ffe00010",
                "V  [libjvm.so+0x5a1c]  Heap::verify()+0x3c",
                "Internal Error (heap.cpp:12): fatal error: bad oop in V [libjvm.so+0x5a1c] Heap::verify()",
            ),
        ];
        for (cause, frame, expected) in table {
            let file = format!(
                "#\n# It died:\n#\n#  {cause}\n#\n# JRE version: 17\n# Problematic frame:\n# {frame}\n#\n\nmore"
            );
            assert_eq!(signature(&file), expected);
        }
    }
}
