//! A test's processes: every descendant of the slot but its templates.

use std::cell::RefCell;
use std::time::Duration;

use nix::libc;
use nix::unistd::Pid;
use procfs::process::Stat;

use super::templates::Templates;
use super::tree;

pub struct Family<'a> {
    templates: &'a mut Templates,
    /// What the members that have been reaped used, with the children that they reaped.
    pub cpu: Duration,
    pub largest_resident: u64,
}

impl Family<'_> {
    pub fn new(templates: &mut Templates) -> Family<'_> {
        Family { templates, cpu: Duration::ZERO, largest_resident: 0 }
    }

    pub fn members(&self) -> Vec<Stat> {
        tree::descendants(|child| !self.templates.contains(child.pid))
    }

    /// A member that has ended and its wait status, without waiting.
    pub fn reap(&mut self) -> Option<(Pid, libc::c_int)> {
        loop {
            // SAFETY: `rusage` is a struct of integers, for which zero is a value.
            let (mut status, mut used) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
            // SAFETY: both pointers are to locals that outlive the call.
            let pid = match unsafe { libc::wait4(-1, &mut status, libc::WNOHANG, &mut used) } {
                ..=0 => return None,
                pid => Pid::from_raw(pid),
            };
            if !self.templates.note_exit(pid) {
                let time = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
                self.cpu += time(used.ru_utime) + time(used.ru_stime);
                self.largest_resident = self.largest_resident.max(used.ru_maxrss as u64 * 1024);
                return Some((pid, status));
            }
        }
    }

    fn reap_all(&mut self) {
        while self.reap().is_some() {}
    }

    /// Whether no member is left, as far as the kernel's list of our children tells. That is cheaper than a search.
    pub fn is_gone(&mut self) -> bool {
        self.reap_all();
        let is_template = |pid: &str| pid.parse().is_ok_and(|pid| self.templates.contains(pid));
        std::fs::read_to_string("/proc/thread-self/children").is_ok_and(|list| list.split_whitespace().all(is_template))
    }

    pub fn kill(&mut self) {
        let family = RefCell::new(self);
        tree::kill_all(|child| !family.borrow().templates.contains(child.pid), |_| family.borrow_mut().reap_all());
    }
}
