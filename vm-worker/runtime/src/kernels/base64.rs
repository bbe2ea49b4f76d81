//! Base64's whole groups. Both arrays may be one, and another thread may change them, so each piece is copied first.

use base64_simd::{AsOut, Base64};

/// How many groups of three bytes, or four characters, a piece has.
const PIECE_GROUPS: usize = 128;

fn alphabet(is_url: u32) -> &'static Base64 {
    if is_url == 0 { &base64_simd::STANDARD_NO_PAD } else { &base64_simd::URL_SAFE_NO_PAD }
}

pub unsafe extern "C" fn encode(bytes: *const u8, text: *mut u8, count: u32, is_url: u32) {
    let (all_groups, mut copy) = (count as usize / 3, [0; PIECE_GROUPS * 3]);
    for first in (0..all_groups).step_by(PIECE_GROUPS) {
        let groups = PIECE_GROUPS.min(all_groups - first);
        // SAFETY: compiled code has checked that both ranges hold all the groups.
        let encoded = unsafe {
            bytes.add(first * 3).copy_to_nonoverlapping(copy.as_mut_ptr(), groups * 3);
            std::slice::from_raw_parts_mut(text.add(first * 4), groups * 4)
        };
        let _ = alphabet(is_url).encode(&copy[..groups * 3], encoded.as_out());
    }
}

/// Stops before the first group that has any other character than the alphabet's, or that `room` does not hold.
pub unsafe extern "C" fn decode(text: *const u8, bytes: *mut u8, count: u32, room: u32, is_url: u32) -> u32 {
    let all_groups = (count as usize / 4).min(room as usize / 3);
    let (mut copy, mut decoded) = ([0; PIECE_GROUPS * 4], [0; PIECE_GROUPS * 3]);
    let mut done = 0;
    while done < all_groups {
        let groups = PIECE_GROUPS.min(all_groups - done);
        let piece = &mut copy[..groups * 4];
        // SAFETY: the text has all the groups.
        unsafe { text.add(done * 4).copy_to_nonoverlapping(piece.as_mut_ptr(), piece.len()) };
        let mut valid = groups;
        if alphabet(is_url).decode(piece, decoded[..].as_out()).is_err() {
            let symbols = if is_url == 0 { b"+/" } else { b"-_" };
            valid = piece.iter().take_while(|it| it.is_ascii_alphanumeric() || symbols.contains(it)).count() / 4;
            alphabet(is_url).decode(&piece[..valid * 4], decoded[..].as_out()).expect("these groups are valid");
        }
        // SAFETY: there is room for all the groups.
        unsafe { bytes.add(done * 3).copy_from_nonoverlapping(decoded.as_ptr(), valid * 3) };
        done += valid;
        if valid < groups {
            break;
        }
    }
    done as u32 * 3
}
