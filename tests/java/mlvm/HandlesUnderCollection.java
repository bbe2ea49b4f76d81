package mlvm;

import checks.Await;
import checks.Check;
import checks.Garbage;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Random;
import stressctl.Stresser;

/** Bound values, arguments in flight and call site targets survive being moved, and go once nothing holds them. */
public final class HandlesUnderCollection {
    record Cell(long value, Cell next) {
        long sum() {
            return value + (next == null ? 0 : next.sum());
        }
    }

    private static final MethodHandle PREPEND = Handles.of(HandlesUnderCollection.class, "prepend");

    private HandlesUnderCollection() {}

    static Cell prepend(long[] bound, Cell rest) {
        Garbage.allocate(4);
        return new Cell(bound[0], rest);
    }

    private static void buildAndCall(Random random) throws Throwable {
        MethodHandle chain = MethodHandles.identity(Cell.class);
        long expected = 0;
        for (int links = 1 + random.nextInt(12); links > 0; links--) {
            long value = random.nextInt();
            expected += value;
            MethodHandle link = new MutableCallSite(PREPEND.bindTo(new long[] {value})).dynamicInvoker();
            chain = MethodHandles.filterReturnValue(chain, link);
        }
        for (int i = 0; i < 50; i++) {
            Check.equal(
                    expected + i, ((Cell) chain.invokeExact(new Cell(i, null))).sum(), "the sum of the bound values");
        }
    }

    private static Reference<?> bindAndDrop() throws Throwable {
        long[] bound = {42};
        MethodHandle handle = PREPEND.bindTo(bound);
        Check.equal(42, ((Cell) handle.invokeExact((Cell) null)).sum(), "the bound value");
        return new WeakReference<>(bound);
    }

    public static void main(String[] args) throws Throwable {
        Stresser stresser = new Stresser(1200);
        Garbage.during(stresser);
        stresser.spawn("caller", 2, HandlesUnderCollection::buildAndCall);
        stresser.finish();
        Await.cleared("a value goes with the handle that it was bound to", List.of(bindAndDrop()));
    }
}
