package vthreads;

import checks.Await;
import checks.Check;
import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;
import jdk.test.whitebox.WhiteBox;
import stressctl.Stresser;

/** The code of parked threads is thrown away, and other code takes every place in the cache that becomes free. */
public final class ParkedDeoptimization {
    private static final WhiteBox VM = WhiteBox.getWhiteBox();

    private ParkedDeoptimization() {}

    private static void compile(Method method, int level) {
        VM.clearMethodState(method);
        Await.repeating(() -> VM.enqueueMethodForCompilation(method, level), "the method is compiled",
                () -> VM.isMethodCompiled(method));
    }

    public static void main(String[] args) throws Throwable {
        Method descent = Descent.class.getDeclaredMethod("through", int.class, long.class, Check.Action.class);
        Descent.through(8, 1, () -> {});
        new Stresser(1000).repeat(random -> {
            compile(descent, random.nextBoolean() ? 4 : 1);
            CountDownLatch released = new CountDownLatch(1);
            Crowd parked = Crowd.virtual(8, index -> Descent.through(index * 3, index, released::await));
            for (Thread thread : parked.threads()) {
                Await.state(thread, Thread.State.WAITING);
            }
            VM.deoptimizeMethod(descent);
            System.gc();
            compile(descent, 3);
            released.countDown();
            parked.join();
            VM.deoptimizeMethod(descent);
        });
    }
}
