import java.util.Arrays;
import jdk.internal.misc.Unsafe;

/** Unsafe on fields, statics, arrays and native memory, mixed with ordinary accesses to the same places. */
public class UnsafeAccess {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long BYTES_BASE = constant("ARRAY_BYTE_BASE_OFFSET");
    static final long OBJECTS_BASE = constant("ARRAY_OBJECT_BASE_OFFSET");
    static final long NUMBER = UNSAFE.objectFieldOffset(UnsafeAccess.class, "number");
    static final long LETTER = UNSAFE.objectFieldOffset(UnsafeAccess.class, "letter");
    static final long LINK = UNSAFE.objectFieldOffset(UnsafeAccess.class, "link");

    static class Lazy {
        static { System.out.println("initialized"); }
    }

    static long counter = 5;
    int number = 7;
    char letter;
    Object link;

    long fields(int i) {
        number = i;
        UNSAFE.putInt(this, NUMBER, number + 1);
        long sum = number + UNSAFE.getAndAddInt(this, NUMBER, 3) + number;
        sum += UNSAFE.compareAndExchangeChar(this, LETTER, letter, (char) -i) + letter;
        Object previous = link;
        sum += UNSAFE.compareAndSetReference(this, LINK, previous, new int[] {i}) ? ((int[]) link)[0] : -1;
        return sum + (UNSAFE.compareAndExchangeReference(this, LINK, previous, null) == link ? 1 : 2);
    }

    static long elements(byte[] bytes, Object[] objects, int i) {
        int at = i % 9;
        bytes[at + 1] = 1;
        UNSAFE.putLongUnaligned(bytes, BYTES_BASE + at, i * 0x1234_5678_9ABCL);
        long slot = OBJECTS_BASE + (long) (i % objects.length) * Unsafe.ARRAY_OBJECT_INDEX_SCALE;
        Object old = UNSAFE.getAndSetReference(objects, slot, Long.toString(i));
        return bytes[at + 1] + UNSAFE.getShortUnaligned(bytes, BYTES_BASE + 3L, true) + String.valueOf(old).hashCode();
    }

    /** The same code reaches the heap or native memory, as the base is an object or null. */
    static long either(Object base, long offset, int i) {
        UNSAFE.putDouble(base, offset, i / 8.0);
        return UNSAFE.getLong(base, offset) + UNSAFE.getByte(base, offset + 6);
    }

    /** Its type differs among the libraries. */
    static long constant(String name) {
        try {
            return Unsafe.class.getField(name).getLong(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        UnsafeAccess target = (UnsafeAccess) UNSAFE.allocateInstance(UnsafeAccess.class);
        System.out.println("no constructor ran: " + target.number);
        byte[] bytes = new byte[16];
        Object[] objects = new Object[500];
        long memory = UNSAFE.allocateMemory(16);
        long sum = 0;
        for (int i = 0; i < 5000; i++) {
            sum = sum * 31 + target.fields(i) + elements(bytes, objects, i);
            sum += i % 2 == 0 ? either(null, memory, i) : either(bytes, BYTES_BASE, i);
            if (i == 2000) {
                System.gc(); // From here on, young objects are stored into old ones.
            }
        }
        System.out.println(sum);

        memory = UNSAFE.reallocateMemory(memory, 64);
        UNSAFE.setMemory(memory + 8, 8, (byte) 9);
        UNSAFE.copyMemory(null, memory, bytes, BYTES_BASE, 16);
        System.out.println(Arrays.toString(bytes));
        UNSAFE.copySwapMemory(null, memory, bytes, BYTES_BASE, 16, 4);
        System.out.println(Arrays.toString(bytes));
        UNSAFE.freeMemory(memory);

        java.lang.reflect.Field field = UnsafeAccess.class.getDeclaredField("counter");
        System.out.println(UNSAFE.getAndAddLong(UNSAFE.staticFieldBase(field), UNSAFE.staticFieldOffset(field), 10) + " " + counter);
        System.out.println(UNSAFE.shouldBeInitialized(Lazy.class));
        UNSAFE.ensureClassInitialized(Lazy.class);
        System.out.println(UNSAFE.shouldBeInitialized(Lazy.class) + " " + UNSAFE.addressSize() + " " + UNSAFE.arrayIndexScale(char[].class));
        try {
            UNSAFE.throwException(new java.io.IOException("undeclared"));
        } catch (Exception e) {
            System.out.println(e);
        }
    }
}
