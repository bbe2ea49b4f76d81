/*
 * @test
 * @summary The least that a test of method handles does. scripts/bench-runner runs a hundred renamed copies.
 * @run main/othervm Small
 */

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

public final class Small {
    private Small() {}

    public static void main(String[] args) throws Throwable {
        MethodType type = MethodType.methodType(int.class, int.class);
        int result = (int) MethodHandles.lookup().findStatic(Small.class, "twice", type).invokeExact(21 + args.length);
        String text = "twice 21 is " + result;
        if (!text.equals("twice 21 is 42")) {
            throw new AssertionError(text);
        }
    }

    static int twice(int number) {
        return 2 * number;
    }
}
