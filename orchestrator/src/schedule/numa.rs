//! Sets of NUMA nodes, as the kernel's memory policies take them.

use std::collections::BTreeSet;

use nix::libc::{self, c_ulong};

/// The most that the kernel can be built for.
pub const MAX_NODES: usize = 1024;
const WORD_BITS: usize = c_ulong::BITS as usize;
pub type NodeMask = [c_ulong; MAX_NODES / WORD_BITS];

pub fn node_mask(nodes: &[usize]) -> NodeMask {
    let mut mask = NodeMask::default();
    nodes.iter().for_each(|node| mask[node / WORD_BITS] |= 1 << (node % WORD_BITS));
    mask
}

/// The nodes that our cpuset lets us bind memory to. None where a kernel or a container has no memory policies.
pub fn bindable_nodes() -> BTreeSet<usize> {
    const MPOL_F_MEMS_ALLOWED: c_ulong = 1 << 2;
    let mut mask = NodeMask::default();
    // SAFETY: the kernel writes at most `MAX_NODES` bits to `mask`, and no mode, for which we pass a null pointer.
    // A failure leaves the mask empty.
    unsafe {
        libc::syscall(libc::SYS_get_mempolicy, 0usize, mask.as_mut_ptr(), MAX_NODES, 0usize, MPOL_F_MEMS_ALLOWED)
    };
    (0..MAX_NODES).filter(|node| mask[node / WORD_BITS] >> (node % WORD_BITS) & 1 == 1).collect()
}
