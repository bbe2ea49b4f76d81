package stressctl.bench;

/**
 * Takes values so that a compiler must compute them. Each thread has its own.
 *
 * <p>Where the VM has the compile command {@code blackhole}, the runner applies it to {@code sink}, and a value costs
 * nothing. Elsewhere this class relies on the memory model alone.
 */
public class Blackhole {
    private static final boolean HAS_SINK = Boolean.getBoolean("stressctl.compilerBlackhole");

    /** They always differ, which a compiler cannot know of volatile fields. No value equals both. */
    private volatile long bait = 1;
    private volatile long otherBait = 2;

    /** Rare enough to hide the write barrier, and frequent enough that no profile calls the branch dead. */
    private volatile int keepMask = 63;
    private int objects;
    private Object kept;

    protected Blackhole() {}

    public final void consume(long value) {
        if (HAS_SINK) {
            sink(value);
        } else if (((value ^ bait) | (value ^ otherBait)) == 0) {
            throw new AssertionError("the baits are equal");
        }
    }

    public final void consume(int value) {
        if (HAS_SINK) {
            sink(value);
        } else {
            consume((long) value);
        }
    }

    public final void consume(byte value) {
        consume((int) value);
    }

    public final void consume(short value) {
        consume((int) value);
    }

    public final void consume(char value) {
        consume((int) value);
    }

    public final void consume(boolean value) {
        if (HAS_SINK) {
            sink(value);
        } else {
            consume(value ? 1L : 0L);
        }
    }

    public final void consume(double value) {
        if (HAS_SINK) {
            sink(value);
        } else {
            consume(Double.doubleToRawLongBits(value));
        }
    }

    public final void consume(float value) {
        if (HAS_SINK) {
            sink(value);
        } else {
            consume(Float.floatToRawIntBits(value));
        }
    }

    /** The object escapes, so its allocation is not removed. */
    public final void consume(Object value) {
        if (HAS_SINK) {
            sink(value);
        } else if ((++objects & keepMask) == 0) {
            kept = value;
        }
    }

    /** So that a tear-down sees the last object collected. */
    final void release() {
        kept = null;
    }

    private static void sink(long value) {}

    private static void sink(int value) {}

    private static void sink(boolean value) {}

    private static void sink(double value) {}

    private static void sink(float value) {}

    private static void sink(Object value) {}
}
