/**
 * Each loop is profiled with good operands, then inlined where a constant makes its check fail for certain, and where
 * it makes no turn. What the check protects must not be done before the loop.
 */
public class DoomedChecks {
    static final int[] ONE = {5};
    static final Object TEXT = "text";
    static Holder shared = new Holder();
    /** Reading it makes the compiler forget what was stored in the operands. */
    static volatile int start;

    static final class Holder {
        Holder next = this;
        int value = 3;
    }

    /** Its fields become constants only when the object is removed, after the loops have been translated. */
    static final class Operands {
        int[] array;
        Object holder;
        int number;

        Operands(int[] array, Object holder, int number) {
            this.array = array;
            this.holder = holder;
            this.number = number;
        }
    }

    static int lengths(Operands it, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += it.array[i];
        return sum;
    }

    static int elements(Operands it, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += it.array[it.number];
        return sum;
    }

    static int fields(Operands it, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += ((Holder) it.holder).next.value;
        return sum;
    }

    static int quotients(Operands it, int dividend, int turns) {
        int sum = 0;
        for (int i = 0; i < turns; i++) sum += dividend / it.number + dividend % it.number;
        return sum;
    }

    /** Here the operand becomes a constant later still, once the branch that chooses it has been decided. */
    static int chosenFields(Operands it, int turns) {
        int sum = start;
        Holder holder = it.number == 0 ? null : shared;
        for (int i = 0; i < turns; i++) sum += holder.value;
        return sum;
    }

    static int chosenQuotients(Operands it, int dividend, int turns) {
        int sum = start, divisor = it.number == 0 ? 0 : shared.value;
        for (int i = 0; i < turns; i++) sum += dividend / divisor;
        return sum;
    }

    static int chosenNull(int turns) { return chosenFields(new Operands(null, null, 0), turns); }
    static int chosenZero(int dividend, int turns) { return chosenQuotients(new Operands(null, null, 0), dividend, turns); }
    static int nullArray(int turns) { return lengths(new Operands(null, null, 0), turns); }
    static int farIndex(int turns) { return elements(new Operands(ONE, null, Integer.MIN_VALUE), turns); }
    static int nullHolder(int turns) { return fields(new Operands(null, null, 0), turns); }
    static int wrongClass(int turns) { return fields(new Operands(null, TEXT, 0), turns); }
    static int zeroDivisor(int dividend, int turns) { return quotients(new Operands(null, null, 0), dividend, turns); }

    public static void main(String[] args) {
        Operands good = new Operands(new int[] {1, 2, 3, 4}, new Holder(), 3);
        long sum = 0;
        for (int i = 0; i < 40_000; i++) {
            sum += lengths(good, i % 5) + elements(good, i % 5) + fields(good, i % 5) + quotients(good, i, i % 5);
            int none = args.length;
            sum += nullArray(none) + farIndex(none) + nullHolder(none) + wrongClass(none) + zeroDivisor(i, none);
            sum += chosenFields(good, i % 5) + chosenQuotients(good, i, i % 5) + chosenNull(none) + chosenZero(i, none);
        }
        System.out.println(sum);
    }
}
