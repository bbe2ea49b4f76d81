//! One flag: its declaration and its current value, seen with its Rust type or without.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The type that HotSpot declares, which WhiteBox's accessors tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Bool,
    Int,
    Uint,
    Intx,
    Uintx,
    Uint64,
    Size,
    Double,
    Text,
    /// Each use on the command line adds a line.
    Lines,
}

impl Type {
    pub fn hotspot_name(self) -> &'static str {
        ["bool", "int", "uint", "intx", "uintx", "uint64_t", "size_t", "double", "ccstr", "ccstrlist"][self as usize]
    }

    const fn range(self) -> RangeInclusive<i64> {
        match self {
            Type::Int => i32::MIN as i64..=i32::MAX as i64,
            Type::Uint => 0..=u32::MAX as i64,
            Type::Intx => i64::MIN..=i64::MAX,
            _ => 0..=i64::MAX,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Product,
    /// A running program may set it, through `HotSpotDiagnosticMXBean`.
    Manageable,
    Diagnostic,
    Experimental,
}

impl Category {
    pub fn name(self) -> &'static str {
        ["product", "manageable", "diagnostic", "experimental"][self as usize]
    }
}

/// Who set a flag last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Default,
    CommandLine,
    Environment,
    ConfigFile,
    Management,
    /// The VM chose the value.
    Ergonomic,
    /// WhiteBox set it.
    Internal,
    /// `jcmd` or `jinfo` set it.
    Attach,
}

impl Origin {
    const ALL: [Origin; 8] = {
        use Origin::*;
        [Default, CommandLine, Environment, ConfigFile, Management, Ergonomic, Internal, Attach]
    };

    pub fn name(self) -> &'static str {
        ["default", "command line", "environment", "config file", "management", "ergonomic", "internal", "attach"]
            [self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    /// Unsigned values stop at `i64::MAX`.
    Integer(i64),
    Double(f64),
    Text(String),
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Bool(value) => value.fmt(formatter),
            Value::Integer(value) => value.fmt(formatter),
            Value::Double(value) => formatter.pad(&format!("{value:.6}")),
            Value::Text(value) => value.fmt(formatter),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SetError {
    #[error("{name} is of type {}", declared.hotspot_name())]
    WrongType { name: &'static str, declared: Type },
    #[error("{} {name}={value} is outside the allowed range [ {} ... {} ]", declared.hotspot_name(), range.start(), range.end())]
    OutOfRange { name: &'static str, declared: Type, value: String, range: RangeInclusive<i64> },
}

/// A flag of any type.
#[derive(Debug)]
pub struct AnyFlag {
    pub name: &'static str,
    pub declared: Type,
    pub category: Category,
    /// Empty for a flag without effect.
    help: &'static str,
    range: RangeInclusive<i64>,
    default_bits: u64,
    default_text: &'static str,
    bits: AtomicU64,
    text: Mutex<Option<String>>,
    origin: AtomicU8,
}

impl AnyFlag {
    /// A text flag's default is `text`; any other's is `bits`.
    pub(super) const fn new(name: &'static str, (declared, bits, text): (Type, u64, &'static str)) -> AnyFlag {
        AnyFlag {
            name,
            declared,
            category: Category::Product,
            help: "",
            range: declared.range(),
            default_bits: bits,
            default_text: text,
            bits: AtomicU64::new(bits),
            text: Mutex::new(None),
            origin: AtomicU8::new(Origin::Default as u8),
        }
    }

    pub(super) const fn in_category(mut self, category: Category) -> AnyFlag {
        self.category = category;
        self
    }

    pub(super) const fn within(mut self, range: RangeInclusive<i64>) -> AnyFlag {
        self.range = range;
        self
    }

    pub fn help(&self) -> &'static str {
        self.help.trim()
    }

    /// If not, the flag is accepted and can be read back, and changes nothing.
    pub fn is_implemented(&self) -> bool {
        !self.help.is_empty()
    }

    pub fn is_manageable(&self) -> bool {
        self.category == Category::Manageable
    }

    pub fn origin(&self) -> Origin {
        Origin::ALL[usize::from(self.origin.load(Relaxed))]
    }

    pub fn get(&self) -> Value {
        self.decode(self.bits.load(Relaxed), self.text().as_deref())
    }

    /// Its present value as the command line would give it.
    pub fn as_option(&self) -> String {
        match self.get() {
            Value::Bool(is_on) => format!("-XX:{}{}", if is_on { '+' } else { '-' }, self.name),
            value => format!("-XX:{}={}", self.name, value.to_string().replace('\n', &format!(" -XX:{}=", self.name))),
        }
    }

    pub fn default(&self) -> Value {
        self.decode(self.default_bits, None)
    }

    /// Checks the value's type and range.
    pub fn set(&self, value: Value, origin: Origin) -> Result<(), SetError> {
        let AnyFlag { name, declared, ref range, .. } = *self;
        let is_in_range = match (&value, self.default()) {
            (Value::Integer(value), Value::Integer(_)) => range.contains(value),
            (Value::Double(value), Value::Double(_)) => (*range.start() as f64..=*range.end() as f64).contains(value),
            (Value::Bool(_), Value::Bool(_)) | (Value::Text(_), Value::Text(_)) => true,
            _ => return Err(SetError::WrongType { name, declared }),
        };
        if !is_in_range {
            return Err(SetError::OutOfRange { name, declared, value: value.to_string(), range: range.clone() });
        }
        self.store(value, origin);
        Ok(())
    }

    pub(crate) fn reset(&self) {
        self.store(self.default(), Origin::Default);
    }

    fn store(&self, value: Value, origin: Origin) {
        match value {
            Value::Bool(value) => self.bits.store(value.into(), Relaxed),
            Value::Integer(value) => self.bits.store(value as u64, Relaxed),
            Value::Double(value) => self.bits.store(value.to_bits(), Relaxed),
            Value::Text(value) => *self.text() = Some(value),
        }
        self.origin.store(origin as u8, Relaxed);
    }

    fn decode(&self, bits: u64, text: Option<&str>) -> Value {
        match self.declared {
            Type::Bool => Value::Bool(bits != 0),
            Type::Double => Value::Double(f64::from_bits(bits)),
            Type::Text | Type::Lines => Value::Text(text.unwrap_or(self.default_text).into()),
            _ => Value::Integer(bits as i64),
        }
    }

    fn text(&self) -> MutexGuard<'_, Option<String>> {
        self.text.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An implemented flag. Reading one that is not text is a single load.
#[derive(Debug)]
pub struct Flag<T>(AnyFlag, PhantomData<fn() -> T>);

impl<T> Flag<T> {
    pub(super) const fn new(mut flag: AnyFlag, help: &'static str) -> Self {
        flag.help = help;
        Flag(flag, PhantomData)
    }

    pub const fn erased(&self) -> &AnyFlag {
        &self.0
    }

    /// Whether nobody has set it, to whatever value.
    pub fn is_default(&self) -> bool {
        self.0.origin() == Origin::Default
    }
}

macro_rules! accessors {
    ($($type:ty, $variant:ident, |$flag:ident| $read:expr;)*) => {$(
        impl Flag<$type> {
            #[inline]
            pub fn get(&self) -> $type {
                let $flag = &self.0;
                $read
            }

            /// Records a choice of the VM's own, unchecked.
            pub fn set(&self, value: $type) {
                self.set_from(value, Origin::Ergonomic);
            }

            pub fn set_from(&self, value: $type, origin: Origin) {
                self.0.store(Value::$variant(value), origin);
            }
        }
    )*};
}

accessors! {
    bool, Bool, |flag| flag.bits.load(Relaxed) != 0;
    i64, Integer, |flag| flag.bits.load(Relaxed) as i64;
    f64, Double, |flag| f64::from_bits(flag.bits.load(Relaxed));
    String, Text, |flag| flag.get().to_string();
}
