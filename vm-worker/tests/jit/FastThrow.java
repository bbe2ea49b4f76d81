/** Each check fails until its exception has no stack trace. A check that fails beside it for the first time has one. */
public final class FastThrow {
    private static final int MOST_THROWS = 100_000;
    private static final int[] ONE = {1};

    private FastThrow() {}

    private static int fail(int way, int[] numbers, Object text, Object[] strings) {
        return switch (way) {
            case 0 -> numbers[way + 1];
            case 1 -> 1 / (way - 1);
            case 2 -> (Integer) text;
            default -> (strings[0] = ONE).hashCode();
        };
    }

    private static RuntimeException thrown(int way, int[] numbers) {
        try {
            throw new AssertionError(fail(way, numbers, "text", new String[1]));
        } catch (RuntimeException e) {
            return e;
        }
    }

    private static void repeat(int way, int[] numbers) {
        int whole = 0;
        RuntimeException last;
        do {
            last = thrown(way, numbers);
        } while (last.getStackTrace().length > 0 && ++whole < MOST_THROWS);
        String traces = whole == MOST_THROWS ? "always" : whole >= 1000 ? "at first" : "too seldom";
        System.out.println(last.getClass().getSimpleName() + " " + traces + " " + (last.getMessage() != null));
    }

    public static void main(String[] args) {
        for (int way = 0; way < 4; way++) {
            repeat(way, ONE);
        }
        repeat(0, null);
    }
}
