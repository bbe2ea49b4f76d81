//! The polynomial hash of strings and arrays: each element is added to 31 times the hash of those before it.

use crate::arch::instructions::with_wide_vectors;

/// Sums of every so many elements do not wait for each other, so they become vector code.
const LANES: usize = 16;
const BASE: i32 = 31;
const STRIDE: i32 = BASE.wrapping_pow(LANES as u32);
/// What each lane counts for in the end.
const WEIGHTS: [i32; LANES] = {
    let (mut weights, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        weights[lane] = BASE.wrapping_pow((LANES - 1 - lane) as u32);
        lane += 1;
    }
    weights
};

pub unsafe extern "C" fn hash<T: Copy + Into<i32>>(elements: *const T, count: u32, initial: i32) -> i32 {
    // SAFETY: compiled code has checked the range against the array's length.
    let (chunks, rest) = unsafe { std::slice::from_raw_parts(elements, count as usize) }.as_chunks::<LANES>();
    let hash = if chunks.is_empty() {
        initial
    } else {
        with_wide_vectors(
            #[inline(always)]
            || hash_chunks(chunks, initial),
        )
    };
    rest.iter().map(|&element| element.into()).fold(hash, append)
}

#[inline(always)]
fn hash_chunks<T: Copy + Into<i32>>(chunks: &[[T; LANES]], initial: i32) -> i32 {
    let mut lanes = [0_i32; LANES];
    lanes[LANES - 1] = initial;
    for chunk in chunks {
        lanes = std::array::from_fn(|lane| lanes[lane].wrapping_mul(STRIDE).wrapping_add(chunk[lane].into()));
    }
    lanes.into_iter().zip(WEIGHTS).fold(0, |sum, (lane, weight)| sum.wrapping_add(lane.wrapping_mul(weight)))
}

fn append(hash: i32, element: i32) -> i32 {
    hash.wrapping_mul(BASE).wrapping_add(element)
}

#[cfg(test)]
mod tests {
    #[test]
    fn lanes_give_the_hash_of_one_element_after_another() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..70 {
            let (elements, initial) = ((0..count).map(|_| random.i16(..)).collect::<Vec<_>>(), random.i32(..));
            let expected = elements.iter().map(|&element| element.into()).fold(initial, super::append);
            // SAFETY: the vector has that many elements.
            assert_eq!(unsafe { super::hash(elements.as_ptr(), count, initial) }, expected, "of {count}");
        }
    }
}
