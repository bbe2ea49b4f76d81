/** Calls with more arguments of each kind than there are registers, and many values alive across a call. */
public class ManyArguments {
    interface Mixer {
        double mix(byte a, double b, Object c, long d, float e, char f, int[] g, short h, double i, boolean j, long k,
                float l, String m, int n, double o, float p, double q, float r, double s, float t, long u, Object v);
    }

    static class Weighted implements Mixer {
        @Override
        public double mix(byte a, double b, Object c, long d, float e, char f, int[] g, short h, double i, boolean j,
                long k, float l, String m, int n, double o, float p, double q, float r, double s, float t, long u, Object v) {
            int[] fresh = new int[40];
            fresh[n & 31] = a;
            return fresh[n & 31] + 2 * b + c.hashCode() + 3 * d + 5 * e + 7 * f + g[0] + 11 * h + 13 * i + (j ? 17 : 0)
                    + 19 * k + 23 * l + m.length() + 29 * n + 31 * o + 37 * p + 41 * q + 43 * r + 47 * s + 53 * t
                    + 59 * u + (v == null ? 0 : v.hashCode());
        }
    }

    static class Shuffled extends Weighted {
        @Override
        public synchronized double mix(byte b1, double d1, Object o1, long l1, float f1, char c1, int[] array, short s1,
                double d2, boolean flag, long l2, float f2, String text, int i1, double d3, float f3, double d4, float f4,
                double d5, float f5, long l3, Object o2) {
            return super.mix(b1, d5, text, l3, f5, c1, array, s1, d1, !flag, l1, f1, text, -i1, d2, f2, d3, f3, d4, f4, l2, o1);
        }
    }

    static long rotate(int depth, int a, long b, int c, long d, int e, long f, int g, long h, int i, long j, int k, long l) {
        if (depth == 0) {
            return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l;
        }
        return rotate(depth - 1, c, d, e, f, g, h, i, j, k, l, a, b) - a;
    }

    static String references(int depth, String a, String b, String c, String d, String e, String f, String g, String h) {
        if (depth == 0) {
            return a.concat(d).concat(h);
        }
        return references(depth - 1, new String(h), a, b, c, d, e, f, g).concat(g);
    }

    static long pressure(int seed) {
        long a = seed * 3L, b = a ^ 5, c = b * 7, d = c - a, e = d << 3, f = e + b, g = f * c, h = g >> 2;
        long i = h + 1, j = i * a, k = j ^ d, l = k - e, m = l * 9, n = m + f, o = n ^ g, p = o - h;
        double w = seed / 4.0, x = w * w, y = x - seed, z = y / 8;
        int[] boxed = {seed};
        long called = rotate(seed & 3, 1, a, 2, b, 3, c, 4, d, 5, e, 6, f) + new long[30].length;
        return called + a + b - c + d - e + f - g + h - i + j - k + l - m + n - o + p + (long) (w + x - y + z) + boxed[0];
    }

    static long variadic(Object first, long... rest) {
        return rest.length == 0 ? first.hashCode() : rest[rest.length - 1] * rest.length;
    }

    public static void main(String[] args) {
        Mixer[] mixers = {new Weighted(), new Shuffled(), new Shuffled()::mix};
        double mixed = 0;
        long rotated = 0;
        long pressed = 0;
        int joined = 0;
        for (int i = 0; i < 5000; i++) {
            mixed += mixers[i % 3].mix((byte) i, i / 2.0, i, -i, i / 4f, (char) -i, new int[] {i}, (short) (i * 50), 0.25,
                    i % 2 == 0, 1L << 33, -1.5f, "text", i, 3, 4, 5, 6, 7, 8, i * 9L, i % 5 == 0 ? null : "last");
            rotated = rotated * 31 + rotate(i % 7, i, 1L << 40, -i, -2, 3, Long.MIN_VALUE, 5, 6, Integer.MIN_VALUE, 8, 9, i);
            pressed = pressed * 31 + pressure(i) + variadic("none") + variadic(null, 1, i, -i);
            joined = joined * 31 + references(i % 4, "a", "b", "c", "d", "e", "f", "g", "h").hashCode();
        }
        System.out.println(mixed);
        System.out.println(rotated + " " + pressed + " " + joined);
    }
}
