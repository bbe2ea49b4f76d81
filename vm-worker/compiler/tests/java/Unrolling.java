final class Unrolling {
    public static int sum(Samples.Point p) {
        int sum = 0;
        for (int i = 0; i < p.values.length; i++) {
            sum += p.values[i];
        }
        return sum;
    }
}
