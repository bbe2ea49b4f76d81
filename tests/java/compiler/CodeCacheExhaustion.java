package compiler;

import checks.Check;
import jdk.test.whitebox.code.BlobType;

/** With the code cache full, a hot method goes on interpreted and code that is already compiled keeps running. */
public final class CodeCacheExhaustion {
    private CodeCacheExhaustion() {}

    /** Nothing in here may need a stub, such as the adapter for a signature that is new to the VM. */
    public static int fill(long[] blobs, BlobType[] segments) {
        int count = 0;
        for (BlobType segment : segments) {
            for (int size = 1 << 20; size >= 128; size /= 2) {
                while ((blobs[count] = Jit.VM.allocateCodeBlob(size, segment.id)) != 0) {
                    count++;
                }
            }
        }
        return count;
    }

    public static void main(String[] args) {
        Subject early = Subject.named("small");
        Subject late = Subject.named("looping");
        Jit.warmUp(early.method(), early::callOnce);
        late.callOnce();

        // The code that level 4 has replaced would otherwise be freed later, and make room.
        Jit.freeUnusedCode();
        long[] blobs = new long[4096];
        int count = fill(blobs, BlobType.getAvailable().toArray(new BlobType[0]));
        for (int i = 0; i < Subject.ENOUGH_CALLS; i++) {
            early.callOnce();
            late.callOnce();
        }
        // Jit.awaitQueue would link a lambda, for which HotSpot needs room in the cache.
        while (Jit.VM.isMethodQueuedForCompilation(late.method())) {
            Thread.yield();
        }
        int earlyLevel = Jit.level(early.method());
        int lateLevel = Jit.level(late.method());
        for (int i = 0; i < count; i++) {
            Jit.VM.freeCodeBlob(blobs[i]);
        }

        Check.equal(Jit.OPTIMIZED, earlyLevel, "the level of a method compiled before the cache was full");
        Check.equal(Jit.INTERPRETED, lateLevel, "the level of a method that became hot afterwards");
        late.callOnce();
    }
}
