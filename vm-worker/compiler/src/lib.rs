//! Compiles Java bytecode through an SSA graph and Cranelift.
