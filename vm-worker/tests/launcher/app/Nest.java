package app;

/** Its loops get hot in its only call, and its first call of {@code Mixer} is not linked when that begins. */
public final class Nest {
    private Nest() {}

    private static final class Mixer {
        static int mix(int hash, int value) {
            return hash * 31 + (value ^ hash >>> 7);
        }
    }

    public static void main(String[] args) {
        int hash = args.length;
        for (int a = 0; a < 20; a++) {
            for (int b = 0; b < 20; b++) {
                for (int c = 0; c < 20; c++) {
                    for (int d = 0; d < 200; d++) {
                        hash = Mixer.mix(hash, d);
                    }
                }
            }
        }
        System.out.println(hash);
    }
}
