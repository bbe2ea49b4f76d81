import java.util.function.IntToLongFunction;

/** Each kernel behaves one way until it is compiled, then another: the guards must fail with every effect done just once. */
public class LateProfiles {
    static final int CALM = 16_000;
    static final Object LOCK = new Object();

    static class Animal {
        int legs() { return 4; }
    }

    static class Bird extends Animal {
        @Override int legs() { return 2; }
    }

    static class Ant extends Animal {
        @Override int legs() { return 6; }
    }

    static class NeverLoaded {
        long value = 99;
    }

    static final Animal[] ANIMALS = {new Animal(), new Bird(), new Ant(), null};
    static int effects;

    /** Zero while the profile is taken, then a value that changes with every call. */
    static int phase(int i) {
        return Math.max(0, i - CALM);
    }

    static long rareBranch(int phase, long wide) {
        effects++;
        return phase > 0 ? wide * phase + new NeverLoaded().value : wide;
    }

    static synchronized double lockedMiddle(int phase, double real) {
        synchronized (LOCK) {
            return real * 2 + rareBranch(phase, 7) + (Thread.holdsLock(LOCK) ? effects++ : -1);
        }
    }

    static long pendingOperands(int i) {
        return i * 3L + (long) (0.5 * i + lockedMiddle(phase(i), i)) + (Thread.holdsLock(LOCK) ? 1 : 0);
    }

    static long receivers(int i) {
        try {
            return effects++ + ANIMALS[phase(i) / 100 % 4].legs();
        } catch (NullPointerException e) {
            return -effects;
        }
    }

    static long casts(int i) {
        Object value = phase(i) % 3 == 0 ? (Object) "text" : phase(i) % 3 == 1 ? new StringBuilder("builder") : i;
        try {
            effects += value instanceof String ? 1 : 2;
            return ((CharSequence) value).length();
        } catch (ClassCastException e) {
            return effects;
        }
    }

    static long cases(int i) {
        return switch (phase(i) / 50) {
            case 0 -> i;
            case 1 -> -i;
            case 2 -> Integer.valueOf(i).hashCode() >> 1;
            case 5 -> effects--;
            default -> 17;
        };
    }

    static long arithmetic(int i) {
        try {
            effects ^= i;
            return Math.addExact(i, phase(i) * 5_000_000) + 1000 / (7 - phase(i) % 8);
        } catch (ArithmeticException e) {
            return effects;
        }
    }

    static void run(String title, IntToLongFunction kernel) {
        long sum = 0;
        for (int i = 0; i < CALM + 800; i++) {
            sum = sum * 31 + kernel.applyAsLong(i);
        }
        System.out.println(title + " " + sum + " " + effects);
    }

    public static void main(String[] args) {
        run("branch", LateProfiles::pendingOperands);
        run("receivers", LateProfiles::receivers);
        run("casts", LateProfiles::casts);
        run("cases", LateProfiles::cases);
        run("arithmetic", LateProfiles::arithmetic);
    }
}
