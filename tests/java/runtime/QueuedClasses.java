package runtime;

import bytecode.ByteLoader;
import bytecode.ClassBuilder;
import checks.Check;
import java.lang.ref.WeakReference;
import jdk.test.whitebox.WhiteBox;

/** A method that waits in a compile queue does not keep its class loaded, and leaves the queue with it. */
public final class QueuedClasses {
    private static final WhiteBox WHITE_BOX = WhiteBox.getWhiteBox();

    private QueuedClasses() {}

    private static WeakReference<Class<?>> enqueueNewClass() throws NoSuchMethodException {
        Class<?> queued = new ByteLoader().define(new ClassBuilder("Queued").staticMethod("idle", "()V", code -> {}).bytes());
        Check.that(WHITE_BOX.enqueueMethodForCompilation(queued.getMethod("idle"), 1), "the method is queued");
        return new WeakReference<>(queued);
    }

    public static void main(String[] args) throws NoSuchMethodException {
        WHITE_BOX.lockCompilation();
        WeakReference<Class<?>> queued = enqueueNewClass();
        WHITE_BOX.fullGC();
        WHITE_BOX.unlockCompilation();
        Check.same(null, queued.get(), "the class");
    }
}
