//! Sets of CPUs, as the kernel's affinity calls take them. The C library's `cpu_set_t` ends at 1,024.

use std::collections::BTreeSet;

use nix::errno::Errno;
use nix::libc::{self, c_ulong};
use nix::unistd::Pid;

/// Four times the most that the kernel can be built for today.
const MAX_CPUS: usize = 32 << 10;
const WORD_BITS: usize = c_ulong::BITS as usize;

pub struct CpuMask(Box<[c_ulong; MAX_CPUS / WORD_BITS]>);

impl CpuMask {
    pub fn of(cpus: &[usize]) -> nix::Result<CpuMask> {
        let mut words = Box::new([0; MAX_CPUS / WORD_BITS]);
        for cpu in cpus {
            *words.get_mut(cpu / WORD_BITS).ok_or(Errno::EINVAL)? |= 1 << (cpu % WORD_BITS);
        }
        Ok(CpuMask(words))
    }

    /// The CPUs that this process may run on.
    pub fn ours() -> nix::Result<CpuMask> {
        let CpuMask(mut words) = CpuMask::of(&[])?;
        // SAFETY: the call writes at most the size that it is given, which is that of `words`.
        Errno::result(unsafe { libc::sched_getaffinity(0, size_of_val(&*words), words.as_mut_ptr().cast()) })?;
        Ok(CpuMask(words))
    }

    pub fn cpus(&self) -> BTreeSet<usize> {
        (0..MAX_CPUS).filter(|cpu| self.0[cpu / WORD_BITS] >> (cpu % WORD_BITS) & 1 == 1).collect()
    }

    /// It only makes a system call, so it may run between fork and exec.
    pub fn bind(&self, pid: Pid) -> nix::Result<()> {
        // SAFETY: the call reads at most the size that it is given, which is that of the words.
        Errno::result(unsafe { libc::sched_setaffinity(pid.as_raw(), size_of_val(&*self.0), self.0.as_ptr().cast()) })?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_takes_a_mask_with_cpus_beyond_1024() {
        let first = *CpuMask::ours().unwrap().cpus().first().unwrap();
        let mask = CpuMask::of(&[first, 8191, 9000]).unwrap();
        assert_eq!(mask.cpus(), BTreeSet::from([first, 8191, 9000]));
        let bound = std::thread::spawn(move || mask.bind(Pid::from_raw(0)).and_then(|()| CpuMask::ours()));
        assert_eq!(bound.join().unwrap().unwrap().cpus(), BTreeSet::from([first]));
    }
}
