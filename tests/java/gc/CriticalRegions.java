package gc;

import checks.Await;
import checks.Check;
import checks.Garbage;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import stressctl.Stresser;

/**
 * Native code that works on arrays in place, as zlib does, is not disturbed by collections, nor does it starve them.
 */
public final class CriticalRegions {
    private CriticalRegions() {}

    private static byte[] compress(byte[] plain) {
        Deflater deflater = new Deflater();
        deflater.setInput(plain);
        deflater.finish();
        byte[] packed = new byte[plain.length + 1024];
        int length = 0;
        while (!deflater.finished()) {
            length += deflater.deflate(packed, length, Math.min(512, packed.length - length));
        }
        deflater.end();
        return Arrays.copyOf(packed, length);
    }

    private static void roundTrip(Random random) throws DataFormatException {
        byte[] plain = new byte[1 + random.nextInt(1 << 8 + random.nextInt(9))];
        for (int i = 0; i < plain.length; i += 1 + random.nextInt(16)) {
            plain[i] = (byte) i;
        }
        Inflater inflater = new Inflater();
        inflater.setInput(compress(plain));
        byte[] restored = new byte[plain.length];
        Check.equal(plain.length, inflater.inflate(restored), "the restored length");
        Adler32 checksum = new Adler32();
        checksum.update(plain);
        Check.equal((int) checksum.getValue(), inflater.getAdler(), "the checksum");
        inflater.end();
        Check.equal(-1, Arrays.mismatch(plain, restored), "where the restored bytes differ");
    }

    public static void main(String[] args) throws Throwable {
        Reference<?> garbage = new WeakReference<>(new Object());
        Stresser stresser = new Stresser(1200);
        Garbage.during(stresser);
        stresser.spawn("packer", 3, CriticalRegions::roundTrip);
        Await.cleared("a collection gets its turn", List.of(garbage));
        stresser.finish();
    }
}
