//! Tells the kernel of a child's command line and environment, which `exec` would have done.

/// Where the executable lies, which the kernel wants repeated when it is told of a new command line.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Segments {
    code: [usize; 2],
    data: [usize; 2],
    heap: [usize; 2],
    stack: usize,
}

/// The kernel's `prctl_mm_map`.
#[repr(C)]
struct MemoryMap {
    segments: Segments,
    arguments: [usize; 2],
    environment: [usize; 2],
    auxiliary_vector: usize,
    auxiliary_size: u32,
    executable: i32,
}

impl Segments {
    pub fn read() -> Option<Segments> {
        let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
        let after_name: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        // Numbered as in proc(5).
        let field = |number: usize| after_name.get(number - 3)?.parse().ok();
        let (code, data) = ([field(26)?, field(27)?], [field(45)?, field(46)?]);
        Some(Segments { code, data, heap: [field(47)?, 0], stack: field(28)? })
    }

    /// Sets what `ps`, `/proc` and `ProcessHandle.info` show. A kernel without checkpoint and restore refuses, and
    /// goes on showing the template's.
    pub fn publish(mut self, arguments: &'static [u8], environment: &'static [u8]) {
        let bounds = |bytes: &[u8]| [bytes.as_ptr_range().start.addr(), bytes.as_ptr_range().end.addr()];
        // SAFETY: an increment of zero only reads the break.
        self.heap[1] = unsafe { libc::sbrk(0) }.addr();
        let map = MemoryMap {
            segments: self,
            arguments: bounds(arguments),
            environment: bounds(environment),
            auxiliary_vector: 0,
            auxiliary_size: 0,
            executable: -1,
        };
        // SAFETY: the segments are the ones that the process has, and the two texts are never freed.
        unsafe { libc::prctl(libc::PR_SET_MM, libc::PR_SET_MM_MAP as usize, &map, size_of::<MemoryMap>(), 0_usize) };
    }
}
