package vthreads;

import checks.Await;
import checks.Check;
import java.lang.reflect.Method;
import java.util.Arrays;
import jdk.test.whitebox.WhiteBox;
import stressctl.Stresser;

/** The interpreter calls a method that yields, while another thread throws that method's code away. */
public final class RetiredOnEntry {
    private static final WhiteBox VM = WhiteBox.getWhiteBox();

    private RetiredOnEntry() {}

    /** The arguments lengthen the time between choosing the code and entering it. */
    static long callee(long a, double b, long c, double d, long e, double f, long g, double h, long i,
            double j, long k, double l, long m, double n, long o, double p) {
        Thread.yield();
        return a + c + e + g + i + k + m + o + (long) (b + d + f + h + j + l + n + p);
    }

    /** The catalog keeps it interpreted. */
    static void caller(Stresser stresser) {
        for (long round = 0; stresser.isRunning(); round++) {
            long sum = callee(round, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            Check.that(sum == round + 120, "the arguments survive the yield");
        }
    }

    public static void main(String[] args) throws Throwable {
        Method callee = Arrays.stream(RetiredOnEntry.class.getDeclaredMethods())
                .filter(method -> method.getName().equals("callee")).findFirst().orElseThrow();
        Stresser stresser = new Stresser(2000);
        Crowd callers = Crowd.virtual(1, index -> caller(stresser));
        stresser.repeat(random -> {
            VM.clearMethodState(callee);
            Await.repeating(() -> VM.enqueueMethodForCompilation(callee, 1), "the method is compiled",
                    () -> VM.isMethodCompiled(callee));
            VM.deoptimizeMethod(callee);
        });
        callers.join();
    }
}
