package mlvm;

import bytecode.Indy;
import checks.Check;
import checks.Together;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.invoke.SwitchPoint;
import java.util.Arrays;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/** Guards fall one after another under hot callers. Each falls once, for good, and leaves the later ones standing. */
public final class SwitchPoints {
    private static final int POINTS = 8;

    private static MethodHandle guarded;
    private static volatile int fallen;

    private SwitchPoints() {}

    static CallSite link(Lookup caller, String name, MethodType type) {
        return new ConstantCallSite(guarded);
    }

    private static void call(IntSupplier firstStanding) {
        int latest = 0;
        while (latest < POINTS) {
            int before = fallen;
            int now = firstStanding.getAsInt();
            Check.that(now >= before && now >= latest, "a guard that has fallen stays down");
            Check.that(now <= fallen + 1, "a guard stands until it is invalidated");
            latest = now;
        }
    }

    private static void invalidate(SwitchPoint[] points) throws InterruptedException {
        for (int i = 0; i < POINTS; i++) {
            Thread.sleep(i == 0 ? 60 : 10);
            Check.that(!points[i].hasBeenInvalidated(), "the next point is valid");
            // The earlier ones are invalidated again, which must change nothing.
            SwitchPoint.invalidateAll(Arrays.copyOf(points, i + 1));
            fallen = i + 1;
            Check.that(points[i].hasBeenInvalidated(), "the point knows that it is invalid");
        }
    }

    public static void main(String[] args) throws Throwable {
        new Stresser(1000).repeat(random -> {
            SwitchPoint[] points = new SwitchPoint[POINTS];
            guarded = Handles.returning(POINTS);
            for (int i = POINTS - 1; i >= 0; i--) {
                points[i] = new SwitchPoint();
                guarded = points[i].guardWithTest(Handles.returning(i), guarded);
            }
            fallen = 0;
            IntSupplier caller =
                    new Indy(MethodHandles.lookup(), "link").implementing(IntSupplier.class, "firstStanding");
            Together.run(1 + Stresser.threads(2), index -> {
                if (index == 0) {
                    invalidate(points);
                } else {
                    call(caller);
                }
            });
        });
    }
}
