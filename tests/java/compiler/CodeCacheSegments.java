package compiler;

import checks.Check;
import java.util.Arrays;
import java.util.Comparator;
import jdk.test.whitebox.code.BlobType;
import jdk.test.whitebox.code.CodeBlob;
import jdk.test.whitebox.code.NMethod;

/** Code lies in the segment for its level, blobs never overlap, and a freed blob's room is used again. */
public final class CodeCacheSegments {
    private static final int BLOB_SIZE = 256 * 1024;

    private CodeCacheSegments() {}

    private static void placesCodeByLevel(boolean segmented) {
        Subject subject = Subject.named("looping");
        subject.callOnce();
        for (int level = Jit.PLAIN; level <= Jit.OPTIMIZED; level++) {
            BlobType segment =
                    level == Jit.PLAIN || level == Jit.OPTIMIZED ? BlobType.MethodNonProfiled : BlobType.MethodProfiled;
            NMethod code = Jit.compile(subject.method(), level);
            Check.same(segmented ? segment : BlobType.All, code.code_blob_type, code);
            Jit.VM.deoptimizeMethod(subject.method());
        }
    }

    private static long allocate(BlobType segment) {
        long address = Jit.VM.allocateCodeBlob(BLOB_SIZE, segment.id);
        Check.that(address != 0, "there is room in " + segment);
        CodeBlob blob = CodeBlob.getCodeBlob(address);
        Check.same(segment, blob.code_blob_type, blob);
        Check.that(blob.size >= BLOB_SIZE && blob.size < BLOB_SIZE + 4096, "the size is that asked for: " + blob);
        return address;
    }

    private static void reusesFreedRoom(BlobType segment) {
        for (long total = 0; total < 3 * segment.getSize(); total += BLOB_SIZE) {
            Jit.VM.freeCodeBlob(allocate(segment));
        }
    }

    private static void listsWithoutOverlap(BlobType segment) {
        long usedBefore = segment.getMemoryPool().getUsage().getUsed();
        long kept = allocate(segment);
        Check.that(
                segment.getMemoryPool().getUsage().getUsed() > usedBefore + BLOB_SIZE / 2, "the pool counts the blob");
        CodeBlob[] blobs = CodeBlob.getCodeBlobs(segment);
        Check.that(Arrays.stream(blobs).anyMatch(blob -> blob.address == kept), "the blob is listed in " + segment);
        Arrays.sort(blobs, Comparator.comparingLong(blob -> blob.address));
        for (int i = 1; i < blobs.length; i++) {
            Check.that(blobs[i - 1].address + blobs[i - 1].size <= blobs[i].address,
                    blobs[i - 1] + " ends before " + blobs[i]);
        }
        Check.that(blobs[blobs.length - 1].address - blobs[0].address < segment.getSize(),
                "the blobs lie within " + segment);
    }

    public static void main(String[] args) {
        placesCodeByLevel(Jit.VM.getBooleanVMFlag("SegmentedCodeCache"));
        for (BlobType segment : BlobType.getAvailable()) {
            reusesFreedRoom(segment);
            listsWithoutOverlap(segment);
        }
    }
}
