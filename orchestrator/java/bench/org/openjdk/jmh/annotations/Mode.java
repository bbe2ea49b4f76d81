package org.openjdk.jmh.annotations;

/** What a score says. */
public enum Mode {
    Throughput("thrpt"),
    AverageTime("avgt"),
    /** The distribution of the times of single calls. */
    SampleTime("sample"),
    /** The time of one batch of calls. */
    SingleShotTime("ss"),
    /** Stands for the four others. */
    All("all");

    private final String shortLabel;

    Mode(String shortLabel) {
        this.shortLabel = shortLabel;
    }

    public String shortLabel() {
        return shortLabel;
    }
}
