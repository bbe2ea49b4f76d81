// flags: -XX:-OmitStackTraceInFastThrow
/** Failed checks in hot code: each exception goes to its handler, and is whole wherever anything looks at it. */
public final class DiscardedExceptions {
    private static final int[] ONE = {1};
    private static final Object LOCK = new Object();
    private static int cleanUps;

    private DiscardedExceptions() {}

    private static int fail(int way, Object text, Object[] strings) {
        return switch (way) {
            case 0 -> (text == null ? ONE : null).length;
            case 1 -> ONE[way];
            case 2 -> 1 / (way - 2);
            case 3 -> (Integer) text;
            case 4 -> (strings[0] = LOCK).hashCode();
            default -> way;
        };
    }

    private static int describe(RuntimeException exception) {
        return exception.getMessage().hashCode() + exception.getStackTrace().length;
    }

    static int discarded(int way, String[] strings) {
        try {
            return fail(way, "a", strings);
        } catch (NullPointerException | ArithmeticException e) {
            return 10;
        } catch (IndexOutOfBoundsException e) {
            return 20;
        } catch (RuntimeException e) {
            return 30;
        }
    }

    static int partlyRead(int way, String[] strings) {
        try {
            try {
                return fail(way, "a", strings);
            } catch (ArithmeticException e) {
                return describe(e);
            } catch (ClassCastException e) {
                return 40;
            }
        } catch (RuntimeException e) {
            return way == 1 ? describe(e) : 50;
        }
    }

    static int throughFinally(int way, String[] strings) {
        try {
            synchronized (LOCK) {
                return fail(way, "a", strings);
            }
        } catch (ArrayStoreException e) {
            return Thread.holdsLock(LOCK) ? 60 : 70;
        } finally {
            cleanUps++;
        }
    }

    public static void main(String[] args) {
        long hash = 0;
        for (int turn = 0; turn < 7000; turn++) {
            int way = turn % 7;
            hash = hash * 31 + discarded(way, new String[1]) + partlyRead(way, new String[1]);
            try {
                hash += throughFinally(way, new String[1]);
            } catch (RuntimeException e) {
                hash += describe(e);
            }
        }
        System.out.println(hash + " " + cleanUps);
    }
}
