//! Base64's whole groups.

use std::mem::MaybeUninit;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use base64_simd::{AsOut, Base64};

use crate::arch::base64::{self as wide, Tables};

/// How many groups of four characters the portable code decodes at a time.
const PIECE_GROUPS: usize = 256;

struct Alphabet {
    portable: Base64,
    wide: Tables,
}

static ALPHABETS: [Alphabet; 2] = [
    Alphabet {
        portable: base64_simd::STANDARD_NO_PAD,
        wide: Tables::new(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"),
    },
    Alphabet {
        portable: base64_simd::URL_SAFE_NO_PAD,
        wide: Tables::new(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"),
    },
];

pub unsafe extern "C" fn encode(bytes: *const u8, text: *mut u8, count: u32, is_url: u32) {
    let (groups, alphabet) = (count as usize / 3, &ALPHABETS[usize::from(is_url != 0)]);
    // SAFETY: compiled code has checked that both ranges hold all the groups, and that they are in different arrays.
    let (bytes, text) = unsafe { (from_raw_parts(bytes, groups * 3), from_raw_parts_mut(text, groups * 4)) };
    if wide::is_supported() {
        // SAFETY: the processor has the instructions.
        unsafe { wide::encode(&alphabet.wide, bytes, text) }
    } else {
        let _ = alphabet.portable.encode(bytes, text.as_out());
    }
}

/// Stops before the first group that has any other character than the alphabet's, or that `room` does not hold.
pub unsafe extern "C" fn decode(text: *const u8, bytes: *mut u8, count: u32, room: u32, is_url: u32) -> u32 {
    let (groups, alphabet) = ((count as usize / 4).min(room as usize / 3), &ALPHABETS[usize::from(is_url != 0)]);
    // SAFETY: compiled code has checked both ranges, and that they are in different arrays.
    let (text, bytes) = unsafe { (from_raw_parts(text, groups * 4), from_raw_parts_mut(bytes, groups * 3)) };
    if wide::is_supported() {
        // SAFETY: the processor has the instructions.
        unsafe { wide::decode(&alphabet.wide, text, bytes) as u32 }
    } else {
        decode_portably(&alphabet.portable, text, bytes) as u32
    }
}

fn decode_portably(alphabet: &Base64, mut text: &[u8], bytes: &mut [u8]) -> usize {
    let is_valid = |group: &[u8]| alphabet.check(group).is_ok();
    // Most texts end in padding, which would fail their whole last piece.
    if text.last() == Some(&b'=') {
        text = &text[..text.len() - 4];
    }
    // A piece that fails leaves garbage, which must not reach the array.
    let mut buffer = [MaybeUninit::uninit(); PIECE_GROUPS * 3];
    let mut done = 0;
    let mut decode_piece = |piece: &[u8]| match alphabet.decode(piece, buffer[..].as_out()) {
        Ok(decoded) => {
            bytes[done..done + decoded.len()].copy_from_slice(decoded);
            done += decoded.len();
            true
        }
        Err(_) => false,
    };
    if let Some(failed) = text.chunks(PIECE_GROUPS * 4).find(|piece| !decode_piece(piece)) {
        decode_piece(&failed[..4 * failed.chunks(4).take_while(|group| is_valid(group)).count()]);
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A machine runs only one of the two ways, so this is the other's only test there.
    #[test]
    fn both_ways_decode_up_to_the_first_foreign_character_and_write_nothing_more() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2_000 {
            let (groups, is_url) = (random.usize(1..600), random.u32(..2));
            let alphabet = &ALPHABETS[is_url as usize].portable;
            let bytes: Vec<u8> = (0..3 * groups).map(|_| random.u8(..)).collect();
            let mut text = vec![0; 4 * groups];
            // SAFETY: both vectors hold all the groups.
            unsafe { encode(bytes.as_ptr(), text.as_mut_ptr(), bytes.len() as u32, is_url) };
            assert_eq!(text, alphabet.encode(&bytes, vec![0; 4 * groups].as_out()));

            let spoiled = random.usize(..5 * groups);
            if let Some(character) = text.get_mut(spoiled) {
                *character = random.choice([0, b'\n', b'=', b'A' | 0x80, b"-+"[is_url as usize]]).unwrap();
            }
            let count = bytes.len().min(spoiled / 4 * 3);
            let expected = [&bytes[..count], &vec![7; bytes.len() - count]].concat();
            let [mut chosen, mut portable] = [(); 2].map(|()| vec![7; bytes.len()]);
            // SAFETY: the lengths are the vectors' own.
            let done =
                unsafe { decode(text.as_ptr(), chosen.as_mut_ptr(), text.len() as u32, bytes.len() as u32, is_url) };
            assert_eq!((done as usize, &chosen), (count, &expected));
            assert_eq!((decode_portably(alphabet, &text, &mut portable), &portable), (count, &expected));
        }
    }
}
