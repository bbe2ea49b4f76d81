package jfr;

import checks.Check;
import compiler.CodeCacheExhaustion;
import compiler.Jit;
import java.lang.reflect.Method;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.test.whitebox.code.BlobType;

/** A compilation that finds no room is reported, and so is the state of the cache. */
public final class FullCodeCache {
    private FullCodeCache() {}

    static int subject() {
        return 1;
    }

    public static void main(String[] args) throws Throwable {
        Method subject = Jit.method(FullCodeCache.class, "subject");
        List<RecordedEvent> events = Recordings.during(() -> {
            long[] blobs = new long[4096];
            int count = CodeCacheExhaustion.fill(blobs, new BlobType[] {BlobType.All});
            Jit.VM.enqueueMethodForCompilation(subject, Jit.PLAIN);
            for (int i = 0; i < count; i++) {
                Jit.VM.freeCodeBlob(blobs[i]);
            }
        }, "jdk.CodeCacheFull", "jdk.CompilationFailure");

        RecordedEvent full = Recordings.only("the full cache", Recordings.named("jdk.CodeCacheFull", events));
        Check.alike("CodeCache", full.getString("codeBlobType"), "the segment");
        Check.equal(1, full.getInt("fullCount"), "the count");
        Check.equal(8 << 20, full.getLong("reservedTopAddress") - full.getLong("startAddress"), "the size");
        Check.that(full.getLong("unallocatedCapacity") < 4096, "next to nothing is free");
        RecordedEvent failure = Recordings.only("the failure", Recordings.named("jdk.CompilationFailure", events));
        Check.that(failure.getString("failureMessage").contains("full"), "the failure names its cause");
    }
}
