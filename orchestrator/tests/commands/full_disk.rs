//! Runs on a small file system of their own, which takes root or a user namespace.

use crate::sandbox::{Ran, STRESSCTL, Sandbox};

/// Runs `c.yaml` on a disk of 8 MiB, and copies the run to `out`.
fn run_on_small_disk(sandbox: &Sandbox) -> Ran {
    let script = r#"mkdir disk && mount -t tmpfs -o size=8m,nr_inodes=2000 small disk || exit 99
        "$0" run c.yaml --vm hotspot --out disk/out -j2; status=$?
        cp -r disk/out . && exit $status"#;
    sandbox.program("unshare").args(["-rm", "sh", "-c", script, STRESSCTL]).output().unwrap().into()
}

#[test]
fn a_test_that_fills_the_disk_fails_alone() {
    let sandbox = Sandbox::new();
    let fills = r#"cat /dev/zero >big 2>&-; touch "$BOX/full"; until [ -e "$BOX/hit" ]; do sleep 0.02; done; false"#;
    let victim = r#"until [ -e "$BOX/full" ]; do sleep 0.02; done; said=$(head -c 99999 /dev/zero 2>&1 >f)
        status=$?; touch "$BOX/hit"; echo "$said" >&2; exit $status"#;
    let inodes = "n=0; while : >$((n += 1)); do :; done";
    sandbox.shell_catalog(&[("bytes", fills), ("victim", victim), ("inodes", inodes), ("later", "echo fine")]);
    run_on_small_disk(&sandbox).exits(1).says("filled the disk with");
    let results = sandbox.results("out");
    assert_eq!(results.statuses(), "bytes:failed victim:passed inodes:failed later:passed");
    assert_eq!(["bytes", "inodes"].map(|id| &results.test(id)["signature"]), ["filled the disk"; 2]);
}

#[test]
fn a_disk_that_something_else_has_filled_ends_the_run() {
    let sandbox = Sandbox::new();
    sandbox.shell_catalog(&[("innocent", r#"cat /dev/zero >"$BOX/disk/elsewhere"; echo text >file"#)]);
    run_on_small_disk(&sandbox).exits(3).says("No space left on device");
}
