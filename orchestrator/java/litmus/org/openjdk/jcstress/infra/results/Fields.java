package org.openjdk.jcstress.infra.results;

import java.util.Objects;

/** What the result classes share. The runner makes those that a test names from {@code Result.template}. */
abstract class Fields {
    static int hash(long value) {
        return Long.hashCode(value);
    }

    static int hash(double value) {
        return Double.hashCode(value);
    }

    static int hash(boolean value) {
        return value ? 1 : 0;
    }

    static int hash(Object value) {
        return Objects.hashCode(value);
    }

    static boolean same(long one, long other) {
        return one == other;
    }

    static boolean same(double one, double other) {
        return Double.compare(one, other) == 0;
    }

    static boolean same(boolean one, boolean other) {
        return one == other;
    }

    static boolean same(Object one, Object other) {
        return Objects.equals(one, other);
    }
}
