package mlvm;

import bytecode.Indy;
import checks.Check;
import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/** A call made after a relink has been announced never reaches an older target, however hot the caller is. */
public final class MonotonicTargets {
    private static CallSite site;
    private static volatile int announced;

    private MonotonicTargets() {}

    static CallSite link(Lookup caller, String name, MethodType type) {
        return site;
    }

    public static void main(String[] args) throws Throwable {
        site = Handles.callSite(args[0], Handles.returning(0));
        IntSupplier caller = new Indy(MethodHandles.lookup(), "link").implementing(IntSupplier.class, "version");
        Stresser stresser = new Stresser(1000);
        stresser.spawn("caller", 2, random -> {
            for (int i = 0; i < 10_000; i++) {
                int before = announced;
                int version = caller.getAsInt();
                Check.that(version >= before, "no call reaches a target that was replaced before it began");
                Check.that(version <= announced + 1, "no call reaches a target that is not yet set");
            }
        });
        stresser.repeat(random -> {
            // Long rests let the callers be compiled against the target; short ones catch them being compiled.
            Thread.sleep(random.nextInt(4) == 0 ? 40 : 1);
            int next = announced + 1;
            Handles.publish(site, Handles.returning(next));
            announced = next;
        });
    }
}
