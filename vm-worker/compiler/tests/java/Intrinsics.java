final class Intrinsics {
    public static int copy(int[] from, int[] to, int count) {
        System.arraycopy(from, 0, to, 0, count);
        return Integer.bitCount(count);
    }
}
