/** Methods that are called once and get hot inside a loop, with all kinds of state alive at the point of entry. */
public class OnStackReplacement {
    static final int TURNS = 70_000;
    static final Object LOCK = new Object();

    static double everyKindOfLocal(byte small, long wide, float single, double real, String text) {
        int[] array = new int[8];
        Object late = null;
        for (int i = 0; i < TURNS; i++) {
            array[i & 7] += small++;
            wide = wide * 3 + i;
            single += 0.25f;
            real -= text.length();
            if (i == TURNS - 10) {
                late = new StringBuilder(text);
            }
        }
        return array[3] + (wide >> 20) + single + real + late.toString().length();
    }

    static long nested() {
        long sum = 0;
        for (int i = 0; i < 12; i++) {
            long[] row = {i};
            for (int j = i; j < 40; j++) {
                for (int k = 200; k > j; k--) {
                    row[0] += j ^ k;
                }
                sum = sum * 31 + row[0];
            }
        }
        return sum;
    }

    static synchronized long underLocks(Object inner) {
        long sum = 0;
        synchronized (LOCK) {
            synchronized (inner) {
                for (int i = 0; i < TURNS; i++) {
                    synchronized (LOCK) {
                        sum += i;
                    }
                }
                inner.notify();
            }
            sum += Thread.holdsLock(inner) ? 1 : 0;
            LOCK.notify();
        }
        return sum;
    }

    /** The slots of the first loop's variables hold other types in the second. */
    static long reusedSlots() {
        long sum = 0;
        {
            long stale = 0x7F00_1234_5678L;
            for (int i = 0; i < TURNS; i++) {
                sum += stale >> (i & 7);
            }
        }
        for (int i = 0; i < TURNS; i++) {
            int[] fresh = {i};
            sum += fresh[0];
        }
        return sum;
    }

    /** A switch expression leaves the earlier operands on the stack while its loop runs. */
    static long withOperands(String text, long first) {
        return first + text.indexOf(switch (text.length()) {
            case 0 -> 0;
            default -> {
                int letter = 0;
                for (int i = 0; i < TURNS; i++) {
                    letter = (letter + i) % 26;
                }
                yield 'a' + letter;
            }
        });
    }

    static long leftByException(int[] array) {
        long sum = 0;
        int i = 0;
        try {
            synchronized (array) {
                while (true) {
                    sum += array[i++ >> 10] + i;
                }
            }
        } catch (ArrayIndexOutOfBoundsException e) {
            return Thread.holdsLock(array) ? -1 : sum + i;
        }
    }

    /** Outer activations are still interpreted when an inner one gets the loop compiled. */
    static long recursive(int depth) {
        long sum = depth;
        for (int i = 0; i < TURNS / 3; i++) {
            sum += i == 100 && depth > 0 ? recursive(depth - 1) : i ^ depth;
        }
        return sum;
    }

    public static void main(String[] args) {
        System.out.println(everyKindOfLocal((byte) -3, 1L << 40, 0.5f, 1e9, "text"));
        System.out.println(nested());
        System.out.println(underLocks(new Object()) + " " + Thread.holdsLock(LOCK) + " " + Thread.holdsLock(OnStackReplacement.class));
        System.out.println(reusedSlots());
        System.out.println(withOperands("zyxwvutsrqponmlkjihgfedcba", 1000));
        System.out.println(leftByException(new int[70]));
        System.out.println(recursive(4));
    }
}
