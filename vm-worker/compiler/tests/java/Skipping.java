/** A loop without effect is removed, and one whose last iteration overwrites the others starts there. */
final class Skipping {
    int last;

    public static long nested(int rows, int columns) {
        long sum = 0;
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < columns; j++) {
                sum += 3;
            }
        }
        return sum;
    }

    public void overwrites(int count) {
        for (int i = 0; i < count; i++) {
            last = i * i;
        }
    }

    public void storesAtTimes(int count, int mask) {
        for (int i = 0; i < count; i++) {
            if ((i & mask) == 0) {
                last = i;
            }
        }
    }
}
