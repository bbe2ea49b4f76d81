//! Sorts a range of primitives.

/// Gives numbers an order that is total. The library has taken NaNs and negative zeros out of the range.
pub trait Sortable: Copy {
    type Key: Ord + Copy;

    fn to_key(self) -> Self::Key;
    fn from_key(key: Self::Key) -> Self;
}

macro_rules! sortable {
    ($($integer:ty, $unsigned:ty, $float:ty;)*) => {$(
        impl Sortable for $integer {
            type Key = $integer;

            fn to_key(self) -> $integer {
                self
            }

            fn from_key(key: $integer) -> $integer {
                key
            }
        }

        /// A negative number's other bits are inverted, which undoes itself.
        impl Sortable for $float {
            type Key = $integer;

            fn to_key(self) -> $integer {
                let bits = self.to_bits() as $integer;
                if bits < 0 { bits ^ <$integer>::MAX } else { bits }
            }

            fn from_key(key: $integer) -> $float {
                <$float>::from_bits(<$float>::from_bits(key as $unsigned).to_key() as $unsigned)
            }
        }
    )*};
}

sortable! {
    i32, u32, f32;
    i64, u64, f64;
}

/// It sorts a copy, since Rust's sort may panic if another thread changes the elements. The stable sort is the one that
/// makes use of runs, as the library's does.
pub unsafe extern "C" fn sort<T: Sortable>(elements: *mut T, count: u32) {
    // SAFETY: compiled code has checked the range against its array's length, and no object moves in a kernel.
    let elements = unsafe { std::slice::from_raw_parts_mut(elements, count as usize) };
    let mut keys: Vec<T::Key> = elements.iter().map(|element| element.to_key()).collect();
    keys.sort();
    for (element, key) in elements.iter_mut().zip(keys) {
        *element = T::from_key(key);
    }
}
