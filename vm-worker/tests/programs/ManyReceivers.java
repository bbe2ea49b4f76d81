import java.util.function.IntUnaryOperator;

/** A hot call has seen several classes with short methods. Then one of those throws, and then come null and new classes. */
public class ManyReceivers {
    static int divisor = 3;
    static int calls;

    record Scale(int factor) implements IntUnaryOperator {
        @Override public int applyAsInt(int x) { return x * factor(); }
    }

    static class Counting implements IntUnaryOperator {
        @Override public int applyAsInt(int x) { return x + ++calls; }
    }

    static class Inheriting extends Counting {}

    static class Overriding extends Counting {
        @Override public int applyAsInt(int x) { return -super.applyAsInt(x); }
    }

    static int applyAll(IntUnaryOperator[] operators, int start) {
        int value = start;
        for (int i = 0; i < 100; i++) {
            try {
                value = operators[i % operators.length].applyAsInt(value);
            } catch (ArithmeticException | NullPointerException e) {
                value += e.getClass().getName().length();
            }
        }
        return value;
    }

    static void report(String name, IntUnaryOperator[] operators) {
        int hash = 0;
        for (int round = 0; round < 1_500; round++) {
            hash = hash * 31 + applyAll(operators, round);
        }
        System.out.println(name + " " + hash + " " + calls);
    }

    public static void main(String[] args) {
        int offset = args.length + 5;
        IntUnaryOperator[] operators = {
            x -> x + offset, x -> x / divisor, x -> x < 0 ? ~x : x ^ 85, new Scale(77), new Counting(), new Inheriting(),
        };
        report("steady", operators);
        divisor = 0;
        report("throwing", operators);
        operators[0] = null;
        report("null", operators);
        operators[0] = new Overriding();
        report("seventh", operators);
        operators[1] = x -> x << 1;
        operators[2] = Integer::reverse;
        report("ninth", operators);
    }
}
