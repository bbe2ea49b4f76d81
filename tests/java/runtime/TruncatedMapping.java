package runtime;

import checks.Check;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** An access to a mapped file past its end throws InternalError, and the mapping works again once the file has grown. */
public final class TruncatedMapping {
    private static final int SIZE = 4 << 20;
    private static final int WARM_UP = 20_000;

    private static long sum;

    private TruncatedMapping() {}

    public static void main(String[] arguments) throws Throwable {
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
            ByteBuffer mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            byte[] bytes = new byte[SIZE];
            breaks(file, "a byte's load", WARM_UP, () -> sum += mapped.get(9000));
            breaks(file, "a double's load", WARM_UP, () -> sum += (long) mapped.getDouble(9000));
            breaks(file, "a store", WARM_UP, () -> mapped.putInt(9000, 7));
            breaks(file, "a short bulk load", WARM_UP, () -> mapped.get(9000, bytes, 0, 100));
            breaks(file, "a bulk load", 1, () -> mapped.get(0, bytes));
            breaks(file, "a bulk store", 1, () -> mapped.put(0, bytes));
            mapped.putLong(9000, 42);
            file.seek(9000);
            Check.equal(42, file.readLong(), "what the file holds at the end");
        }
    }

    /** The error may come after the access, so that is repeated. It is tried before and after the code is hot. */
    private static void breaks(RandomAccessFile file, String subject, int warmUp, Runnable access) throws Throwable {
        for (int round = 0; round < 2; round++) {
            file.setLength(0);
            Check.fails(InternalError.class, subject, () -> {
                while (true) {
                    access.run();
                    Thread.yield();
                    // HotSpot's interpreter may hold the error back until it calls its runtime, as it does for an array.
                    sum += new int[1].length;
                }
            });
            file.setLength(SIZE);
            for (int call = 0; call < warmUp; call++) {
                access.run();
            }
        }
    }
}
