package bench.sparse;

import bytecode.ByteLoader;
import checks.Check;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import stressctl.bench.Benchmark;
import stressctl.bench.Param;
import stressctl.bench.Scope;
import stressctl.bench.Setup;
import stressctl.bench.State;
import stressctl.bench.TearDown;

/**
 * What it costs when hot code is scattered. One method is defined in many class loaders, each copy is compiled at
 * level 4, and the copies are laid out in groups that lie a region apart. An operation calls each through reflection.
 */
public final class SparseCodeCache {
    private static final int DIGITS = 40;
    private static final byte[] LEFT = number(1);
    private static final byte[] RIGHT = number(2);

    @Param
    private int methods;
    @Param
    private int groups;
    @Param
    private int region;

    private Method[] copies;
    private Layout layout;
    private long[] addresses;

    @State(Scope.Thread)
    public static final class Sum {
        private final byte[] digits = new byte[DIGITS + 1];

        @TearDown
        void check() {
            Check.alike(value(LEFT).add(value(RIGHT)), value(digits), "the sum");
        }
    }

    private static byte[] number(long seed) {
        Random random = new Random(seed);
        byte[] digits = new byte[DIGITS];
        for (int i = 0; i < DIGITS; i++) {
            digits[i] = (byte) random.nextInt(10);
        }
        return digits;
    }

    private static BigInteger value(byte[] digits) {
        BigInteger value = BigInteger.ZERO;
        for (byte digit : digits) {
            value = value.multiply(BigInteger.TEN).add(BigInteger.valueOf(digit));
        }
        return value;
    }

    /** The method in a new class loader, after one call. */
    private static Method copy(byte[] classFile) throws ReflectiveOperationException {
        Method add = new ByteLoader().define(classFile).getMethod("add", byte[].class, byte[].class, byte[].class);
        add.invoke(null, LEFT, RIGHT, new byte[DIGITS + 1]);
        return add;
    }

    @Setup
    void layOut() throws Exception {
        Layout.require(groups >= 1 && methods >= groups, methods + " methods cannot make " + groups + " groups");
        Layout.require(region > 0 && Integer.bitCount(region) == 1, "the region " + region + " is no power of 2");
        byte[] classFile = ByteLoader.bytesOf(DecimalSum.class);
        layout = new Layout(methods, groups, region, copy(classFile));
        List<Method> placed = new ArrayList<>();
        for (int group = 0; group < groups; group++) {
            int size = methods / groups + (group < methods % groups ? 1 : 0);
            placed.addAll(layout.addGroup(size, () -> copy(classFile)));
        }
        copies = placed.toArray(Method[]::new);
        layout.addMoat();
        callEach(new Sum());
        Layout.optimize(SparseCodeCache.class.getDeclaredMethod("callEach", Sum.class));
        System.out.println(layout.check());
        addresses = layout.addresses();
    }

    /** Code that was compiled again would have moved, and the score would be of another layout. */
    @TearDown
    void checkLayout() {
        Check.alike(addresses, layout.addresses(), "the addresses after the trial");
    }

    @Benchmark
    public void callEach(Sum sum) throws ReflectiveOperationException {
        for (Method copy : copies) {
            copy.invoke(null, LEFT, RIGHT, sum.digits);
        }
    }
}
