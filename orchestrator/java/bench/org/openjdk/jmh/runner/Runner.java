package org.openjdk.jmh.runner;

import java.util.Collection;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.options.Options;

/**
 * Many benchmarks have a {@code main} that starts JMH's runner. This class, the options, the profilers and the results
 * are here so that those compile. stressctl never calls that {@code main}, and code that does is refused.
 */
public class Runner {
    public Runner(Options options) {}

    public Collection<RunResult> run() throws RunnerException {
        throw refusal();
    }

    public RunResult runSingle() throws RunnerException {
        throw refusal();
    }

    private static RunnerException refusal() {
        return new RunnerException("org.openjdk.jmh.runner.Runner is not supported; use `stressctl run FILE.java`");
    }
}
