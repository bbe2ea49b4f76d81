package mlvm;

import checks.Check;
import checks.Garbage;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import stressctl.Stresser;

/**
 * Atomic updates through VarHandles lose nothing, in fields, statics, byte-sized neighbours and views, as the heap
 * moves.
 */
public final class AtomicVarHandles {
    private static final int UPDATES = 500;
    private static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    /** From JDK 23 on, only a view of memory outside the heap has atomic updates. */
    private static final boolean VIEWS_ARRAY = Runtime.version().feature() < 23;
    private static final VarHandle VIEW = VIEWS_ARRAY
            ? MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN)
            : MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle WIDE;
    private static final VarHandle BOXED;
    private static final VarHandle REAL;

    private static double real;

    private final byte[] neighbours = new byte[4];
    private final ByteBuffer viewed = VIEWS_ARRAY ? ByteBuffer.allocate(8) : ByteBuffer.allocateDirect(8);
    private long wide;
    private Long boxed = 0L;

    static {
        try {
            Lookup lookup = MethodHandles.lookup();
            WIDE = lookup.findVarHandle(AtomicVarHandles.class, "wide", long.class);
            BOXED = lookup.findVarHandle(AtomicVarHandles.class, "boxed", Long.class);
            REAL = lookup.findStaticVarHandle(AtomicVarHandles.class, "real", double.class);
        } catch (ReflectiveOperationException cause) {
            throw new AssertionError(cause);
        }
    }

    private AtomicVarHandles() {}

    private void update(Random random) {
        for (int i = 0; i < UPDATES; i++) {
            WIDE.getAndAdd(this, 0x1_0000_0001L);
            REAL.getAndAdd(0.5);
            VIEW.getAndAdd(VIEWS_ARRAY ? viewed.array() : viewed, 4, 1);
            BYTES.getAndAdd(neighbours, i % neighbours.length, (byte) 1);
            Long seen;
            do {
                seen = (Long) BOXED.getAcquire(this);
            } while (!BOXED.weakCompareAndSet(this, seen, Long.valueOf(seen + 1)));
        }
    }

    public static void main(String[] args) throws Throwable {
        AtomicVarHandles shared = new AtomicVarHandles();
        Stresser stresser = new Stresser(1000);
        Garbage.during(stresser);
        stresser.spawn("updater", 3, shared::update);
        stresser.finish();
        long updates = stresser.rounds() * UPDATES;
        Check.equal(updates * 0x1_0000_0001L, shared.wide, "the long field");
        Check.equal(updates, shared.boxed, "the reference field");
        Check.alike(updates * 0.5, real, "the static double");
        Check.equal((int) updates, shared.viewed.getInt(4), "the big-endian view");
        for (byte neighbour : shared.neighbours) {
            Check.equal((byte) (updates / shared.neighbours.length), neighbour, "a byte among others");
        }
    }
}
