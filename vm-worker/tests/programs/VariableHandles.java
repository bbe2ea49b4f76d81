import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** VarHandle access modes on fields, array elements and byte views. */
public class VariableHandles {
    static final VarHandle COUNT;
    static final VarHandle SMALL;
    static final VarHandle NAME;
    static final VarHandle TOTAL;
    static final VarHandle SHORTS = MethodHandles.arrayElementVarHandle(short[].class);
    static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final VarHandle BIG_LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle BUFFER_INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            COUNT = lookup.findVarHandle(VariableHandles.class, "count", long.class);
            SMALL = lookup.findVarHandle(VariableHandles.class, "small", byte.class);
            NAME = lookup.findVarHandle(VariableHandles.class, "name", String.class);
            TOTAL = lookup.findStaticVarHandle(VariableHandles.class, "total", double.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    static double total;
    long count;
    byte small;
    byte neighbour = -1;
    String name = "";

    long fields(int i) {
        long before = count;
        long sum = (long) COUNT.getAndAdd(this, (long) i) + count - before;
        sum += COUNT.compareAndSet(this, before, 0L) ? 1 : 2;
        sum += (long) COUNT.compareAndExchange(this, before + i, before ^ i);
        sum += (byte) SMALL.getAndBitwiseXor(this, (byte) i) + small + neighbour;
        TOTAL.setRelease((double) TOTAL.getAndAdd(0.5) + 1.0);
        VarHandle.fullFence();
        sum += ((String) NAME.getAndSet(this, Integer.toString(i))).length() + name.hashCode();
        return sum + (long) (double) TOTAL.getOpaque();
    }

    static long views(int i, short[] shorts, byte[] bytes, ByteBuffer buffer) {
        try {
            long sum = (short) SHORTS.getAndAdd(shorts, i % 5, (short) (i * 9));
            BIG_LONGS.set(bytes, i % 11, sum * 0x0101_0305_0709L);
            BUFFER_INTS.setVolatile(buffer, i % 4 * 4, i);
            return sum + bytes[7] + (long) BIG_LONGS.get(bytes, 3) + buffer.getInt(4);
        } catch (IndexOutOfBoundsException e) {
            return -1;
        }
    }

    static void refused(Runnable access) {
        try {
            access.run();
            System.out.println("allowed");
        } catch (RuntimeException e) {
            System.out.println(e.getClass().getName());
        }
    }

    public static void main(String[] args) {
        VariableHandles target = new VariableHandles();
        short[] shorts = new short[4];
        byte[] bytes = new byte[17];
        ByteBuffer buffer = ByteBuffer.allocateDirect(16);
        long fields = 0;
        long views = 0;
        for (int i = 0; i < 3000; i++) {
            fields = fields * 31 + target.fields(i);
            views = views * 31 + views(i, shorts, bytes, buffer);
        }
        System.out.println(fields + " " + views + " " + total);
        refused(() -> OBJECTS.setVolatile(new String[1], 0, 5));
        refused(() -> BUFFER_INTS.getVolatile(buffer, 1));
        refused(() -> NAME.getAndAdd(target, "x"));
        refused(() -> COUNT.set((VariableHandles) null, 1L));
        refused(() -> COUNT.set("text", 1L));
        refused(() -> COUNT.set(target, 1.5));
    }
}
