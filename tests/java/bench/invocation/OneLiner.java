package bench.invocation;

import static java.lang.invoke.MethodType.methodType;

import bench.Workload;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;

/** A one-line method called directly, through a constant handle and through a mutable call site. */
public final class OneLiner {
    private static final int CALLS = 100_000;
    private static final MethodHandle HANDLE;
    private static final MethodHandle SITE;

    static {
        try {
            HANDLE = MethodHandles.lookup().findStatic(
                    OneLiner.class, "step", methodType(long.class, long.class, int.class));
            SITE = new MutableCallSite(HANDLE).dynamicInvoker();
        } catch (ReflectiveOperationException cause) {
            throw new AssertionError(cause);
        }
    }

    private OneLiner() {}

    static long step(long hash, int value) {
        return hash * 0x100000001B3L ^ value;
    }

    public static final class Direct extends Workload {
        @Override
        public long run() {
            long hash = 1;
            for (int i = 0; i < CALLS; i++) {
                hash = step(hash, i);
            }
            return hash;
        }
    }

    public static final class ConstantHandle extends Workload {
        @Override
        public long run() throws Throwable {
            long hash = 1;
            for (int i = 0; i < CALLS; i++) {
                hash = (long) HANDLE.invokeExact(hash, i);
            }
            return hash;
        }
    }

    public static final class MutableSite extends Workload {
        @Override
        public long run() throws Throwable {
            long hash = 1;
            for (int i = 0; i < CALLS; i++) {
                hash = (long) SITE.invokeExact(hash, i);
            }
            return hash;
        }
    }
}
