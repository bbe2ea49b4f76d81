package bench.workloads;

import bench.Workload;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.zip.CRC32;

/** Records written to a byte buffer, read back, scanned bit by bit and checksummed. */
public final class Bytes extends Workload {
    private static final int RECORDS = 1500;

    private final ByteBuffer buffer = ByteBuffer.allocate(RECORDS * (Long.BYTES + Integer.BYTES + Short.BYTES));

    @Override
    public long run() {
        buffer.clear();
        for (int i = 0; i < RECORDS; i++) {
            buffer.putLong(i * 0x9E3779B97F4A7C15L).putInt(Integer.reverse(i)).putShort((short) i);
        }
        long hash = 0;
        for (buffer.flip(); buffer.hasRemaining(); ) {
            hash = Long.rotateLeft(hash, 5) ^ buffer.getLong() + Integer.bitCount(buffer.getInt()) + buffer.getShort();
        }
        BitSet bits = BitSet.valueOf(buffer.array());
        for (int bit = bits.nextSetBit(0); bit >= 0 && bit < 20_000; bit = bits.nextSetBit(bit + 1)) {
            hash += bit;
        }
        CRC32 crc = new CRC32();
        crc.update(buffer.array());
        return hash + crc.getValue() + bits.cardinality();
    }
}
