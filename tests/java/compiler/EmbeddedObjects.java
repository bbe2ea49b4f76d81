package compiler;

import bytecode.ByteLoader;
import checks.Check;
import java.util.List;
import java.util.function.UnaryOperator;
import stressctl.Stresser;

/**
 * Objects that compiled code holds as constants, or in its frame, stay the same objects when a collection moves them.
 */
public final class EmbeddedObjects {
    public static final class Holder implements UnaryOperator<Object> {
        public static final int[] CONSTANT = {17};

        @Override
        public Object apply(Object collection) {
            int[] fresh = {CONSTANT[0]};
            Object[] both = {CONSTANT, fresh};
            ((Runnable) collection).run();
            fresh[0]++;
            return both[0] == CONSTANT && ((int[]) both[1])[0] == 18 ? CONSTANT : "damaged";
        }
    }

    private EmbeddedObjects() {}

    public static void main(String[] args) throws Throwable {
        List<Runnable> collections = List.of(Thread::onSpinWait, Jit.VM::youngGC, Jit.VM::fullGC, Jit.VM::youngGC);
        new Stresser(500).repeat(random -> {
            for (int level = Jit.PLAIN; level <= Jit.OPTIMIZED; level++) {
                Class<?> copy = ByteLoader.copyOf(Holder.class);
                @SuppressWarnings("unchecked")
                UnaryOperator<Object> holder = ByteLoader.instantiate(copy, UnaryOperator.class);
                Object constant = copy.getField("CONSTANT").get(null);
                holder.apply(collections.get(0));
                Jit.compile(Jit.method(copy, "apply"), level);
                for (Runnable collection : collections) {
                    Check.same(constant, holder.apply(collection), "the constant at level " + level);
                }
            }
        });
    }
}
