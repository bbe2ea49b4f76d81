package org.openjdk.jmh.results.format;

/** Only for sources that name it: see {@link org.openjdk.jmh.runner.Runner}. */
public enum ResultFormatType {
    TEXT,
    CSV,
    SCSV,
    JSON,
    LATEX,
}
