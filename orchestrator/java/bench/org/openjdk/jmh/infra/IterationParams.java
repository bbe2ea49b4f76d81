package org.openjdk.jmh.infra;

import org.openjdk.jmh.runner.IterationType;
import org.openjdk.jmh.runner.options.TimeValue;

/** The warm-up's iterations, or the measurement's. */
public final class IterationParams {
    private final IterationType type;
    private final int count;
    private final TimeValue time;
    private final int batchSize;

    public IterationParams(IterationType type, int count, TimeValue time, int batchSize) {
        this.type = type;
        this.count = count;
        this.time = time;
        this.batchSize = batchSize;
    }

    public IterationType getType() {
        return type;
    }

    public int getCount() {
        return count;
    }

    public TimeValue getTime() {
        return time;
    }

    public int getBatchSize() {
        return batchSize;
    }
}
