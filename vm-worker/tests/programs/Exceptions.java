import java.util.Arrays;

/** Exceptions that cross inlined frames and locks, and the state that handlers see. */
public class Exceptions {
    @SuppressWarnings("serial")
    static class Signal extends Exception {
        final int code;

        Signal(int code) {
            super(null, null, true, false);
            this.code = code;
        }
    }

    static class Resource implements AutoCloseable {
        final int id;

        Resource(int id) { this.id = id; }

        @Override
        public void close() throws Signal {
            effects = effects * 3 + id;
            if (id % 3 == 0) {
                throw new Signal(id);
            }
        }
    }

    static final Object LOCK = new Object();
    static int effects;

    static int leaf(int i) throws Signal {
        if (i % 7 == 0) {
            throw new Signal(i);
        }
        return 100 / (i % 11);
    }

    static synchronized int lockedMiddle(int i) throws Signal {
        synchronized (LOCK) {
            try {
                return leaf(i) + 1;
            } finally {
                effects++;
            }
        }
    }

    static long throughFrames(int i) {
        long wide = i * 3L;
        double real = i / 2.0;
        int[] fresh = {i};
        try {
            wide += lockedMiddle(i);
            real += lockedMiddle(i + 1);
            fresh = new int[] {lockedMiddle(i + 2)};
        } catch (Signal e) {
            wide -= e.code;
        } catch (ArithmeticException e) {
            real = -real;
        }
        return wide * 31 + (long) real + fresh[0] + (Thread.holdsLock(LOCK) || Thread.holdsLock(Exceptions.class) ? 1 << 20 : 0);
    }

    /** Each statement can throw; the handler must see exactly the effects of those before it. */
    static int implicit(int[] array, int index, Object text, Object[] sink, int size) {
        int progress = 0;
        try {
            effects += ++progress;
            array[index] = ++progress;
            effects += ((String) text).length() + ++progress;
            sink[0] = text;
            progress += new byte[size].length + 1;
            synchronized (size == 2 ? null : sink) {
                progress += 10 % size;
            }
            throw size == 3 ? null : new IllegalStateException();
        } catch (NullPointerException | IndexOutOfBoundsException e) {
            return progress * 100 + e.getClass().getName().length();
        } catch (RuntimeException e) {
            return -progress * 100 - e.getClass().getName().length();
        }
    }

    static int resources(int i) {
        try (Resource outer = new Resource(i); Resource inner = new Resource(i / 2)) {
            return leaf(outer.id + inner.id);
        } catch (Signal | ArithmeticException e) {
            return e instanceof Signal signal ? signal.code * 10 + signal.getSuppressed().length : -1;
        }
    }

    static int rethrown(int depth) throws Signal {
        try {
            return depth == 0 ? leaf(0) : rethrown(depth - 1);
        } catch (Signal e) {
            if (e.code == 5) {
                return depth;
            }
            throw depth % 2 == 0 ? e : new Signal(e.code + 1);
        }
    }

    public static void main(String[] args) {
        Object[] texts = {"text", "more", "", 5, null, "a", "b"};
        Object[][] sinks = {new Object[1], new String[1], new Integer[1]};
        long[] sums = new long[4];
        for (int i = 0; i < 4000; i++) {
            sums[0] = sums[0] * 31 + throughFrames(i);
            sums[1] = sums[1] * 31 + implicit(i % 17 == 0 ? null : new int[10], i % 13 - 1, texts[i % 7], sinks[i % 3], i % 5 - 1);
            sums[2] = sums[2] * 31 + resources(i);
            try {
                sums[3] += rethrown(i % 13);
            } catch (Signal e) {
                sums[3] = sums[3] * 31 + e.code;
            }
        }
        System.out.println(Arrays.toString(sums) + " " + effects);
    }
}
