package gc;

import checks.Check;

/** Survivors that are scattered among garbage do not exhaust the heap until they fill most of it themselves. */
public final class Fragmentation {
    private static final int ARRAY_HEADER = 16;
    private static final int REFERENCE_SIZE = 4;
    private static final int SURVIVAL_ODDS = 4;

    private Fragmentation() {}

    /** Fills the heap with records, drops all but a few of the new ones, and again, until it is full of those. */
    private static long bytesAliveAtTheError(int size, long heap) {
        int[][] records = new int[(int) (heap / size)][];
        int batch = records.length / 8;
        int count = 0;
        try {
            while (true) {
                int first = count;
                for (int i = 0; i < batch; i++) {
                    int[] record = new int[(size - ARRAY_HEADER) / Integer.BYTES];
                    record[0] = size;
                    records[count++] = record;
                }
                count = first;
                for (int i = 0; i < batch; i++) {
                    int[] record = records[first + i];
                    records[first + i] = null;
                    if (i % SURVIVAL_ODDS == 0) {
                        records[count++] = record;
                    }
                }
            }
        } catch (OutOfMemoryError full) {
            for (int i = 0; i < count; i++) {
                if (records[i][0] != size) {
                    return -1;
                }
            }
            return (long) count * size + (long) records.length * REFERENCE_SIZE;
        }
    }

    public static void main(String[] args) {
        long heap = Runtime.getRuntime().maxMemory();
        for (String size : args) {
            long alive = bytesAliveAtTheError(Integer.parseInt(size), heap);
            Check.that(alive >= 0, "the records survive being moved");
            Check.that(alive > heap * 0.7, "records of " + size + " bytes fill only " + alive + " bytes of " + heap);
        }
    }
}
