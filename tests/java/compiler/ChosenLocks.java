package compiler;

import checks.Check;

/** The object of a synchronized block may come from a merge, and may be one that is locked already. */
public final class ChosenLocks {
    private ChosenLocks() {}

    static boolean byCondition(Object first, Object second, boolean which) {
        synchronized (which ? first : second) {
            return Thread.holdsLock(first);
        }
    }

    static int inTurn(Object first, Object second) {
        int turnsWithSecond = 0;
        synchronized (first) {
            Object next = first;
            for (int turn = 0; turn < 3; turn++) {
                synchronized (next) {
                    turnsWithSecond += Thread.holdsLock(second) ? 1 : 0;
                }
                next = second;
            }
        }
        return turnsWithSecond;
    }

    private static void check(Object first, Object second) {
        Check.that(byCondition(first, second, true), "the first is locked when it is chosen");
        Check.that(!byCondition(first, second, false), "the first is free when the second is chosen");
        Check.equal(2, inTurn(first, second), "the turns that hold the second");
        Check.that(!Thread.holdsLock(first) && !Thread.holdsLock(second), "both are free afterwards");
    }

    public static void main(String[] args) {
        check(new Object(), new Object());
        Jit.compile(Jit.method(ChosenLocks.class, "byCondition"), Jit.OPTIMIZED);
        Jit.compile(Jit.method(ChosenLocks.class, "inTurn"), Jit.OPTIMIZED);
        check(new Object(), new Object());
    }
}
