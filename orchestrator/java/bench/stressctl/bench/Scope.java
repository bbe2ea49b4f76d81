package stressctl.bench;

/** Who shares a {@link State}. */
public enum Scope {
    /** All threads. */
    Benchmark,
    /** Nobody: each thread makes, sets up and tears down its own. */
    Thread,
}
