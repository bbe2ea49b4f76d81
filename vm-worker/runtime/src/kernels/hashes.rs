//! The polynomial hash of strings and arrays: each element is added to 31 times the hash of those before it.

/// Sums of every so many elements do not wait for each other, so they become vector code.
const LANES: usize = 16;
const BASE: i32 = 31;

pub unsafe extern "C" fn hash<T: Copy + Into<i32>>(elements: *const T, count: u32, initial: i32) -> i32 {
    // SAFETY: compiled code has checked the range against the array's length.
    let (chunks, rest) = unsafe { std::slice::from_raw_parts(elements, count as usize) }.as_chunks::<LANES>();
    let mut hash = initial;
    if !chunks.is_empty() {
        let stride = BASE.wrapping_pow(LANES as u32);
        let mut lanes = [0_i32; LANES];
        lanes[LANES - 1] = initial;
        for chunk in chunks {
            for (lane, &element) in lanes.iter_mut().zip(chunk) {
                *lane = lane.wrapping_mul(stride).wrapping_add(element.into());
            }
        }
        hash = lanes.into_iter().fold(0, append);
    }
    rest.iter().map(|&element| element.into()).fold(hash, append)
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
