package org.openjdk.jcstress.annotations;

public enum Mode {
    /** The actors run over many states, and their results are counted. */
    Continuous,
    /** One actor runs until a {@link Signal} stops it. The outcome is TERMINATED, STALE or ERROR. */
    Termination,
}
