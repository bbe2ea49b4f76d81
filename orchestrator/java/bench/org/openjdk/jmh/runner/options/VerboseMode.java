package org.openjdk.jmh.runner.options;

/** Only for sources that name it: see {@link org.openjdk.jmh.runner.Runner}. */
public enum VerboseMode {
    SILENT,
    NORMAL,
    EXTRA,
}
