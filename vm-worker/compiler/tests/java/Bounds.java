final class Bounds {
    public static long neverNegative(long n) {
        long sum = 0;
        for (long i = 0; i < n; i++) {
            sum += i < 0 ? -i : i;
        }
        return sum;
    }

    public static long mayWrapAround(long n) {
        long sum = 0;
        for (long i = 0; i <= n; i++) {
            sum += i < 0 ? -i : i;
        }
        return sum;
    }
}
