/** A frame leaves compiled code when there is no room for its removed array. It must not keep its locks. */
public class StarvedExit {
    static final Object OUTER = new Object(), INNER = new Object();
    static Object[] ballast;
    static boolean isStarving;

    static void fillHeap() {
        if (!isStarving) return;
        for (int size = 1 << 16; size > 0; size /= 2) {
            try {
                while (true) {
                    Object[] link = new Object[size];
                    link[0] = ballast;
                    ballast = link;
                }
            } catch (OutOfMemoryError full) {
                // A smaller one may still fit.
            }
        }
    }

    static synchronized long inner(long seed) {
        long[] removed = new long[16];
        removed[3] = seed;
        synchronized (INNER) {
            synchronized (removed) {
                fillHeap();
                // The profile has never seen this way.
                if (isStarving) removed[5] = 1;
            }
        }
        return removed[3] + removed[5];
    }

    static long outer(long seed) {
        synchronized (OUTER) {
            return inner(seed);
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 30_000; i++) outer(i);
        isStarving = true;
        boolean hasStarved = false;
        try {
            outer(1);
        } catch (OutOfMemoryError expected) {
            hasStarved = true;
        }
        ballast = null;
        boolean holdsAny = Thread.holdsLock(OUTER) || Thread.holdsLock(INNER) || Thread.holdsLock(StarvedExit.class);
        System.out.println((hasStarved ? "starved" : "had room") + (holdsAny ? ", and holds a lock" : ""));
    }
}
