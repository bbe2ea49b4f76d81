//! An interval that an int or a long lies in.

use vm_classfile::{BasicType, Kind};

/// The least and the greatest value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range(pub i64, pub i64);

impl Range {
    pub fn of(basic_type: BasicType) -> Range {
        match basic_type {
            BasicType::Boolean => Range(0, 1),
            BasicType::Byte => Range(i8::MIN.into(), i8::MAX.into()),
            BasicType::Char => Range(0, u16::MAX.into()),
            BasicType::Short => Range(i16::MIN.into(), i16::MAX.into()),
            BasicType::Int => Range(i32::MIN.into(), i32::MAX.into()),
            _ => Range(i64::MIN, i64::MAX),
        }
    }

    pub fn whole(kind: Kind) -> Range {
        Range::of(if kind == Kind::Int { BasicType::Int } else { BasicType::Long })
    }

    pub fn is_within(self, outer: Range) -> bool {
        self.0 >= outer.0 && self.1 <= outer.1
    }

    pub fn union(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }
}
