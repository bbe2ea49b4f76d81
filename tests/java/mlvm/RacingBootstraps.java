package mlvm;

import bytecode.Indy;
import checks.Check;
import checks.Together;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import stressctl.Stresser;

/**
 * Threads may each run a site's bootstrap, but all go on with one result, be it a call site or an error
 * (JVMS 5.4.3.6).
 */
public final class RacingBootstraps {
    private static final AtomicInteger TICKETS = new AtomicInteger();
    private static final int FAILED = -1;

    private RacingBootstraps() {}

    static CallSite link(Lookup caller, String name, MethodType type) {
        int ticket = TICKETS.incrementAndGet();
        Thread.yield();
        if (name.equals("unreliable") && ticket % 2 == 0) {
            throw new IllegalStateException("ticket " + ticket);
        }
        return new ConstantCallSite(Handles.returning(ticket));
    }

    private static int outcome(IntSupplier site) {
        try {
            return site.getAsInt();
        } catch (BootstrapMethodError lost) {
            return FAILED;
        }
    }

    public static void main(String[] args) throws Throwable {
        Indy indy = new Indy(MethodHandles.lookup(), "link");
        new Stresser(700).repeat(random -> {
            boolean reliable = random.nextBoolean();
            IntSupplier site = indy.implementing(IntSupplier.class, reliable ? "reliable" : "unreliable");
            int[] outcomes = new int[Stresser.threads(4)];
            Together.run(outcomes.length, index -> outcomes[index] = outcome(site));
            int tickets = TICKETS.get();
            int settled = outcome(site);
            Check.equal(tickets, TICKETS.get(), "bootstrap calls once the site is settled");
            Check.that(!reliable || settled != FAILED, "a bootstrap that returns links its site");
            for (int outcome : outcomes) {
                Check.equal(settled, outcome, "a racing thread's outcome");
            }
        });
    }
}
