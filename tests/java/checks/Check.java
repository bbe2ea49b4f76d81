package checks;

import java.util.Arrays;
import java.util.Objects;

/** Assertions that hold whether or not {@code -ea} is given. */
public final class Check {
    @FunctionalInterface
    public interface Action {
        void run() throws Throwable;
    }

    private Check() {}

    public static void that(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError("expected that " + claim);
        }
    }

    public static void equal(long expected, long actual, Object subject) {
        if (expected != actual) {
            throw mismatch(expected, actual, subject);
        }
    }

    /** Compares with {@code equals}, and arrays by their elements. */
    public static void alike(Object expected, Object actual, Object subject) {
        if (!Objects.deepEquals(expected, actual)) {
            throw mismatch(expected, actual, subject);
        }
    }

    public static void same(Object expected, Object actual, Object subject) {
        if (expected != actual) {
            throw mismatch(expected, actual, subject + " (by identity)");
        }
    }

    /** Returns what the action throws, which must be of exactly this class. */
    public static <T extends Throwable> T fails(Class<T> expected, Object subject, Action action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            if (thrown.getClass() == expected) {
                return expected.cast(thrown);
            }
            throw new AssertionError(subject + ": expected " + expected.getName() + " but got " + thrown, thrown);
        }
        throw new AssertionError(subject + ": expected " + expected.getName() + " but nothing was thrown");
    }

    private static AssertionError mismatch(Object expected, Object actual, Object subject) {
        return new AssertionError(subject + ": expected " + show(expected) + " but got " + show(actual));
    }

    private static String show(Object value) {
        String wrapped = Arrays.deepToString(new Object[] {value});
        return wrapped.substring(1, wrapped.length() - 1);
    }
}
