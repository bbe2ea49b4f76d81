/** A main that is inherited, has no parameter and needs an instance; and scoped values across a stack overflow. */
public class InstanceMain extends InstanceMainBase {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

    InstanceMain() {
        int seed = 6 * 7;
        super(seed);
    }

    /** After the overflow, each level must find its own binding again. */
    static boolean descend(int depth) {
        try {
            return ScopedValue.where(DEPTH, depth + 1).call(() -> descend(depth + 1)) && DEPTH.get() == depth;
        } catch (StackOverflowError e) {
            return DEPTH.get() == depth;
        }
    }

    @Override
    void report() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            sum += ScopedValue.where(DEPTH, i).call(DEPTH::get);
        }
        System.out.println(sum + " " + ScopedValue.where(DEPTH, 0).call(() -> descend(0)) + " " + DEPTH.isBound());
        StackWalker classes = StackWalker.getInstance(
                java.util.Set.of(StackWalker.Option.DROP_METHOD_INFO, StackWalker.Option.RETAIN_CLASS_REFERENCE));
        classes.forEach(frame -> System.out.println(frame.getDeclaringClass()));
        System.out.println(classes.getCallerClass());
    }
}

abstract class InstanceMainBase {
    private final int seed;

    InstanceMainBase(int seed) {
        this.seed = seed;
    }

    abstract void report();

    void main() {
        IO.println("started with " + seed);
        report();
    }
}
