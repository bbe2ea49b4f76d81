//! Converts between the runner's types and the journal's records, which [`stressctl_journal`] declares.
//!
//! A conversion names every field on both sides, so a type cannot change until someone has decided what that means for
//! the stored form. Where the two shapes part, implement [`Stored`] by hand, and leave the record as it is.

mod pairs;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Ending, LaunchMode, MethodResult, Outcomes, Recording, Scores, Span, Status, Turn};

pub trait Stored {
    type Record;

    fn to_record(&self) -> Self::Record;
    fn from_record(record: Self::Record) -> Self;
}

/// Pairs a type with the record that has the same fields or variants.
macro_rules! stored {
    (struct $own:ty as $record:ty { $($field:ident),* $(,)? }) => {
        impl Stored for $own {
            type Record = $record;

            fn to_record(&self) -> $record {
                let Self { $($field),* } = self;
                Self::Record { $($field: $field.to_record()),* }
            }

            fn from_record(record: $record) -> Self {
                let Self::Record { $($field),* } = record;
                Self { $($field: Stored::from_record($field)),* }
            }
        }
    };
    (enum $own:ty as $record:ty { $($variant:ident $(($value:ident))? $({ $($field:ident),* })?),* $(,)? }) => {
        impl Stored for $own {
            type Record = $record;

            fn to_record(&self) -> $record {
                type Record = $record;
                match self {
                    $(Self::$variant $(($value))? $({ $($field),* })? => {
                        Record::$variant $(($value.to_record()))? $({ $($field: $field.to_record()),* })?
                    })*
                }
            }

            fn from_record(record: $record) -> Self {
                type Record = $record;
                match record {
                    $(Record::$variant $(($value))? $({ $($field),* })? => {
                        Self::$variant $((Stored::from_record($value)))? $({ $($field: Stored::from_record($field)),* })?
                    })*
                }
            }
        }
    };
}

/// Gives types their records' JSON, wherever they are written: in the journal, in `results.json`, or to another process.
macro_rules! serialized_as_records {
    ($($own:ty),* $(,)?) => {$(
        impl serde::Serialize for $own {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.to_record().serialize(serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $own {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                serde::Deserialize::deserialize(deserializer).map(Self::from_record)
            }
        }
    )*};
}

macro_rules! stored_as_they_are {
    ($($plain:ty),*) => {$(
        impl Stored for $plain {
            type Record = Self;

            fn to_record(&self) -> Self {
                self.clone()
            }

            fn from_record(record: Self) -> Self {
                record
            }
        }
    )*};
}

use {serialized_as_records, stored};

stored_as_they_are!(bool, i32, i64, u16, u32, u64, usize, f64, String, PathBuf, IndexMap<String, String>, (String, Vec<String>));
stored_as_they_are!(Ending, LaunchMode, MethodResult, Outcomes, Recording, Scores, Span, Status, Turn);

impl<T: Stored> Stored for Option<T> {
    type Record = Option<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.as_ref().map(T::to_record)
    }

    fn from_record(record: Self::Record) -> Self {
        record.map(T::from_record)
    }
}

impl<T: Stored> Stored for Vec<T> {
    type Record = Vec<T::Record>;

    fn to_record(&self) -> Self::Record {
        self.iter().map(T::to_record).collect()
    }

    fn from_record(record: Self::Record) -> Self {
        record.into_iter().map(T::from_record).collect()
    }
}

impl<T: Stored> Stored for Box<T> {
    type Record = Box<T::Record>;

    fn to_record(&self) -> Self::Record {
        Box::new(T::to_record(self))
    }

    fn from_record(record: Self::Record) -> Self {
        Box::new(T::from_record(*record))
    }
}

impl<T: Stored> Stored for Arc<T> {
    type Record = Box<T::Record>;

    fn to_record(&self) -> Self::Record {
        Box::new(T::to_record(self))
    }

    fn from_record(record: Self::Record) -> Self {
        Arc::new(T::from_record(*record))
    }
}
