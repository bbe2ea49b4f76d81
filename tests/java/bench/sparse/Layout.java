package bench.sparse;

import checks.Await;
import checks.Check;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import jdk.test.whitebox.WhiteBox;
import jdk.test.whitebox.code.BlobType;
import jdk.test.whitebox.code.CodeBlob;
import jdk.test.whitebox.code.NMethod;

/** Places groups of methods in the code cache, each in an aligned region of its own, by filling the room between. */
final class Layout {
    private static final WhiteBox VM = WhiteBox.getWhiteBox();
    private static final int OPTIMIZED = 4;

    /** What is compiled after the groups lies this far from them, beyond the reach of a short branch on AArch64. */
    private static final int MOAT_BYTES = 128 << 20;
    private static final int MOAT_BLOB_BYTES = 1 << 20;

    /** What may be unused within a contiguous group: each blob's alignment, and library code that was freed. */
    private static final int PADDING_OF_BLOB = 256;
    private static final int ROOM_OF_FREED_CODE = 64 << 10;

    private final long regionSize;
    private final BlobType segment;
    private final List<List<Method>> groups = new ArrayList<>();
    private final Set<Long> dummies = new HashSet<>();
    /** Keeps them from being unloaded, which would leave holes. */
    private final List<Method> compiled = new ArrayList<>();
    private NMethod last;

    /** {@code sample} is compiled to learn the size of each method's code, and its segment. */
    Layout(int methods, int groupCount, int regionSize, Method sample) {
        this.regionSize = regionSize;
        compiled.add(sample);
        last = optimize(sample);
        segment = last.code_blob_type;
        int largestGroup = (methods + groupCount - 1) / groupCount;
        require(groupCount == 1 || (long) largestGroup * last.size <= regionSize, "a region of " + regionSize
                + " bytes cannot hold " + largestGroup + " methods of " + last.size + " bytes");
        long needed = (groupCount + 1L) * regionSize + MOAT_BYTES;
        require(needed <= segment.getSize(), groupCount + " regions of " + regionSize + " bytes need " + needed
                + " bytes of the code cache, and " + segment.sizeOptionName + " is " + segment.getSize());
    }

    static void require(boolean isPossible, String objection) {
        if (!isPossible) {
            throw new IllegalArgumentException(objection);
        }
    }

    /** Compiles a method that has run, at level 4 and never into its callers. */
    static NMethod optimize(Method method) {
        VM.testSetDontInlineMethod(method, true);
        VM.markMethodProfiled(method);
        VM.enqueueMethodForCompilation(method, OPTIMIZED);
        Await.until(method + " leaves the queue", () -> !VM.isMethodQueuedForCompilation(method));
        return codeOf(method);
    }

    private static NMethod codeOf(Method method) {
        Check.equal(OPTIMIZED, VM.getMethodCompilationLevel(method), "the level of " + method);
        return NMethod.get(method, false);
    }

    /** Compiles new methods until {@code size} lie in the next region. One that fills an earlier hole stays there. */
    List<Method> addGroup(int size, Callable<Method> newMethod) throws Exception {
        long end = last.address + last.size;
        long start = (end / regionSize + 1) * regionSize;
        fill(start - end);
        List<Method> group = new ArrayList<>();
        while (group.size() < size) {
            Method method = newMethod.call();
            NMethod code = optimize(method);
            compiled.add(method);
            if (code.address >= start) {
                group.add(method);
                last = code.address > last.address ? code : last;
            }
        }
        groups.add(group);
        return group;
    }

    void addMoat() {
        for (int filled = 0; filled < MOAT_BYTES; filled += MOAT_BLOB_BYTES) {
            fill(MOAT_BLOB_BYTES);
        }
    }

    private void fill(long bytes) {
        long dummy = VM.allocateCodeBlob(bytes, segment.id);
        Check.that(dummy != 0, "the code cache has room for a dummy blob of " + bytes + " bytes");
        dummies.add(dummy);
    }

    /** Checks the addresses that the code has now, and describes them. */
    String check() {
        Set<Long> regions = new HashSet<>();
        long lowest = Long.MAX_VALUE;
        long highest = 0;
        for (List<Method> group : groups) {
            List<NMethod> code = group.stream().map(Layout::codeOf).toList();
            long start = code.stream().mapToLong(it -> it.address).min().orElseThrow();
            long end = code.stream().mapToLong(it -> it.address + it.size).max().orElseThrow();
            if (groups.size() == 1) {
                checkContiguous(start, end);
            } else {
                Check.equal(start / regionSize, (end - 1) / regionSize, "the region in which a group ends");
                Check.that(regions.add(start / regionSize), "no two groups share a region");
            }
            lowest = Math.min(lowest, start);
            highest = Math.max(highest, end);
        }
        return "groups: " + groups.size() + ", over " + (highest - lowest) / 1024 + " KiB";
    }

    /** Library methods that the VM compiled meanwhile may lie among ours, but no dummy does. */
    private void checkContiguous(long start, long end) {
        long unused = end - start;
        for (CodeBlob blob : CodeBlob.getCodeBlobs(segment)) {
            if (blob.address >= start && blob.address < end) {
                Check.that(!dummies.contains(blob.address), "no dummy lies within the group, as " + blob + " does");
                unused -= blob.size + PADDING_OF_BLOB;
            }
        }
        Check.that(unused <= ROOM_OF_FREED_CODE, "the group has no holes, but " + unused + " bytes are unused");
    }

    /** Where each method's code is now. */
    long[] addresses() {
        return groups.stream().flatMap(List::stream).mapToLong(method -> codeOf(method).address).toArray();
    }
}
