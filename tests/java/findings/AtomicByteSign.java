package findings;

import checks.Check;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** The byte that an atomic update returns has its own sign, whatever the operand's: {@code add|set}. */
public final class AtomicByteSign {
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(byte[].class);

    private AtomicByteSign() {}

    private static long add(byte[] cell, long amount) {
        return (byte) ELEMENT.getAndAdd(cell, 0, (byte) amount);
    }

    private static long set(byte[] cell, long value) {
        return (byte) ELEMENT.getAndSet(cell, 0, (byte) value);
    }

    public static void main(String[] args) {
        boolean adds = args[0].equals("add");
        byte[] cell = new byte[1];
        for (int call = 0; call < 50_000; call++) {
            byte before = cell[0];
            long returned = adds ? add(cell, call * 37L) : set(cell, call * 37L);
            Check.equal(before, returned, "the byte before the update");
        }
    }
}
