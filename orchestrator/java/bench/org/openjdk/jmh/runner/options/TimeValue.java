package org.openjdk.jmh.runner.options;

import java.util.concurrent.TimeUnit;

/** A length of time. */
public final class TimeValue {
    public static final TimeValue NONE = seconds(0);

    private final long time;
    private final TimeUnit timeUnit;

    public TimeValue(long time, TimeUnit timeUnit) {
        this.time = time;
        this.timeUnit = timeUnit;
    }

    public long getTime() {
        return time;
    }

    public TimeUnit getTimeUnit() {
        return timeUnit;
    }

    public static TimeValue nanoseconds(long time) {
        return new TimeValue(time, TimeUnit.NANOSECONDS);
    }

    public static TimeValue microseconds(long time) {
        return new TimeValue(time, TimeUnit.MICROSECONDS);
    }

    public static TimeValue milliseconds(long time) {
        return new TimeValue(time, TimeUnit.MILLISECONDS);
    }

    public static TimeValue seconds(long time) {
        return new TimeValue(time, TimeUnit.SECONDS);
    }

    public static TimeValue minutes(long time) {
        return new TimeValue(time, TimeUnit.MINUTES);
    }

    public static TimeValue hours(long time) {
        return new TimeValue(time, TimeUnit.HOURS);
    }

    public static TimeValue days(long time) {
        return new TimeValue(time, TimeUnit.DAYS);
    }

    public long convertTo(TimeUnit unit) {
        return unit.convert(time, timeUnit);
    }

    @Override
    public String toString() {
        return time + " " + timeUnit;
    }
}
