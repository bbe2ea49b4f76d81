package org.openjdk.jmh.annotations;

/** Who shares an instance of a {@link State}. */
public enum Scope {
    /** All threads. */
    Benchmark,
    /** The threads of one {@link Group}. */
    Group,
    /** Nobody. */
    Thread,
}
