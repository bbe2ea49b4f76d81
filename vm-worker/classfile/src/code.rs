//! A method's Code attribute (JVMS 4.7.3), with the tables that hang from it.

/// A bytecode index: the offset of an instruction in its method.
pub type Bci = u16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: Box<[u8]>,
    /// In the order in which they are tried.
    pub handlers: Box<[Handler]>,
    /// In the file's order, which need not be sorted.
    pub lines: Box<[LineNumber]>,
    pub local_variables: Box<[LocalVariable]>,
    /// The body of the StackMapTable attribute.
    pub stack_map: Option<Box<[u8]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handler {
    pub start: Bci,
    /// Exclusive.
    pub end: Bci,
    pub handler: Bci,
    /// A Class constant, or 0 to catch everything.
    pub catch_type: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineNumber {
    pub start: Bci,
    pub line: u16,
}

/// `name` and `descriptor` are indices of Utf8 constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    pub start: Bci,
    pub length: u16,
    pub name: u16,
    pub descriptor: u16,
    /// Likewise, or 0.
    pub generic_signature: u16,
    pub slot: u16,
}

impl Code {
    /// As in HotSpot, the first entry that starts at `bci` wins, or else the last of the nearest ones before it.
    pub fn line_at(&self, bci: Bci) -> Option<u16> {
        let exact = self.lines.iter().find(|entry| entry.start == bci);
        let nearest = || self.lines.iter().filter(|entry| entry.start < bci).max_by_key(|entry| entry.start);
        exact.or_else(nearest).map(|entry| entry.line)
    }
}

impl Handler {
    pub fn covers(&self, bci: Bci) -> bool {
        (self.start..self.end).contains(&bci)
    }

    /// Whether an analysis that walks forward has anything new for this handler at `bci`.
    pub(crate) fn needs_locals(&self, bci: Bci, locals_changed: bool) -> bool {
        self.start == bci || (locals_changed && self.covers(bci))
    }
}
