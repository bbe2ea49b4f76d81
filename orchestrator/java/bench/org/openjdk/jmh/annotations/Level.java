package org.openjdk.jmh.annotations;

/** How often a {@link Setup} or {@link TearDown} method runs. */
public enum Level {
    /** Once in each fork. */
    Trial,
    Iteration,
    /** Around each call, which is then timed by itself. */
    Invocation,
}
