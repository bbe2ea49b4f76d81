package stressctl.bench;

/**
 * Takes values so that a compiler must compute them. It relies on the memory model alone, and so works on any VM.
 *
 * <p>Each thread has its own.
 */
public final class Blackhole {
    /** They always differ, which a compiler cannot know of volatile fields. No value equals both. */
    private volatile long bait = 1;
    private volatile long otherBait = 2;

    /** Rare enough to hide the write barrier, and frequent enough that no profile calls the branch dead. */
    private volatile int keepMask = 63;
    private int objects;
    private Object kept;

    Blackhole() {}

    public void consume(long value) {
        if (((value ^ bait) | (value ^ otherBait)) == 0) {
            throw new AssertionError("the baits are equal");
        }
    }

    public void consume(int value) {
        consume((long) value);
    }

    public void consume(boolean value) {
        consume(value ? 1L : 0L);
    }

    public void consume(double value) {
        consume(Double.doubleToRawLongBits(value));
    }

    public void consume(float value) {
        consume(Float.floatToRawIntBits(value));
    }

    /** The object escapes, so its allocation is not removed. */
    public void consume(Object value) {
        if ((++objects & keepMask) == 0) {
            kept = value;
        }
    }
}
