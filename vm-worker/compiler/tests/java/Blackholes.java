final class Blackholes {
    private static void blackhole(Object object, int number) {}

    /** The object is allocated, and the product computed, although nothing else uses either. */
    public static void consumed(int x) {
        blackhole(new Samples.Circle(), x * x);
    }

    /** A later blackhole does not stand in for an earlier one. */
    public static void twice(int x) {
        blackhole(null, x * x);
        blackhole(null, x);
    }

    /** Every iteration is made, although each consumes the same. */
    public static void repeated(Object object, int count) {
        for (int i = 0; i < count; i++) {
            blackhole(object, 7);
        }
    }
}
