//! Checksums, and the rounds of digests.

use std::slice::from_raw_parts;

pub unsafe extern "C" fn crc32(bytes: *const u8, count: u32, sum: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(sum);
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    hasher.update(unsafe { from_raw_parts(bytes, count as usize) });
    hasher.finalize()
}

/// `CRC32C` keeps the complement of its checksum.
pub unsafe extern "C" fn crc32c(bytes: *const u8, count: u32, complement: u32) -> u32 {
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    !crc32c::crc32c_append(!complement, unsafe { from_raw_parts(bytes, count as usize) })
}

pub extern "C" fn sha1(state: &mut [u32; 5], block: &[u8; 64]) {
    sha1::compress(state, &[(*block).into()]);
}

pub extern "C" fn sha256(state: &mut [u32; 8], block: &[u8; 64]) {
    sha2::compress256(state, &[(*block).into()]);
}

pub extern "C" fn sha512(state: &mut [u64; 8], block: &[u8; 128]) {
    sha2::compress512(state, &[(*block).into()]);
}

pub unsafe extern "C" fn adler32(bytes: *const u8, count: u32, sum: u32) -> u32 {
    let mut hasher = simd_adler32::Adler32::from_checksum(sum);
    // SAFETY: compiled code has checked each range against its array's length, and no object moves in a kernel.
    hasher.write(unsafe { from_raw_parts(bytes, count as usize) });
    hasher.finish()
}
