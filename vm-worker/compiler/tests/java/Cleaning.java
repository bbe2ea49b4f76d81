final class Cleaning {
    public static int unusedResult(int a, int b) {
        int product = a * b;
        return a;
    }

    public static int sameOnEveryTurn(int a, long n) {
        int kept = a;
        for (long i = 0; i < n; i++) {
            kept = a;
            Samples.opaque();
        }
        return kept;
    }
}
