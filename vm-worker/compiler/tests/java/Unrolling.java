final class Unrolling {
    public static long sum(Samples.Point p) {
        long sum = 0;
        for (int i = 0; i < p.values.length; i++) {
            sum = 3 * sum + p.values[i];
        }
        return sum;
    }
}
