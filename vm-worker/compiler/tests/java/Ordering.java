import java.lang.invoke.VarHandle;

final class Ordering {
    static final class Frozen {
        final int value;

        Frozen(int value) {
            this.value = value;
        }
    }

    public static void published(int value) {
        Samples.sink = new Frozen(value);
    }

    /** Its publication goes with the object. */
    public static int unpublished(int value) {
        return new Frozen(value).value;
    }

    public static int fenced(Samples.Point p) {
        int before = p.x;
        VarHandle.acquireFence();
        VarHandle.releaseFence();
        VarHandle.fullFence();
        return before + p.x;
    }
}
