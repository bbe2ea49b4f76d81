package stressctl.bench;

/** How often a {@link Setup} or {@link TearDown} method runs. */
public enum Level {
    /** Once in each fork. */
    Trial,
    Iteration,
}
