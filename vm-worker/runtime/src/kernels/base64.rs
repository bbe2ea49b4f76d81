//! Base64's whole groups.

use std::mem::MaybeUninit;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use base64_simd::{AsOut, Base64};

/// How many groups of four characters are decoded at a time.
const PIECE_GROUPS: usize = 256;

fn alphabet(is_url: u32) -> &'static Base64 {
    if is_url == 0 { &base64_simd::STANDARD_NO_PAD } else { &base64_simd::URL_SAFE_NO_PAD }
}

pub unsafe extern "C" fn encode(bytes: *const u8, text: *mut u8, count: u32, is_url: u32) {
    let groups = count as usize / 3;
    // SAFETY: compiled code has checked that both ranges hold all the groups, and that they are in different arrays.
    let (bytes, text) = unsafe { (from_raw_parts(bytes, groups * 3), from_raw_parts_mut(text, groups * 4)) };
    let _ = alphabet(is_url).encode(bytes, text.as_out());
}

/// Stops before the first group that has any other character than the alphabet's, or that `room` does not hold.
pub unsafe extern "C" fn decode(text: *const u8, bytes: *mut u8, count: u32, room: u32, is_url: u32) -> u32 {
    // SAFETY: compiled code has checked both ranges, and that they are in different arrays.
    let (text, bytes) = unsafe { (from_raw_parts(text, count as usize), from_raw_parts_mut(bytes, room as usize)) };
    let symbols = if is_url == 0 { b"+/" } else { b"-_" };
    let is_valid = |char: &u8| char.is_ascii_alphanumeric() || symbols.contains(char);
    let mut groups = (text.len() / 4).min(bytes.len() / 3);
    // Most texts end in padding, which would fail their whole last piece.
    if groups > 0 && !is_valid(&text[4 * groups - 1]) {
        groups -= 1;
    }
    // A piece that fails leaves garbage, which must not reach the array.
    let mut buffer = [MaybeUninit::uninit(); PIECE_GROUPS * 3];
    let mut done = 0;
    let mut decode_piece = |piece: &[u8]| match alphabet(is_url).decode(piece, buffer[..].as_out()) {
        Ok(decoded) => {
            bytes[done..done + decoded.len()].copy_from_slice(decoded);
            done += decoded.len();
            true
        }
        Err(_) => false,
    };
    if let Some(failed) = text[..4 * groups].chunks(PIECE_GROUPS * 4).find(|piece| !decode_piece(piece)) {
        decode_piece(&failed[..failed.iter().take_while(|char| is_valid(char)).count() / 4 * 4]);
    }
    done as u32
}
