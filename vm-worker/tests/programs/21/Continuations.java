import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntSupplier;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Frames of every tier are frozen and thawed, while what they refer to moves, is invalidated or could be unloaded. */
public class Continuations {
    static final ContinuationScope OUTER = new ContinuationScope("outer");
    static final ContinuationScope INNER = new ContinuationScope("inner");
    static Object garbage;

    static void pause() {
        Continuation.yield(OUTER);
    }

    /** Each time it goes on at another depth of the stack. */
    static void runAt(int depth, Continuation continuation) {
        if (depth == 0) {
            continuation.run();
        } else {
            runAt(depth - 1, continuation);
        }
    }

    static void finish(String name, Runnable body) {
        Continuation continuation = new Continuation(OUTER, body);
        int runs = 0;
        for (; !continuation.isDone(); runs++) {
            runAt(runs % 5, continuation);
            garbage = new int[runs % 50];
        }
        System.out.println(name + ": " + runs + " runs");
    }

    static double mixed(int depth, long a, double b, String c, float d, int e, long f, Object g, int h, double i, int j,
            long k, int l, int m, int n, int o, int p, int q, int r) {
        StringBuilder local = new StringBuilder(c);
        long kept = a * 31 + f;
        double inner = depth == 0 ? leaf(e) : mixed(depth - 1, k, i, c + depth, d + 1, j, a, local, e, b, h, f, m, n, o, p, q, r, l);
        return inner + kept + b * d + local.length() + g.toString().length() + h + i + j + k + l - m + n - o + p - q + r;
    }

    static float leaf(int value) {
        float before = value * 0.5f;
        pause();
        return before + value;
    }

    static void values() {
        double sum = 0;
        for (int round = 0; round < 6_000; round++) {
            sum += mixed(round % 4, round, 0.25, "x", 1.5f, round, 7, "g", 3, 2.5, 9, 11, 1, 2, 3, 4, 5, 6, 7);
        }
        System.out.println(sum);
    }

    static void loop() {
        long a = 1;
        long b = 2;
        int[] box = new int[1];
        for (int i = 0; i < 200_000; i++) {
            a = a * 31 + i;
            b ^= a >>> 3;
            if (i % 500 == 0) {
                pause();
                box[0] += i;
            }
        }
        System.out.println(a + " " + b + " " + box[0]);
    }

    static int recurse(int depth) {
        Integer boxed = depth + 1000;
        if (depth % 250 == 0) {
            pause();
        }
        int below = depth == 0 ? 0 : recurse(depth - 1);
        if (depth % 400 == 0) {
            pause();
        }
        return below + boxed;
    }

    static int throwing(int value) {
        try {
            pause();
            return 100 / (value % 7);
        } finally {
            pause();
        }
    }

    static void exceptions() {
        int sum = 0;
        for (int i = 0; i < 3_000; i++) {
            try {
                sum += throwing(i);
            } catch (ArithmeticException e) {
                pause();
                sum += e.getClass().getName().length();
            }
        }
        System.out.println(sum);
    }

    static class Shape {
        int sides() {
            return 3;
        }
    }

    static class Square extends Shape {
        static Shape make() {
            return new Square();
        }

        @Override
        int sides() {
            return 4;
        }
    }

    static Shape shape = new Shape();

    static int sidesAroundPause() {
        int[] removable = {shape.sides()};
        pause();
        return removable[0] * 10 + shape.sides();
    }

    /** The frozen code has assumed that there is no subclass. */
    static void invalidation() {
        int[] last = new int[1];
        Continuation continuation = new Continuation(OUTER, () -> {
            while (true) {
                last[0] = sidesAroundPause();
            }
        });
        for (int i = 0; i < 20_000; i++) {
            continuation.run();
        }
        shape = Square.make();
        System.gc();
        for (int i = 0; i < 3; i++) {
            System.out.println("sides " + last[0]);
            continuation.run();
        }
    }

    /** Its frames have no receiver, so only they keep its hidden copy loaded. */
    static class Unloadable implements IntSupplier {
        static int rounds() {
            int sum = 0;
            for (int i = 0; i < 3; i++) {
                Continuations.pause();
                sum += "abc".indexOf('a' + i);
            }
            return sum;
        }

        @Override
        public int getAsInt() {
            return rounds();
        }
    }

    static IntSupplier hiddenCopy() {
        try (InputStream bytes = Continuations.class.getResourceAsStream("Continuations$Unloadable.class")) {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(bytes.readAllBytes(), true).lookupClass();
            watched = new WeakReference<>(copy);
            return (IntSupplier) copy.getDeclaredConstructor().newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static WeakReference<Object> watched;

    static void unloading() {
        Continuation continuation = new Continuation(OUTER, () -> System.out.println(hiddenCopy().getAsInt()));
        for (continuation.run(); !continuation.isDone(); continuation.run()) {
            System.gc();
            System.out.println("loaded " + (watched.get() != null));
        }
    }

    static void holdAcrossPause() {
        Object held = new Object();
        watched = new WeakReference<>(held);
        pause();
        Reference.reachabilityFence(held);
    }

    static void abandonment() {
        Continuation[] only = {new Continuation(OUTER, Continuations::holdAcrossPause)};
        only[0].run();
        System.gc();
        System.out.println("held " + (watched.get() != null));
        only[0] = null;
        System.gc();
        System.out.println("held when abandoned " + (watched.get() != null));
    }

    static List<String> ownMethods(StackTraceElement[] trace) {
        return Arrays.stream(trace).filter(frame -> frame.getClassName().equals("Continuations"))
                .map(StackTraceElement::getMethodName).filter(name -> !name.startsWith("lambda")).toList();
    }

    static void innerBody() {
        Continuation.yield(INNER);
        System.out.println(ownMethods(new Throwable().getStackTrace()));
        pause();
        System.out.println("inner ends");
    }

    static void outerBody() {
        Continuation inner = new Continuation(INNER, Continuations::innerBody);
        inner.run();
        System.out.println(ownMethods(inner.getStackTrace()));
        inner.run();
        System.out.println("outer ends " + inner.isDone());
    }

    static void nesting() {
        Continuation outer = new Continuation(OUTER, Continuations::outerBody);
        outer.run();
        System.gc();
        System.out.println(ownMethods(outer.getStackTrace()));
        outer.run();
    }

    static void tryToPause(String where) {
        try {
            pause();
            System.out.println(where);
        } catch (IllegalStateException e) {
            System.out.println(where + " " + Continuation.isPinned(OUTER) + " " + e.getMessage());
        }
    }

    static class Initializing {
        static {
            tryToPause("initializer");
        }
    }

    static void pinning() {
        garbage = new Initializing();
        Continuation.pin();
        tryToPause("critical section");
        Continuation.unpin();
        tryToPause("free");
        try {
            Continuation.unpin();
        } catch (IllegalStateException e) {
            System.out.println("unbalanced");
        }
    }

    static void changingThreads() throws InterruptedException {
        List<Integer> seen = new ArrayList<>();
        Continuation continuation = new Continuation(OUTER, () -> seen.add(recurse(500)));
        while (!continuation.isDone()) {
            Thread thread = new Thread(continuation::run);
            thread.start();
            thread.join();
        }
        System.out.println(seen);
    }

    public static void main(String[] args) throws InterruptedException {
        finish("values", Continuations::values);
        finish("loop", Continuations::loop);
        finish("recursion", () -> System.out.println(recurse(1_500) + recurse(1_500)));
        finish("exceptions", Continuations::exceptions);
        finish("pinning", Continuations::pinning);
        invalidation();
        unloading();
        abandonment();
        nesting();
        changingThreads();
    }
}
