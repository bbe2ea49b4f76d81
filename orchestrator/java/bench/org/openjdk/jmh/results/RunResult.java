package org.openjdk.jmh.results;

import java.util.Map;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Only for sources that name it: see {@link org.openjdk.jmh.runner.Runner}. */
@SuppressWarnings("rawtypes") // Callers are written against JMH's raw types.
public interface RunResult {
    BenchmarkParams getParams();

    Result getPrimaryResult();

    Map<String, Result> getSecondaryResults();
}
