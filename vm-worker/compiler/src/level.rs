//! The levels at which a method can run, and the two compilers that share them.

use std::fmt;
use std::ops::{Index, IndexMut};

/// HotSpot's tier numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Interpreted = 0,
    Plain = 1,
    Counted = 2,
    Profiled = 3,
    Optimized = 4,
}

/// Each has its own queue, threads and directives, as HotSpot's C1 and C2 do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompilerKind {
    Baseline,
    Optimizing,
}

#[derive(Clone, Copy, Default)]
pub struct PerCompiler<T> {
    pub baseline: T,
    pub optimizing: T,
}

impl Level {
    const ALL: [Level; 5] = [Level::Interpreted, Level::Plain, Level::Counted, Level::Profiled, Level::Optimized];

    pub fn from_number(number: i64) -> Option<Level> {
        Level::ALL.get(usize::try_from(number).ok()?).copied()
    }

    pub fn number(self) -> u8 {
        self as u8
    }

    pub fn compiler(self) -> CompilerKind {
        debug_assert!(self != Level::Interpreted, "no compiler makes interpreted code");
        if self == Level::Optimized { CompilerKind::Optimizing } else { CompilerKind::Baseline }
    }

    /// Whether its compiled code counts calls and back edges, in order to be replaced.
    pub fn has_counters(self) -> bool {
        matches!(self, Level::Counted | Level::Profiled)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.number().fmt(formatter)
    }
}

impl CompilerKind {
    pub const ALL: [CompilerKind; 2] = [CompilerKind::Baseline, CompilerKind::Optimizing];

    /// What HotSpot's tools call it.
    pub fn name(self) -> &'static str {
        match self {
            CompilerKind::Baseline => "C1",
            CompilerKind::Optimizing => "C2",
        }
    }
}

impl<T> Index<CompilerKind> for PerCompiler<T> {
    type Output = T;

    fn index(&self, compiler: CompilerKind) -> &T {
        match compiler {
            CompilerKind::Baseline => &self.baseline,
            CompilerKind::Optimizing => &self.optimizing,
        }
    }
}

impl<T> IndexMut<CompilerKind> for PerCompiler<T> {
    fn index_mut(&mut self, compiler: CompilerKind) -> &mut T {
        match compiler {
            CompilerKind::Baseline => &mut self.baseline,
            CompilerKind::Optimizing => &mut self.optimizing,
        }
    }
}
