import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** A loop over a field of an object whose class only a method handle's type vouches for. */
public class AssumedClass {
    int factor = 3;

    static int power(AssumedClass base, int exponent) {
        int product = 1;
        for (int i = 0; i < exponent; i++) {
            product *= base.factor;
        }
        return product;
    }

    public static void main(String[] args) throws Throwable {
        MethodType type = MethodType.methodType(int.class, AssumedClass.class, int.class);
        MethodHandle power = MethodHandles.lookup().findStatic(AssumedClass.class, "power", type);
        for (int i = 0; i < 20_000; i++) {
            int unused = (int) power.invokeExact(new AssumedClass(), 5);
        }
    }
}
