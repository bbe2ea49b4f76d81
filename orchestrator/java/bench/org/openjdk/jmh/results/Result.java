package org.openjdk.jmh.results;

/** Only for sources that name it: see {@link org.openjdk.jmh.runner.Runner}. */
public interface Result<T extends Result<T>> {
    String getLabel();

    double getScore();

    double getScoreError();

    String getScoreUnit();
}
