import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Loops over memory segments. Once hot they get segments that each of their checks must refuse, at the right access. */
public class MemorySegments {
    static final int BYTES = 160;
    static long progress;

    interface Loop {
        long run(MemorySegment segment, int count);
    }

    static long longIndex(MemorySegment segment, int count) {
        long sum = 0;
        for (long i = 0; i < count; i++) {
            progress = i;
            sum += segment.getAtIndex(JAVA_INT, i);
            segment.setAtIndex(JAVA_INT, i, (int) (sum + i));
        }
        return sum;
    }

    static long byteOffset(MemorySegment segment, int count) {
        long sum = 0;
        for (int offset = 0; offset < segment.byteSize() + count - BYTES / 4; offset += 8) {
            progress = offset;
            sum = 3 * sum + segment.get(JAVA_LONG, offset);
        }
        return sum;
    }

    static long bulk(MemorySegment segment, int count) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy = arena.allocate(4L * count + 100).copyFrom(segment);
            copy.asSlice(count).fill((byte) count);
            return 1000 * copy.mismatch(segment) + copy.get(JAVA_BYTE, copy.byteSize() - 1);
        }
    }

    static MemorySegment numbered(MemorySegment segment) {
        for (int i = 0; i < segment.byteSize(); i++) {
            segment.set(JAVA_BYTE, i, (byte) i);
        }
        return segment;
    }

    static void attempt(String title, Loop loop, MemorySegment segment, int count) {
        progress = -1;
        try {
            System.out.println(title + ": " + loop.run(segment, count));
        } catch (RuntimeException e) {
            System.out.println(title + ": " + e.getClass().getSimpleName() + " at " + progress);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (Loop loop : List.<Loop>of(MemorySegments::longIndex, MemorySegments::byteOffset, MemorySegments::bulk)) {
            Arena arena = Arena.ofConfined();
            MemorySegment segment = numbered(arena.allocate(BYTES, 8));
            for (int i = 0; i < 2000; i++) {
                loop.run(segment, BYTES / 4);
            }
            attempt("misaligned", loop, segment.asSlice(2), 8);
            attempt("whole", loop, segment, BYTES / 4);
            attempt("too long", loop, segment, BYTES / 4 + 1);
            attempt("read-only", loop, segment.asReadOnly(), BYTES / 4);
            attempt("heap", loop, numbered(MemorySegment.ofArray(new long[BYTES / 8])), BYTES / 4);
            Thread other = new Thread(() -> attempt("other thread", loop, segment, BYTES / 4));
            other.start();
            other.join();
            arena.close();
            attempt("closed", loop, segment, BYTES / 4);
        }
    }
}
