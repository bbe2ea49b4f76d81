import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntUnaryOperator;

public class Debuggee {
    static int inner(int value) {
        int doubled = value * 2;
        return doubled + 1;
    }

    static int outer(int value, String label) {
        long unused = value + 5L;
        int offset = 100;
        int result = inner(value);
        if (value < 0) {
            throw new IllegalStateException(label);
        }
        return result + offset;
    }

    static void ready() { }

    static void dynamic(int base) {
        IntUnaryOperator adder = operand -> {
            return operand + base;
        };
        int sum = adder.applyAsInt(2);
        System.out.println("sum " + sum);
    }

    static final MethodHandle CALLEE = find();
    static final Debuggee ONLY = new Debuggee();
    static int calls;
    static volatile boolean isSpinning;
    long total;

    static MethodHandle find() {
        try {
            return MethodHandles.lookup().findVirtual(Debuggee.class, "callee", MethodType.methodType(long.class, long.class, String.class));
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    synchronized long callee(long value, String text) {
        calls++;
        total += value;
        return value + text.length();
    }

    static long caller(long value) throws Throwable {
        return 1000 * ONLY.callee(value, "ab") + (long) CALLEE.invokeExact(ONLY, value, "abc");
    }

    static int divide(int divisor) {
        try {
            return 10 / divisor;
        } catch (ArithmeticException expected) {
            return -1;
        }
    }

    static int spin(int limit) {
        isSpinning = limit < 0;
        int step = 1;
        while (limit < 0) {
            limit *= step;
        }
        return limit;
    }

    static void inVirtualThread() {
        int before = 5;
        Thread.yield();
        System.out.println("virtual " + before);
    }

    public static void main(String[] arguments) throws Throwable {
        for (int call = 0; call < 20_000; call++) {
            warm(call);
        }
        ready();
        System.out.println("result " + outer(20, "cold"));
        dynamic(40);
        calls = 0;
        System.out.println("caller " + caller(1) + " after " + calls + ", locked " + Thread.holdsLock(ONLY));
        System.out.println("divided " + divide(0));
        try {
            outer(-1, "negative");
        } catch (IllegalStateException expected) {
            System.out.println("caught " + expected.getMessage());
        }
        System.out.println("watched " + ONLY.callee(3, ""));
        if (Runtime.version().feature() >= 21) {
            Runnable body = Debuggee::inVirtualThread;
            ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body)).join();
        }
        if (arguments.length > 0) {
            System.out.println("spun " + spin(-1));
        }
    }

    static void warm(int call) throws Throwable {
        outer(call, "warm");
        caller(0);
        divide(call % 100);
        spin(call);
    }
}
